// The loop with the user's code: import by a run, refresh, apply, and the flags for CI.

import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { editProject, file, outside, project, readProject, root, scratch, tide } from "../support/files";
import { mismatches, pythonTools, repository, rewordAll } from "../support/source";

async function imported(path, ...flags) {
  const [folder, env] = [scratch(), { TOOLROOM_HOME: scratch() }];
  const run = (...args) => toolroom(args, { env });
  expect(await run("import", path, "-o", folder, ...flags)).toMatchObject({ code: 0 });
  return { folder, run };
}

const rewrite = (path, from, to) => writeFileSync(path, readFileSync(path, "utf8").replace(from, to));

test("a source file is run only when that is allowed, and the project holds no command", async () => {
  const path = file(`${pythonTools()}open("ran", "w")\nprint("noise")\n`, "tools.py");
  const refused = await toolroom(["tokens", path]);
  expect(refused).toMatchObject({
    code: 2,
    err: expect.stringMatching(/Add --run[\s\S]*python3 - \.\/tools\.py/),
  });
  expect(existsSync(join(dirname(path), "ran"))).toBe(false);
  expect((await toolroom(["export", path, "--run", "--to", "anthropic"])).json()).toMatchObject([
    { name: "get_tide" },
  ]);

  const { folder, run } = await imported(path, "--run");
  expect(JSON.parse(readFileSync(join(folder, "sources.json"), "utf8")).sources).toEqual([
    { name: "tools.py", path: expect.stringMatching(/^\.\.\/[^/]+\/tools\.py$/), tools: ["get_tide"] },
  ]);
  expect(readProject(folder).format).toBe(3);
  expect(readFileSync(join(folder, ".gitattributes"), "utf8")).toContain("imported.json linguist-generated");
  expect((await run("import", "--refresh", "-o", folder)).code).toBe(0);
  expect((await toolroom(["import", "--refresh", "-o", folder])).code).toBe(2);
  expect((await toolroom(["import", "--refresh", "--run", "-o", folder])).code).toBe(0);
});

test("a failure shows the program's own error and what to try", async () => {
  const failure = async (text, name) => (await toolroom(["lint", file(text, name), "--run"])).err;
  expect(await failure("import no_such_package", "a.py")).toMatch(
    /No module named 'no_such_package'[\s\S]*Install that package/,
  );
  expect(await failure("throw new Error('Out of tea')", "a.mjs")).toContain("Out of tea");
  expect(await failure("const hidden = [];", "a.mjs")).toContain("must be exported");
});

test("code is run with a program that only the login shell's PATH has, as from the desktop", async () => {
  const path = file(`export const tools = ${JSON.stringify([tide])};`, "tools.mjs");
  const shell = file(`#!/bin/sh\necho Welcome\necho '${dirname(process.execPath)}'\n`, "shell");
  chmodSync(shell, 0o755);
  const read = (SHELL) =>
    toolroom(["export", path, "--run", "--to", "anthropic"], { env: { PATH: scratch(), SHELL } });
  expect((await read(shell)).json()).toMatchObject([{ name: "get_tide" }]);
  expect(await read("/bin/false")).toMatchObject({
    code: 2,
    err: expect.stringContaining("There is no program `node`"),
  });
});

test("a refresh takes the source's changes, follows a rename, keeps edits, and exits 1 on a conflict", async () => {
  const tool = (name, description, port) => ({
    name,
    description,
    input_schema: { type: "object", properties: { port } },
  });
  const wind = tool("get_wind", "Wind.", { type: "number" });
  const path = file([tool("get_tide", "Tide.", { type: "string" }), wind, { ...tide, name: "unwanted" }]);
  const { folder, run } = await imported(path, "--only", "get_tide", "--only", "get_wind");
  editProject(folder, (all) => {
    Object.assign(all.tools[0], { description: "Mine.", results: [{ name: "Six", answer: { text: "6" } }] });
    all.tools[1].description = "My wind.";
    all.checks = [{ prompt: "Tide?", expect: "get_tide" }];
  });
  const added = { name: "get_fog", description: "Fog.", input_schema: { type: "object" } };
  const renamed = tool("high_tide", "Tide.", { type: "string", maxLength: 9 });
  writeFileSync(
    path,
    JSON.stringify([renamed, { ...wind, description: "Their wind." }, { ...tide, name: "unwanted" }, added]),
  );
  const { code, out } = await run("import", "--refresh", "-o", folder);
  expect([code, out]).toEqual([1, expect.stringContaining("Both sides changed `description` of `get_wind`")]);
  expect(readProject(folder)).toMatchObject({
    tools: [
      { name: "high_tide", description: "Mine.", schema: renamed.input_schema, results: [{ name: "Six" }] },
      { name: "get_wind", description: "My wind." },
      { name: "get_fog" },
    ],
    checks: [{ expect: "high_tide" }],
  });
  expect(await run("import", "--refresh", "-o", folder)).toMatchObject({
    code: 0,
    out: "Refreshed from tools.json.\n",
  });
});

