// The reference MCP servers over both transports, and the official clients against `toolroom serve`.

import { execFileSync, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { toolroom } from "../support/cli";
import { desktop, freePort } from "../support/desktop";
import { binary, editProject, file, project, readProject, scratch } from "../support/files";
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

/** A project with the tools of a server on Python's SDK, and their real results as the window saves them. */
async function withLiveResults() {
  const script = `
from mcp.server import MCPServer
server = MCPServer("tides")
@server.tool()
def get_tide(port: str) -> str:
    return f"At six in {port}."
@server.tool()
def get_ports(port: str) -> list[str]:
    return [port, "Goole"]
server.run()`;
  const [own, folder] = [await desktop(), scratch()];
  const command = `${cache("mcp-python/bin/python")} ${file(script, "tides.py")}`;
  expect(await toolroom(["import", "--mcp", command, "-o", folder], { env: own.env })).toMatchObject({
    code: 0,
  });
  const window = await own.launch(folder);
  await window.click("get_ports", ".sidebar");
  await window.fill("port", "Hull");
  await window.advance("3 Execute");
  await window.click("Run on the server");
  await window.sees(".step_result-editor", "It has structured content");
  await window.click("Saved results");
  await window.click("Save this result…");
  await window.fill("Name", "Real", ".dialog");
  await window.click("Save", ".dialog");
  await window.quit();
  editProject(folder, ({ tools }) => {
    tools[0].results = [{ name: "By hand", answer: { text: "At seven." } }];
  });
  return folder;
}

async function typescriptClient(folder) {
  const require = createRequire(join(modules, "index.js"));
  const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
  const changes = [];
  const tools = { onChanged: (_, listed) => changes.push(listed[0].description) };
  const client = new Client({ name: "test", version: "1" }, { listChanged: { tools } });
  const server = { command: binary("toolroom"), args: ["serve", folder], env: { TOOLROOM_HOME: scratch() } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  return { client, changes };
}

const PYTHON_CLIENT = `
import asyncio, pathlib, sys
from mcp import Client, StdioServerParameters
async def main():
    async with Client(StdioServerParameters(command=sys.argv[1], args=["serve", sys.argv[2]], env={"TOOLROOM_HOME": sys.argv[3]})) as client:
        print(client.protocol_version)
        for tool in (await client.list_tools()).tools:
            print((await client.call_tool(tool.name, {"port": "Hull"})).structured_content)
        async with client.listen(tools_list_changed=True) as changes:
            project = pathlib.Path(sys.argv[2], "toolroom.json")
            project.write_text(project.read_text().replace("Reworded.", "Reworded again."))
            await anext(aiter(changes))
        print((await client.list_tools()).tools[0].description)
asyncio.run(main())`;

test("both official clients take a live result that was saved, a plain one, and a change of tools", async () => {
  const folder = await withLiveResults();
  const { client, changes } = await typescriptClient(folder);
  expect((await client.listTools()).tools).toMatchObject([{ name: "get_tide" }, { name: "get_ports" }]);
  const call = (name, given) => client.callTool({ name, arguments: given });
  expect((await call("get_tide", { port: "Hull" })).structuredContent).toEqual({ result: "At seven." });
  expect((await call("get_ports", { port: "Hull" })).structuredContent).toEqual({
    result: ["Hull", "Goole"],
  });
  expect(await call("get_tide", {})).toMatchObject({ isError: true });
  editProject(folder, ({ tools }) => {
    tools[0].description = "Reworded.";
  });
  await expect.poll(() => changes).toEqual(["Reworded."]);

  const words = ["-c", PYTHON_CLIENT, binary("toolroom"), folder, scratch()];
  expect(execFileSync(cache("mcp-python/bin/python"), words, { encoding: "utf8", timeout: 60_000 })).toBe(
    "2026-07-28\n{'result': 'At seven.'}\n{'result': ['Hull', 'Goole']}\nReworded again.\n",
  );
});
