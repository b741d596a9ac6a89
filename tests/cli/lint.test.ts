import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { DIALECTS, file, outside, scratch, tide } from "../support/files";

const photo = {
  name: "tag_photo",
  description: "Put labels on a photo.",
  input_schema: { type: "object", properties: { labels: { type: "array" } } },
};
const indented = (value) => JSON.stringify(value, null, 2);
const errors = (ran) => ran.json().findings.filter(({ severity }) => severity === "error");

test("an error names its rule, place and dialects, and exits 1 only where it applies", async () => {
  const ran = await toolroom(["lint", file([tide, photo]), "--json"]);
  expect(ran.code).toBe(1);
  expect(errors(ran)).toMatchObject([
    {
      rule: "array-without-items",
      tool: "tag_photo",
      pointer: "/properties/labels",
      dialects: ["openai-responses", "openai-chat"],
    },
  ]);
  expect((await toolroom(["lint", file(photo), "--for", "anthropic"])).code).toBe(0);
  expect((await toolroom(["lint", file(photo), "--converted"])).code).toBe(0);
  expect((await toolroom(["lint", file(photo)])).out).toContain("1 error, 0 warnings");
});

test("what repeats is folded with its places, and the checklist is listed only when asked for", async () => {
  const input = file([photo, { ...photo, name: "tag", description: "Mark a film." }]);
  const { out } = await toolroom(["lint", input]);
  expect(out).toContain("in 2 places: tag_photo /properties/labels, tag /properties/labels");
  expect(out).not.toContain("checklist");
  const ran = await toolroom(["lint", input, "--json", "--checklist"]);
  expect(errors(ran)).toHaveLength(2);
  expect(ran.json().folded[0]).toMatchObject({
    rule: "array-without-items",
    consequence: "refused",
    places: [{ tool: "tag_photo" }, { tool: "tag" }],
  });
  expect(ran.json().checklist[1]).toEqual({
    tool: "tag",
    open: expect.arrayContaining(["Is the name one verb and a noun?"]),
  });
});

test("SARIF and GitHub annotations give the line, and a name cannot start a command of its own", async () => {
  const text = indented([{ ...tide, name: "a\n::error::b" }, photo]);
  const line = text.split("\n").findIndex((line) => line.includes('"labels"')) + 1;
  const { runs } = (await toolroom(["lint", file(text), "--format", "sarif"])).json();
  const found = runs[0].results.find(({ ruleId }) => ruleId === "array-without-items");
  expect(found).toMatchObject({
    level: "error",
    locations: [{ physicalLocation: { region: { startLine: line } } }],
  });
  const { out } = await toolroom(["lint", file(text), "--format", "github"]);
  expect(out).toContain(`,line=${line},title=array-without-items::`);
  expect(
    out
      .trim()
      .split("\n")
      .filter((command) => !/^::\w+ file=/.test(command)),
  ).toEqual([]);
});

test("--fix mends a project, and in a file touches only that schema", async () => {
  const mended = {
    ...photo,
    input_schema: { type: "object", properties: { labels: { type: "array", items: {} } } },
  };
  const asSaved = (tools) => `\ufeff// Tools\n${indented(tools)}\n`.replaceAll("\n", "\r\n");
  const path = file(asSaved([tide, photo]));
  const folder = scratch();
  await toolroom(["import", path, "-o", folder]);
  for (const input of [path, folder]) expect((await toolroom(["lint", input, "--fix"])).code).toBe(0);
  expect(readFileSync(path, "utf8")).toBe(asSaved([tide, mended]));
  expect((await toolroom(["diff", folder])).out).toContain("`items` is new");
  const yaml = await toolroom([
    "lint",
    file("name: f\nparameters: {type: object, properties: {a: {type: array}}}"),
    "--fix",
  ]);
  expect(yaml).toMatchObject({ code: 2, err: expect.stringContaining("Import it into a project first") });
});

test("--fix leaves the numbers, escapes and comments of a schema that it changes", async () => {
  const text = (added) => `[{"name": "f", "input_schema": {"type": "object", "properties": {
\t"id": {"type": "integer", "maximum": 340282366920938463463374607431768211455}, // Up to 2^128.
\t"tags": {"description": "caf\\u00e9", "type": "array"${added}}
}}}]`;
  const path = file(text(""));
  await toolroom(["lint", path, "--fix"]);
  expect(readFileSync(path, "utf8")).toBe(text(', "items": {}'));
});

test("a request's history and settings are judged, and on a bare list a setting is a warning", async () => {
  const forced = { tools: [tide], tool_choice: { type: "tool", name: "gone" } };
  const messages = [{ role: "user", content: [{ type: "tool_result", tool_use_id: "t9", content: "7" }] }];
  const request = await toolroom(["lint", file({ model: "claude-opus-5-6", messages, ...forced }), "--json"]);
  expect(new Set(errors(request).map(({ rule }) => rule))).toEqual(
    new Set(["unpaired-call", "request-setting"]),
  );
  const bare = await toolroom(["lint", file(forced), "--json"]);
  expect(bare.code).toBe(0);
  expect(bare.json().findings).toContainEqual(
    expect.objectContaining({ rule: "request-setting", severity: "warning" }),
  );
});

test("--strict lists what it loses, and what it gives has no error of its own", async (context) => {
  const bounded = {
    ...tide,
    input_schema: { type: "object", properties: { days: { type: "integer", minimum: 1 } } },
  };
  const ran = await toolroom(["export", file(bounded), "--to", "anthropic", "--strict"]);
  expect(ran.json()[0]).toMatchObject({ strict: true, input_schema: { additionalProperties: false } });
  expect(ran.err).toContain("dropped: Move `minimum` into the description");
  for (const server of ["github", "notion", "playwright"]) {
    for (const dialect of DIALECTS) {
      const { out: input } = await toolroom([
        "export",
        outside(context, `tools/mcp-${server}.json`),
        "--to",
        dialect,
        "--strict",
      ]);
      const again = await toolroom(["lint", "-", "--from", dialect, "--for", dialect, "--json"], { input });
      expect(
        errors(again).filter(({ tool }) => tool !== null),
        `${server} ${dialect}`,
      ).toEqual([]);
    }
  }
});

test("import takes only some tools, and settles a name that is taken as it is told", async () => {
  const descriptions = async (...flags) => {
    const folder = scratch();
    await toolroom(["import", file([tide, photo]), "-o", folder, "--only", "get_tide"]);
    await toolroom(["import", file({ ...tide, description: "New." }), "-o", folder, ...flags]);
    return JSON.parse(readFileSync(join(folder, "toolroom.json"), "utf8")).tools.map(
      ({ name, description }) => `${name} ${description}`,
    );
  };
  expect(await descriptions()).toEqual([`get_tide ${tide.description}`, "get_tide_2 New."]);
  expect(await descriptions("--on-clash", "replace")).toEqual(["get_tide New."]);
  expect(await descriptions("--on-clash", "skip")).toEqual([`get_tide ${tide.description}`]);
});

test("diff gives meaning, tokens and what breaks", async () => {
  const sets = [file([tide, photo]), file(tide)];
  const ran = await toolroom(["diff", ...sets, "--json"]);
  expect(ran.json()).toMatchObject({
    breaking: true,
    tools: [{ name: "tag_photo", after: 0, changes: [{ breaking: true }] }],
  });
  expect(ran.json().before - ran.json().after).toBe(ran.json().tools[0].before);
  expect([ran.code, (await toolroom(["diff", ...sets, "--fail-on-breaking"])).code]).toEqual([0, 1]);
});