test("a command is a source too, which only the settings know how to run", async () => {
  const [path, folder, env] = [file([tide]), scratch(), { TOOLROOM_HOME: scratch() }];
  expect((await toolroom(["import", "--command", `cat ${path}`, "-o", folder], { env })).code).toBe(0);
  rewrite(path, "next", "coming");
  expect((await toolroom(["import", "--refresh", "--run", "-o", folder])).err).toContain(
    "your settings do not have",
  );
  expect((await toolroom(["import", "--refresh", "-o", folder], { env })).code).toBe(0);
  expect(readProject(folder).tools).toMatchObject([{ description: "The coming high tide at a port." }]);
  expect(readFileSync(join(folder, "sources.json"), "utf8")).not.toContain(path);
});

test("a stored project with a source refreshes from it", async () => {
  const folder = scratch();
  cpSync(join(root, "tests/fixtures/format-2/source"), folder, { recursive: true });
  expect((await toolroom(["import", "--refresh", "-o", join(folder, "project")])).code).toBe(0);
  expect(readProject(join(folder, "project")).tools).toMatchObject([
    { name: "get_tide", description: "The next high tide." },
  ]);
});

test("a refresh names the place where sources.json cannot be read", async () => {
  const { folder, run } = await imported(file([tide]));
  writeFileSync(join(folder, "sources.json"), "<<<<<<< HEAD");
  expect((await run("import", "--refresh", "-o", folder)).err).toMatch(/sources\.json: .* line 1/);
});

test("apply changes only the edited words, inside the source, and they become the baseline", async () => {
  const before = `\ufeff${pythonTools().replaceAll("\n", "\r\n")}`;
  const path = file(before, "tools.py");
  const source = dirname(path);
  const elsewhere = file(pythonTools(), "linked.py");
  symlinkSync(elsewhere, join(source, "linked.py"));
  mkdirSync(join(source, "build"));
  writeFileSync(join(source, "build/tools.py"), pythonTools());
  writeFileSync(join(source, ".gitignore"), "build/\n");
  const { folder, run } = await imported(path, "--run");
  editProject(folder, ({ tools: [tool] }) => {
    tool.description = 'High "tide".';
    Object.assign(tool.schema.properties.port, { description: "Mine.", minLength: 2 });
  });
  const dry = await run("apply", folder, "--source", source, "--dry-run", "--json");
  expect([dry.code, readFileSync(path, "utf8")]).toEqual([1, before]);
  expect(dry.json()).toMatchObject({
    written: [
      { tool: "get_tide", pointer: null, change: "description", file: "tools.py", line: 6 },
      { pointer: "/properties/port/minLength", change: "minLength", line: 9 },
    ],
    left: [
      { pointer: "/properties/port", why: expect.stringContaining("f-string"), file: "tools.py", line: 9 },
    ],
  });
  expect((await run("apply", folder, "--source", source)).out).toContain("Wrote 2 edits, and left 1 edit.");
  expect([readFileSync(path, "utf8"), readFileSync(elsewhere, "utf8")]).toEqual([
    before.replace("Tide.", 'High \\"tide\\".').replace('{WHAT}."}', '{WHAT}.", "minLength": 2}'),
    pythonTools(),
  ]);
  expect((await run("apply", folder, "--source", source, "--json")).json().written).toEqual([]);
});

test("apply --task writes nothing, and its command says when what is left has been done", async () => {
  const path = file(pythonTools(), "tools.py");
  const { folder, run } = await imported(path, "--run");
  editProject(folder, ({ tools: [tool] }) => {
    tool.schema.properties.port = { description: "Mine.", type: "string", minLength: 2 };
  });
  const { code, out } = await run("apply", folder, "--task");
  expect([code, readFileSync(path, "utf8")]).toEqual([1, pythonTools()]);
  expect(out).toMatch(/`description` in `tools.py:9`.*f-string[\s\S]*"A port\."[\s\S]*"Mine\."/);
  const done = async () => (await run(...out.match(/^toolroom (diff .*)$/m)[1].split(" "))).code;
  await run("apply", folder);
  expect(await done()).toBe(1);
  rewrite(path, 'f"A {WHAT}."', '"Mine."');
  expect(await done()).toBe(0);
});

