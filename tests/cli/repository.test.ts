// Reading a repository, a live server for one command, and the forms of tools that need no package.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { file, filesHolding, project, readProject, scratch, tide } from "../support/files";
import { mcpServer, mcpTide } from "../support/mcp";
import { builtServer, pythonTools, repository } from "../support/source";

async function imported(path, ...flags) {
  const folder = scratch();
  const ran = await toolroom(["import", path, ...flags, "-o", folder]);
  return { ...ran, folder, names: () => readProject(folder).tools.map(({ name }) => name) };
}

test("a repository lists its ways and runs none, and --run asks its server as a client", async () => {
  const server = builtServer('(await import("node:fs")).writeFileSync("ran", "");');
  server.build();
  const { code, err } = await imported(server.folder);
  expect([code, existsSync(join(server.folder, "ran"))]).toEqual([2, false]);
  expect(err).toMatch(
    /`tides-mcp`, from package\.json\n.*--mcp 'node build\/index\.js' --cwd[\s\S]*src\/tools\.js --run/,
  );
  const { folder } = await imported(server.folder, "--run");
  expect(readProject(folder).tools).toMatchObject([
    { remote: { server: "tides-mcp" } },
    { name: "get_wind" },
  ]);
  expect(filesHolding(folder, "index.js")).toEqual([]);
});

test("a server that is not built is said to be so, and its files are read instead", async () => {
  const { err, names } = await imported(builtServer().folder, "--run");
  expect(err).toContain("npm install && npm run build");
  expect(names()).toEqual(["get_tide", "get_wind"]);
});

test("a server that wants a key to start lists its tools with a placeholder", async () => {
  const server = builtServer('if (!process.env.TIDES_API_KEY) throw new Error("Set TIDES_API_KEY");');
  server.build();
  const { err, folder } = await imported(server.folder, "--run");
  expect(err).toContain("does not start without `TIDES_API_KEY`");
  expect(readProject(folder).tools[0].remote).toBeDefined();
});

test("a config's other servers are offered without their secrets, and never started", async () => {
  const other = mcpServer({ tools: [mcpTide] });
  const [command, ...args] = other.words;
  const mcpServers = { other: { command, args, env: { API_TOKEN: "tok-0123456789abcdef" } } };
  const { code, err } = await imported(repository({ ".mcp.json": { mcpServers } }), "--run");
  expect([code, other.started(), err.includes("tok-0123")]).toEqual([2, [], false]);
  expect(err).toContain("The MCP server `other`, from .mcp.json");
});

test("a document needs no permission, and a folder with nothing says what to try", async () => {
  const paths = { "/tide": { get: { operationId: "get_tide", summary: "Tide." } } };
  const api = repository({
    "api/openapi.json": { openapi: "3.1.0", info: { title: "T", version: "1" }, paths },
  });
  expect((await imported(api)).names()).toEqual(["get_tide"]);
  expect((await imported(repository({ "notes.txt": "" }))).err).toContain("Name the file that has the tools");
});

test("the files of a package are one source, without its tests, and one that fails is named", async () => {
  const { err, names, folder } = await imported(
    repository({
      "pyproject.toml": "",
      "app/__init__.py": "",
      "app/words.py": 'WHAT = "port"\n',
      "app/tides.py": pythonTools().replace('WHAT = "port"', "from words import WHAT"),
      "app/winds.py": pythonTools().replace("get_tide", "get_wind"),
      "app/broken.py": `import no_such_package\n${pythonTools()}`,
      "tests/test_tools.py": pythonTools().replace("get_tide", "fake"),
    }),
    "--run",
  );
  expect(names()).toEqual(["get_tide", "get_wind"]);
  expect(err).toContain("broken.py could not be loaded");
  expect(JSON.parse(readFileSync(join(folder, "sources.json"), "utf8")).sources).toMatchObject([
    { name: "app" },
  ]);
});

test("Converse's toolSpec is a definition in both languages", async () => {
  const tools = JSON.stringify([
    { toolSpec: { name: "get_tide", inputSchema: { json: tide.input_schema } } },
  ]);
  for (const path of [
    file(`CONFIG = dict(tools=list(${tools}))`, "a.py"),
    file(`export const all = ${tools};`, "a.mjs"),
  ])
    expect(readProject((await imported(path, "--run")).folder).tools).toMatchObject([
      { name: "get_tide", schema: tide.input_schema },
    ]);
});

test("--mcp stands for the input, the new tools or --tools, and leaves no settings", async () => {
  const mcp = [
    "--mcp",
    mcpServer({ tools: [{ ...mcpTide, description: "A long text. ".repeat(60) }] }).command,
  ];
  const [folder, home] = [
    project({ budgets: { tools: 100 }, checks: [{ prompt: "Tide?", expect: "get_tide" }] }),
    scratch(),
  ];
  const run = (...args) => toolroom([...args, ...mcp], { env: { TOOLROOM_HOME: home } });
  expect((await run("export", "--to", "mcp")).json().tools).toMatchObject([{ name: "get_tide" }]);
  expect((await run("lint", "--json")).json().findings).toContainEqual(
    expect.objectContaining({ tool: "get_tide" }),
  );
  expect([(await run("tokens")).code, (await run("tokens", folder)).code]).toEqual([0, 1]);
  expect(await run("diff", folder, "--exit-code")).toMatchObject({
    code: 1,
    out: expect.stringContaining("reworded"),
  });
  const check = ["check", folder, "--base-url", "http://127.0.0.1:9", "--dry-run", "--json"];
  expect((await run(...check)).json().input).toBeGreaterThan((await toolroom(check)).json().input);
  expect((await run("lint", "--fix")).code).toBe(2);
  expect(readdirSync(home, { recursive: true })).not.toContainEqual(expect.stringContaining("settings.json"));
});
