// Other people's packages that these tests run. They are kept between runs.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const cache = (name) =>
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "toolroom-tests", name);

/** Gives the folder of the environment's programs. */
export function pip(name, packages) {
  const folder = cache(`${name}/bin`);
  if (!existsSync(join(folder, "pip"))) execFileSync("python3", ["-m", "venv", cache(name)]);
  execFileSync(join(folder, "pip"), ["install", "--quiet", "--disable-pip-version-check", ...packages]);
  return folder;
}

/** Gives the folder that holds `node_modules`. */
export function npm(name, packages) {
  mkdirSync(cache(name), { recursive: true });
  execFileSync("npm", [
    "install",
    "--prefix",
    cache(name),
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    "--prefer-offline",
    ...packages,
  ]);
  return cache(name);
}

export const pythonWithSdks = () =>
  join(
    pip("sdks", [
      "anthropic==2.25.0",
      "openai==3.76.1",
      "google-genai==3.12.0",
      "pydantic==2.14.4",
      "boto3==1.45.8",
    ]),
    "python",
  );

export const timeServer = () =>
  `${join(pip("mcp-python", ["mcp-server-time==2026.10.19"]), "mcp-server-time")} --local-timezone UTC`;

let agentsPython: string | undefined;

/** A program of `agents` that runs through each SDK or framework that it is given the name of. */
export function pythonAgent(script = "sdks.py") {
  const sdks = ["anthropic==2.25.0", "openai==3.76.1", "google-genai==3.12.0", "boto3==1.45.8"];
  const langchain = [
    "langchain==1.7.1",
    "langgraph==1.3.6",
    "langchain-openai==1.8.11",
    "langchain-anthropic==1.9.3",
  ];
  const packages = [...sdks, ...langchain, "openai-agents==0.28.0", "pydantic-ai-slim==2.82.0"];
  agentsPython ??= join(pip("agents", packages), "python");
  return { command: [agentsPython, join(import.meta.dirname, "agents", script)], env: {} };
}

export function vercelAgent() {
  const PACKAGES = npm("vercel", ["ai@6.0.347", "@ai-sdk/openai@3.0.141", "@ai-sdk/anthropic@3.0.146"]);
  return { command: [process.execPath, join(import.meta.dirname, "agents/vercel.mjs")], env: { PACKAGES } };
}

export function pythonFrameworks() {
  const frameworks = ["fastmcp==4.2.11", "mcp==2.4.1", "openai-agents==0.28.0", "langchain-core==1.9.6"];
  pip("frameworks", [...frameworks, "pydantic-ai-slim==2.82.0", "anthropic==2.25.0"]);
}

/** With three of the MCP project's servers. */
export function scriptFrameworks() {
  const servers = ["filesystem", "memory", "everything"].map(
    (name) => `@modelcontextprotocol/server-${name}@2026.8.31`,
  );
  const sdks = ["@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/server@2.6.0"];
  npm("frameworks-node", ["ai@6.0.347", "zod@4.6.7", "tsx@4.23.16", ...sdks, ...servers]);
}
