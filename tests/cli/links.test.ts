// A tool keeps its source through whatever happens to either, and a write is held to what the source then gives.

import { cpSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { editProject, file, readProject, root, scratch, tide } from "../support/files";
import { mcpServer } from "../support/mcp";
import { builtServer, repository } from "../support/source";

const wind = { name: "get_wind", description: "The wind in knots.", input_schema: { type: "object" } };
const read = (path) => readFileSync(path, "utf8");

function workplace(folder = scratch()) {
  const env = { TOOLROOM_HOME: scratch() };
  const run = (...args) => toolroom(args, { env });
  return {
    folder,
    run,
    take: async (...args) => expect(await run("import", ...args, "-o", folder)).toMatchObject({ code: 0 }),
    refresh: (...args) => run("import", ...args, "--refresh", "-o", folder),
    edit: (index, change) => editProject(folder, ({ tools }) => Object.assign(tools[index], change)),
    tools: () => readProject(folder).tools.map(({ name, description }) => `${name}: ${description}`),
  };
}

test("a tool that is renamed and reworded is still written, with no --source", async () => {
  const [path, own] = [file([tide]), workplace()];
  await own.take(path);
  own.edit(0, { name: "high_water", description: "Quite another text." });
  expect((await own.run("diff", own.folder)).out).toContain("It was named `get_tide`");
  await own.run("apply", own.folder);
  expect(JSON.parse(read(path))).toMatchObject([{ description: "Quite another text." }]);
  expect(await own.refresh()).toMatchObject({ code: 0 });
  expect(own.tools()).toEqual(["high_water: Quite another text."]);
});

test("an edit outlasts an absence, a clash and a move", async () => {
  const [first, own] = [file([wind]), workplace()];
  const code = repository({ "package.json": {}, "tools.json": [tide, { ...wind, description: "Gusts." }] });
  const [path, moved] = [join(code, "tools.json"), join(code, "api/tools.json")];
  await own.take(first);
  await own.take(path);
  own.edit(2, { description: "Mine." });

  const whole = read(path);
  writeFileSync(path, JSON.stringify([tide]));
  expect((await own.refresh()).out).toContain("`get_wind_2`: The source no longer has it");
  writeFileSync(path, whole);
  expect((await own.refresh()).out).toContain("`get_wind_2`: It is back");

  mkdirSync(join(code, "api"));
  renameSync(path, moved);
  expect(await own.refresh()).toMatchObject({
    code: 2,
    err: expect.stringContaining(`It may be \`${moved}\``),
  });
  expect((await own.refresh(moved)).err).toContain(`now come from ${moved}`);
  expect(await own.run("apply", own.folder)).toMatchObject({ code: 0 });
  expect([read(first), read(moved)]).toEqual([JSON.stringify([wind]), whole.replace("Gusts.", "Mine.")]);
  expect(own.tools()).toHaveLength(3);
});

test("a tool that was left out is mentioned, and can be taken later", async () => {
  const [path, own] = [file([tide, wind]), workplace()];
  await own.take(path, "--only", "get_tide");
  own.edit(0, { description: "Mine." });
  expect((await own.refresh()).err).toContain("also has `get_wind`");
  await own.take(path);
  expect(own.tools()).toEqual(["get_tide: Mine.", "get_wind: The wind in knots."]);
});

test("a rename that cannot be told from a new tool is suggested, and the user decides", async () => {
  const [path, own] = [file([tide]), workplace()];
  await own.take(path);
  own.edit(0, { results: [{ name: "Six", answer: { text: "6" } }] });
  writeFileSync(path, JSON.stringify([{ ...tide, name: "water", description: "Flood times." }]));
  expect((await own.refresh()).err).toContain("--renamed get_tide=water");
  expect(await own.refresh("--renamed", "get_tide=water")).toMatchObject({ code: 0 });
  expect(readProject(own.folder).tools).toMatchObject([
    { name: "water", description: "Flood times.", results: [{ name: "Six" }] },
  ]);
});

test("a write to a server's code says that a build is needed, and no refresh drops it", async () => {
  const [server, own] = [builtServer(), workplace()];
  server.build();
  await own.take(server.folder, "--run");
  own.edit(0, { description: "High water." });
  expect(await own.run("apply", own.folder)).toMatchObject({
    code: 0,
    err: expect.stringMatching(/A build is needed.*npm run build/),
  });
  expect(
    ["src", "build"].map((part) => read(join(server.folder, part, "tools.js")).includes("High water.")),
  ).toEqual([true, false]);
  for (const step of [() => {}, () => {}, server.build]) {
    step();
    expect(await own.refresh()).toMatchObject({ code: 0 });
    expect(own.tools()[0]).toBe("get_tide: High water.");
  }
  expect(await own.run("diff", own.folder, "--exit-code")).toMatchObject({ code: 0 });
});

const tool = (name, description) =>
  `{"name": "${name}", "description": "${description}", "input_schema": {}}`;
const TWO = `TOOLS = [\n    ${tool("a", "First.")},\n    ${tool("b", "Second.")},\n]\n`;

test.for([
  ['assert len(TOOLS[0]["description"]) < 9, "Too long"', /no longer loads[\s\S]*Too long/],
  ['TOOLS[1]["title"] = TOOLS[0]["description"]', /not asked for. `b`: Its other fields differ/],
  ['TOOLS[0].update(dict.fromkeys(["description"], "fIRST.".swapcase()))', /does not take its tools from/],
])("a write is put back under %s", async ([last, why]) => {
  const [path, own] = [file(`${TWO}${last}\n`, "tools.py"), workplace()];
  await own.take(path, "--run");
  own.edit(0, { description: "A longer text." });
  const baseline = read(join(own.folder, "imported.json"));
  const ran = await own.run("apply", own.folder, "--json");
  expect(ran).toMatchObject({ code: 1, err: expect.stringMatching(why) });
  expect(ran.json()).toMatchObject({
    written: [],
    left: [{ tool: "a", why: expect.stringContaining("put back") }],
  });
  expect([read(path), read(join(own.folder, "imported.json"))]).toEqual([`${TWO}${last}\n`, baseline]);
});

test("an edit that reads back wrongly is left, and the others are written", async () => {
  const code = `${TWO}for key, text in TOOLS[0].items():\n    TOOLS[0][key] = text and text[:6]\n`;
  const [path, own] = [file(code, "tools.py"), workplace()];
  await own.take(path, "--run");
  for (const index of [0, 1]) own.edit(index, { description: "A longer text." });
  expect((await own.run("apply", own.folder, "--json")).json()).toMatchObject({
    written: [{ tool: "b" }],
    left: [{ tool: "a", why: expect.stringContaining("did not read back") }],
  });
  expect(read(path)).toBe(code.replace("Second.", "A longer text."));
});

function stored(fixture, inner = "") {
  const folder = scratch();
  cpSync(join(root, "tests/fixtures", fixture), folder, { recursive: true });
  return workplace(join(folder, inner));
}

test("a server's tools from before links were stored keep their edits and their server", async () => {
  const own = stored("format-1");
  const { tools } = JSON.parse(read(join(own.folder, "imported.json")));
  const { remote, description, schema } = tools.find(({ remote }) => remote);
  const before = readProject(own.folder).tools;
  const server = mcpServer({
    tools: [{ name: remote.name, description, inputSchema: { ...schema, title: "New" } }],
  });
  await own.refresh("--mcp", server.command);
  const after = readProject(own.folder).tools;
  expect(after.map(({ name, description }) => [name, description])).toEqual(
    before.map(({ name, description }) => [name, description]),
  );
  expect(after.find(({ remote }) => remote)).toMatchObject({
    schema: { title: "New" },
    link: { name: remote.name },
  });
});

test("a stored write that was not read back is no reason to drop the edit", async () => {
  const own = stored("format-3/links", "project");
  expect((await own.refresh()).err).toContain("does not yet give what was written");
  expect(own.tools()).toEqual(["high_water: The next high tide."]);
});
