// What findings ask for is written into each framework's code, and into published servers. The changed code is run.

import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { editProject, readProject, scratch } from "../support/files";
import { describeAll, mismatches, parameters, rewordAll } from "../support/source";
import { cache, npm, pip, pythonFrameworks, scriptFrameworks } from "./installed";

const SLOW = { timeout: 300_000 };

beforeAll(() => {
  pythonFrameworks();
  scriptFrameworks();
  npm("zod-3", ["@modelcontextprotocol/sdk@1.32.3", "zod@3.25.76"]);
  npm("servers-node", ["tavily-mcp@0.2.19", "@brave/brave-search-mcp-server@2.1.4"]);
  pip("mcp-python", ["mcp-server-time==2026.10.19"]);
}, 900_000);

const python = (header, decorator, registration = "") => `${header}


${decorator}def get_tide(port: str, code: str, ship: str, day: str, days: int = 1, tons: float | None = None) -> str:
    """The next high tide."""
    return port


${registration}
`;
const ZOD = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const Place = z.object({ port: z.string(), code: z.string().trim().optional() });
const paging = () => ({ days: z.number().int().default(1) });
const server = new McpServer({ name: "harbour", version: "1.0.0" });
const reply = async () => ({ content: [] });

server.registerTool("get_tide", { description: "The tide.", inputSchema: Place.shape }, reply);
server.tool("get_wind", "The wind.", { ...Place.shape, ...paging(), day: z.string() }, reply);
server.tool("get_fog", "The fog.", { ...paging(), day: z.string(), ships: z.array(z.object({ name: z.string() })) }, reply);
`;
const FASTMCP = 'from fastmcp import FastMCP\n\nmcp = FastMCP("harbour")';
const SDK = 'from mcp.server.mcpserver import MCPServer\n\nmcp = MCPServer("harbour")';
/** Each with the changes that it must leave. */
const SAMPLES = [
  ["FastMCP", python(FASTMCP, "@mcp.tool\n")],
  ["the MCP SDK without a decorator", python(SDK, "", "mcp.add_tool(get_tide)")],
  ["OpenAI Agents", python("from agents import function_tool", "@function_tool\n")],
  ["LangChain", python("from langchain_core.tools import tool", "@tool\n"), ["format"]],
  ["pydantic-ai", python('from pydantic_ai import Agent\n\nagent = Agent("test")', "@agent.tool_plain\n")],
  ["Anthropic", python("from anthropic import beta_tool", "@beta_tool\n")],
  ["zod 4", ZOD, [], "frameworks-node"],
  ["zod 3", ZOD, [], "zod-3"],
];

const CONSTRAINTS = {
  port: { enum: ["Hull", "Leith"] },
  code: { pattern: "^\\w+$" },
  ship: { maxLength: 9 },
  day: { format: "date" },
  days: { minimum: 1, maximum: 9 },
  tons: { exclusiveMinimum: 0 },
};

function constrainAll({ tools }) {
  for (const { properties } of tools.map((tool) => tool.schema))
    for (const name in properties)
      Object.assign(properties[name].anyOf?.[0] ?? properties[name], CONSTRAINTS[name]);
}

test.for(SAMPLES)(
  "descriptions and constraints come and go in %s",
  SLOW,
  async ([, code, leaves = [], packages]) => {
    const [folder, project, env] = [scratch(), scratch(), { TOOLROOM_HOME: scratch() }];
    const path = join(folder, packages ? "tools.mjs" : "tools.py");
    writeFileSync(path, code);
    symlinkSync(
      cache(packages ? `${packages}/node_modules` : "frameworks"),
      join(folder, packages ? "node_modules" : ".venv"),
    );
    expect(await toolroom(["import", path, "--run", "-o", project], { env })).toMatchObject({ code: 0 });
    // Without the permission to run, nothing is put back, so a wrong write would show.
    const apply = async () =>
      (await toolroom(["apply", project, "--json"])).json().left.map(({ change }) => change);
    const differences = async () => {
      const { tools } = (await toolroom(["diff", project, path, "--run", "--json"])).json();
      return tools.flatMap(({ changes }) => changes.map(({ pointer }) => pointer.split("/").at(-1)));
    };
    editProject(project, describeAll);
    editProject(project, constrainAll);
    expect(await apply()).toEqual(leaves);
    editProject(project, ({ tools }) => {
      for (const schema of parameters(tools).filter((_, index) => index % 2)) delete schema.description;
    });
    expect([await apply(), await differences()], readFileSync(path, "utf8")).toEqual([leaves, leaves]);
  },
);

const installed = (name) => cache(`servers-node/node_modules/${name}`);
const timeServer = () =>
  cache(`mcp-python/lib/${readdirSync(cache("mcp-python/lib"))[0]}/site-packages/mcp_server_time`);
/** Each with its code, its command, and the share of its edits that must be written. */
const PUBLISHED = [
  ["tavily-mcp", () => installed("tavily-mcp"), "node tavily-mcp/build/index.js", 1],
  [
    "brave-search-mcp-server",
    () => installed("@brave/brave-search-mcp-server"),
    "node brave-search-mcp-server/dist/index.js --transport stdio",
    1,
  ],
  [
    "mcp-server-time",
    timeServer,
    `${cache("mcp-python/bin/python")} -m mcp_server_time --local-timezone UTC`,
    0.5,
  ],
];

test.for(PUBLISHED)(
  "the published %s takes new words, and none wrongly",
  SLOW,
  async ([, code, command, share]) => {
    const cwd = scratch();
    const copy = join(cwd, basename(code()));
    cpSync(code(), copy, { recursive: true });
    symlinkSync(cache("servers-node/node_modules"), join(cwd, "node_modules"));
    // Two of them want a key, which listing the tools does not use.
    const env = { TAVILY_API_KEY: "unused", BRAVE_API_KEY: "unused" };
    const read = async () => {
      const project = scratch();
      expect(await toolroom(["import", "--mcp", command, "-o", project], { cwd, env })).toMatchObject({
        code: 0,
      });
      return project;
    };
    const project = await read();
    const before = readProject(project).tools;
    editProject(project, describeAll);
    editProject(project, rewordAll);
    const { written, left } = (await toolroom(["apply", project, "--source", copy, "--json"])).json();
    expect(mismatches(before, readProject(project).tools, written, readProject(await read()).tools)).toEqual(
      [],
    );
    expect(written.length / (written.length + left.length)).toBeGreaterThanOrEqual(share);
  },
);
