// import, export, tokens and validate.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { DIALECTS, file, outside, scratch, tide } from "../support/files";

test("a tool goes into a project and comes out of every dialect unchanged", async () => {
  const project = join(scratch(), "tides");
  expect(await toolroom(["import", file(tide), "-o", project])).toMatchObject({
    code: 0,
    out: `Added 1 tool to ${project}.\n`,
  });
  for (const dialect of DIALECTS) {
    const exported = await toolroom(["export", project, "--to", dialect]);
    const back = await toolroom(["export", "-", "--to", "mcp"], { input: exported.out });
    expect(back.json(), dialect).toEqual({
      tools: [{ name: tide.name, description: tide.description, inputSchema: tide.input_schema }],
    });
  }
});

test("importing into a project adds to it, and says what it renamed", async () => {
  const project = scratch();
  await toolroom(["import", file(tide), "-o", project]);
  const second = await toolroom(["import", file({ ...tide, description: "Another." }), "-o", project]);
  expect(second.err).toContain("`get_tide` is taken");
  expect((await toolroom(["export", project, "--to", "anthropic"])).json().map(({ name }) => name)).toEqual([
    "get_tide",
    "get_tide_2",
  ]);
});

test("every real MCP tool exports with its schema unchanged, key order included", async (context) => {
  const folder = outside(context, "tools");
  for (const name of readdirSync(folder).filter((name) => name.startsWith("mcp-"))) {
    const project = scratch();
    await toolroom(["import", join(folder, name), "-o", project]);
    const schemas = (text) => JSON.parse(text).tools.map((tool) => JSON.stringify(tool.inputSchema));
    expect(schemas((await toolroom(["export", project, "--to", "mcp"])).out), name).toEqual(
      schemas(readFileSync(join(folder, name), "utf8")),
    );
  }
});

test("digit keys and large integers keep their place and their digits", async () => {
  const schema =
    '{"type": "object", "properties": {"b": {"const": 9007199254740993}, "10": {}, "2": {"default": 1.0}}}';
  const { out } = await toolroom([
    "export",
    file(`{"name": "f", "input_schema": ${schema}}`),
    "--to",
    "anthropic",
  ]);
  expect(out.replace(/\s/g, "")).toContain(schema.replace(/\s/g, ""));
});

test("a file as Windows saves it gives the same tools", async () => {
  const text = JSON.stringify({ ...tide, description: "Marée 潮" }, null, 2).replaceAll("\n", "\r\n");
  for (const encoding of ["utf8", "utf16le"]) {
    const exported = await toolroom(["export", file(Buffer.from(`\ufeff${text}`, encoding)), "--to", "mcp"]);
    expect(exported.json().tools[0].description).toBe("Marée 潮");
  }
  const latin = await toolroom(["export", file(Buffer.from(text, "latin1")), "--to", "mcp"]);
  expect([latin.code, latin.err]).toEqual([2, expect.stringContaining("Line 3 is not UTF-8 text")]);
});

test("tokens add up, and --max bounds the total", async () => {
  const count = (await toolroom(["tokens", file(tide), "--prompt", "When is high tide?", "--json"])).json();
  const sum = (parts) => parts.reduce((sum, { tokens }) => sum + tokens, 0);
  expect(count).toMatchObject({ model: "claude-opus-5", exact: false, total: sum(count.components) });
  expect(count.components.map(({ kind }) => kind)).toEqual(["preamble", "tool", "message", "framing"]);
  expect(sum(count.components[1].children)).toBe(count.components[1].tokens);
  const within = (max) =>
    toolroom(["tokens", file(tide), "--prompt", "When is high tide?", "--max", String(max)]);
  expect([(await within(count.total)).code, (await within(count.total - 1)).code]).toEqual([0, 1]);
});

test("validate exits 1 for bad arguments and 2 when it cannot judge them", async () => {
  const validate = (tool, input, name = "get_tide") =>
    toolroom(["validate", file(tool), "--tool", name, "-"], { input });
  expect(await validate(tide, '{"port": "Hull"}')).toMatchObject({ code: 0 });
  expect(await validate(tide, '{"port": 7}')).toMatchObject({
    code: 1,
    out: expect.stringMatching(/^error: `port` must be/),
  });
  expect(await validate(tide, '{"port": ')).toMatchObject({
    code: 1,
    out: expect.stringContaining("Malformed JSON"),
  });
  expect(await validate(tide, "{}", "nope")).toMatchObject({
    code: 2,
    err: expect.stringContaining("The tools are `get_tide`"),
  });
  const broken = { ...tide, input_schema: { type: "object", properties: { port: { type: "strnig" } } } };
  expect(await validate(broken, "{}")).toMatchObject({
    code: 2,
    err: expect.stringContaining("/properties/port/type"),
  });
});

test("bad input exits 2 with the cause and the place, and a newer project is left untouched", async () => {
  const broken = await toolroom(["tokens", file('{\n  "name": "f",\n  "input_schema": {"type": }\n}')]);
  expect(broken).toMatchObject({ code: 2, out: "", err: expect.stringMatching(/tools\.json: .*line 3/) });
  const project = scratch();
  writeFileSync(join(project, "toolroom.json"), '{"format": 99}');
  expect(await toolroom(["import", file(tide), "-o", project])).toMatchObject({
    code: 2,
    err: expect.stringContaining("format 99"),
  });
  expect(readFileSync(join(project, "toolroom.json"), "utf8")).toBe('{"format": 99}');
});

test("a name cannot give the terminal orders", async () => {
  const { out } = await toolroom(["lint", file({ ...tide, name: "a\u001b[2Jb" })]);
  expect(out).toContain("a\\u{1b}[2Jb");
});

test("open says so when there is no display", async () => {
  expect(await toolroom(["open"], { env: { DISPLAY: "", WAYLAND_DISPLAY: "" } })).toMatchObject({
    code: 2,
    err: expect.stringContaining("no display"),
  });
});
