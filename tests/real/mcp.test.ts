// The reference MCP servers over both transports, and the official clients against `toolroom serve`.

import { execFileSync, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { toolroom } from "../support/cli";
import { desktop, freePort } from "../support/desktop";
import { binary, file, project, readProject, scratch } from "../support/files";
import { Key } from "../support/window";
import { cache, npm, pip, timeServer } from "./installed";

let modules = "";
let time = "";
const everything = () => join(modules, "@modelcontextprotocol/server-everything/dist/index.js");

beforeAll(() => {
  const packages = [
    "@modelcontextprotocol/sdk@1.32.3",
    "@modelcontextprotocol/server-everything@2026.8.31",
    "@modelcontextprotocol/server-filesystem@2026.8.31",
  ];
  modules = join(npm("mcp-node", packages), "node_modules");
  time = timeServer();
}, 600_000);

/** server-everything on loopback alone, and with a clean environment, since it has a tool that reads that. */
async function overHttp() {
  const port = await freePort();
  const args = ["-r", join(import.meta.dirname, "loopback-only.cjs"), everything(), "streamableHttp"];
  const child = spawn(process.execPath, args, { env: { PORT: String(port) }, stdio: "ignore" });
  onTestFinished(() => child.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}/mcp`;
  await expect.poll(async () => (await fetch(url)).status).toBeGreaterThan(0);
  return url;
}

test("the reference servers' tools come in, over stdio and over HTTP", async () => {
  for (const [target, name, count] of [
    [time, "get_current_time", 2],
    [
      `node ${modules}/@modelcontextprotocol/server-filesystem/dist/index.js ${scratch()}`,
      "read_text_file",
      14,
    ],
    [`node ${everything()} stdio`, "get-sum", 13],
    [await overHttp(), "get-sum", 13],
  ]) {
    const folder = scratch();
    const ran = await toolroom(["import", "--mcp", target, "-o", folder]);
    expect(ran.code, ran.err).toBe(0);
    const names = readProject(folder).tools.map((tool) => tool.name);
    expect([names.length, names.includes(name)], target).toEqual([count, true]);
  }
});

test("a call runs on a server over HTTP", async () => {
  const window = await (await desktop()).launch(project({ tools: [] }));
  await window.command("MCP servers");
  await window.fill("Name", "everything");
  await window.fill("Command or address", await overHttp());
  await window.click("Save");
  await window.click("Allow, and load its tools");
  await window.sees(".server-state", "MCP 2025-11-25 and lists 13 tools");
  await window.press(Key.Escape);
  await window.fill("message", "Ahoy");
  await window.advance("3 Execute");
  await window.click("Run on the server");
  await window.sees(".step_result-editor .cm-content", "Echo: Ahoy");
});

test("signing in works with the official SDK's example server", async () => {
  const [port, authPort] = [await freePort(), await freePort()];
  const example = join(modules, "@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js");
  const args = ["-r", join(import.meta.dirname, "loopback-only.cjs"), example, "--oauth", "--oauth-strict"];
  const env = { MCP_PORT: String(port), MCP_AUTH_PORT: String(authPort) };
  const child = spawn(process.execPath, args, { env, stdio: "ignore" });
  onTestFinished(() => child.kill("SIGKILL"));
  const url = `http://localhost:${port}/mcp`;
  await expect.poll(async () => (await fetch(url)).status).toBe(401);

  const [own, folder] = [await desktop({ keyring: true }), scratch()];
  const importing = (...flags) =>
    toolroom(["import", "--mcp", url, "-o", folder, ...flags], { env: own.env });
  expect(await importing()).toMatchObject({ code: 2, err: expect.stringContaining("Add --sign-in") });
  const signingIn = importing("--sign-in");
  createInterface(signingIn.child.stderr).on("line", (line) => line.startsWith("http") && fetch(line));
  expect(await signingIn).toMatchObject({ code: 0 });
  expect(readProject(folder).tools.map(({ name }) => name)).toContain("greet");
  expect(await importing()).toMatchObject({ code: 0 });

  const window = await own.launch(folder);
  await window.click("greet", ".sidebar");
  await window.fill("name", "Ada");
  await window.advance("3 Execute");
  await window.click("Run on the server");
  await window.sees(".step_result-editor .cm-content", "Hello, Ada!");
});

test("a server on Python's mcp 1.6.0, which dies on the probe, is read", async () => {
  const python = join(
    pip("mcp-python-old", ["mcp==1.6.0", "pydantic==2.11.3", "pydantic-settings==2.8.1"]),
    "python",
  );
  const script = `
from mcp.server.fastmcp import FastMCP
server = FastMCP("old")
@server.tool()
def get_tide(port: str) -> str:
    return port
server.run()`;
  const folder = scratch();
  const ran = await toolroom(["import", "--mcp", `${python} ${file(script, "old.py")}`, "-o", folder]);
  expect(ran.code, ran.err).toBe(0);
  expect(readProject(folder).tools).toMatchObject([{ name: "get_tide" }]);
}, 600_000);

const served = () =>
  project(
    {},
    {
      results: [{ name: "High", answer: { text: '{"at": 6}' } }],
      extras: { mcp: { outputSchema: { type: "object" } } },
    },
  );

test("the TypeScript SDK's client uses toolroom serve", async () => {
  const require = createRequire(join(modules, "index.js"));
  const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: binary("toolroom"),
      args: ["serve", served()],
      env: { TOOLROOM_HOME: scratch() },
    }),
  );
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools).toMatchObject([{ name: "get_tide" }]);
  expect(await client.callTool({ name: "get_tide", arguments: { port: "Hull" } })).toMatchObject({
    structuredContent: { at: 6 },
  });
  expect(await client.callTool({ name: "get_tide", arguments: {} })).toMatchObject({ isError: true });
});

test("the Python SDK's client uses toolroom serve, in the 2026-07-28 revision", () => {
  const script = `
import asyncio, sys
from mcp import Client, StdioServerParameters
async def main():
    async with Client(StdioServerParameters(command=sys.argv[1], args=["serve", sys.argv[2]], env={"TOOLROOM_HOME": sys.argv[3]})) as client:
        result = await client.call_tool("get_tide", {"port": "Hull"})
        print(client.protocol_version, (await client.list_tools()).tools[0].name, result.structured_content)
asyncio.run(main())`;
  const said = execFileSync(
    cache("mcp-python/bin/python"),
    ["-c", script, binary("toolroom"), served(), scratch()],
    { encoding: "utf8" },
  );
  expect(said.trim()).toBe("2026-07-28 get_tide {'at': 6}");
});