test("apply writes into the source beside a build, and into the files that OpenAPI refers to", async () => {
  const script = `export const tools = ${JSON.stringify([tide])};`;
  const source = repository({
    "package.json": "{}",
    "dist/tools.js": script,
    "src/tools.ts": script,
  });
  const { folder, run } = await imported(file([tide]));
  editProject(folder, ({ tools }) => Object.assign(tools[0], { description: "Marée." }));
  expect((await run("apply", folder, "--source", join(source, "dist"))).err).toContain("is build output");
  expect(
    (await run("apply", folder, "--source", source, "--dry-run", "--json")).json().written,
  ).toMatchObject([{ file: "src/tools.ts" }]);

  const api = repository({
    "api.yaml": "openapi: 3.0.3\npaths: {/tide: {get: {parameters: [{$ref: 'parts/port.yaml'}]}}}\n",
    "parts/port.yaml": "name: port\nin: query\nschema:\n  type: string\n",
  });
  const ofApi = await imported(join(api, "api.yaml"));
  editProject(ofApi.folder, ({ tools }) => Object.assign(tools[0].schema.properties.port, { maxLength: 9 }));
  expect(await ofApi.run("apply", ofApi.folder)).toMatchObject({ code: 0 });
  expect(readFileSync(join(api, "parts/port.yaml"), "utf8")).toMatch(/type: string\n {2}maxLength: 9\n$/);
});

test("a file in Latin-1 is written, and keeps its other bytes", async () => {
  const code = (text) =>
    Buffer.from(`# coding: latin-1\n# café\n${pythonTools().replace("Tide.", text)}`, "latin1");
  const path = file("", "tools.py");
  writeFileSync(path, code("Marée."));
  const { folder, run } = await imported(path, "--run");
  editProject(folder, ({ tools }) => Object.assign(tools[0], { description: "潮." }));
  expect(await run("apply", folder)).toMatchObject({ code: 0 });
  expect(readFileSync(path)).toEqual(code("\\u6f6e."));
});

test.for(["museum.yaml", "petstore.yaml", "resend.yaml", "twilio-studio-v2.json"])(
  "what is written into %s reads back",
  async (name, context) => {
    const path = file(readFileSync(outside(context, `openapi/${name}`)), name);
    const { folder, run } = await imported(path);
    const before = readProject(folder).tools;
    editProject(folder, rewordAll);
    const { written } = (await run("apply", folder, "--source", path, "--json")).json();
    expect(written.filter(({ pointer }) => pointer === null).length).toBe(before.length);
    expect(
      mismatches(
        before,
        readProject(folder).tools,
        written,
        readProject((await imported(path)).folder).tools,
      ),
    ).toEqual([]);
  },
);

test("diff shows the words, fails on drift, and writes a table in which text stays text", async () => {
  const changed = { ...tide, description: "The next low | <b>tide</b> at a port." };
  const both = [file([tide]), file([changed, { ...tide, name: "get_fog", description: "Fog." }])];
  const { code, out } = await toolroom(["diff", ...both, "--exit-code"]);
  expect([code, (await toolroom(["diff", both[0], both[0], "--exit-code"])).code]).toEqual([1, 0]);
  expect(out).toContain("The next [-high tide-]{+low | <b>tide</b>+} at a port.");
  expect(out).toContain("{+Fog.\n    port (string, required)+}");
  expect((await toolroom(["diff", ...both, "--format", "markdown"])).out).toContain(
    "| get_tide | The description is reworded<br>The next <del>high tide</del><ins>low \\| &lt;b&gt;tide&lt;/b&gt;</ins> at a port. |",
  );
});

test("--tools holds the code's tools to the project's budget, and leaves the project as it is", async () => {
  const folder = project({ budgets: { tools: 100 } });
  const grown = file([{ ...tide, description: "A long text. ".repeat(60) }]);
  expect([
    (await toolroom(["tokens", folder])).code,
    (await toolroom(["tokens", folder, "--tools", grown])).code,
  ]).toEqual([0, 1]);
  expect(readProject(folder).tools[0].description).toBe(tide.description);
});
