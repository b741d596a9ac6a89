// The ways in which real frameworks hold their tools, read with those frameworks' own packages.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { readProject, scratch } from "../support/files";
import { repository } from "../support/source";
import { cache, npm, pip } from "./installed";

beforeAll(() => {
  pip("readers", ["fastmcp==4.2.11", "mcp==2.4.1", "langchain==1.7.1", "pydantic-ai-slim==2.82.0"]);
  const sdks = ["@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/server@2.6.0"];
  npm("readers-node", ["ai@6.0.347", "@ai-sdk/anthropic@3.0.146", "zod@4.6.7", "typescript@5.9.3", ...sdks]);
}, 900_000);

const TIDE = `def tide(port: str) -> str:
    """The tide.

    Args:
        port: A port.
    """
`;

const CASES = {
  "mounted servers": [
    "app.py",
    `from fastmcp import FastMCP
sea = FastMCP("sea")
@sea.tool
${TIDE}
whole = FastMCP("whole")
whole.mount(sea, namespace="sea")`,
    [{ name: "sea_tide" }],
  ],
  "wrapped toolsets": [
    "app.py",
    `from pydantic_ai import Agent, FunctionToolset
${TIDE}
def wind() -> str: ...
inner = FunctionToolset([tide, wind])
agent = Agent(toolsets=[inner.filtered(lambda _, tool: tool.name == "tide").prefixed("sea")])`,
    [{ name: "sea_tide", description: "The tide." }],
  ],
  "plain functions for bind_tools": [
    "app.py",
    `import langchain_core\n${TIDE}\nTOOLS = [tide]`,
    [{ description: "The tide.", schema: { properties: { port: { description: "A port." } } } }],
  ],
  "plain functions in an agent": [
    "app.py",
    `from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
${TIDE}
agent = create_agent(FakeListChatModel(responses=[]), [tide])`,
    [{ name: "tide", description: expect.stringContaining("Args:") }],
  ],
  serveStdio: [
    "app.mjs",
    `import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
serveStdio(async () => {
  await new Promise((done) => setTimeout(done, 200));
  const server = new McpServer({ name: "sea", version: "1" });
  server.registerTool("tide", { description: "The tide." }, () => ({ content: [] }));
  return server;
});`,
    [{ name: "tide" }],
  ],
  "pages, in TypeScript without tsx": [
    "app.ts",
    `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
enum Page { Second = "2" }
new Server({ name: "sea", version: "1" }, { capabilities: { tools: {} } }).setRequestHandler(
  ListToolsRequestSchema,
  ({ params }) => ({
    tools: [{ name: params?.cursor ? "wind" : "tide", inputSchema: { type: "object" } }],
    nextCursor: params?.cursor ? undefined : Page.Second,
  }),
);`,
    [{ name: "tide" }, { name: "wind" }],
  ],
  "factories and a provider's tool": [
    "app.mjs",
    `import "server-only";
import { anthropic } from "@ai-sdk/anthropic";
import { tool } from "ai";
import { z } from "zod";
export const search = anthropic.tools.webSearch_20250305({ maxUses: 2 });
export const tide = ({ session }) => tool({ description: "The tide.", inputSchema: z.object({}), execute: () => session });
export const wind = ({ port }) => tool({ description: \`The wind at \${port}.\`, inputSchema: z.object({}) });`,
    [{ provided: { definition: { type: "web_search_20250305", max_uses: 2 } } }, { name: "tide" }],
  ],
};

test.for(Object.keys(CASES))("%s", { timeout: 120_000 }, async (title) => {
  const [name, code, tools] = CASES[title];
  const [folder, project] = [repository({ [name]: code, "package.json": { type: "module" } }), scratch()];
  symlinkSync(cache("readers"), join(folder, ".venv"));
  symlinkSync(cache("readers-node/node_modules"), join(folder, "node_modules"));
  const ran = await toolroom(["import", join(folder, name), "--run", "-o", project]);
  expect(ran.code, ran.err).toBe(0);
  expect(readProject(project).tools).toMatchObject(tools);
});
