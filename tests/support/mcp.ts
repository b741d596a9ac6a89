import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { binary, file, scratch, tide } from "./files";

export const mcpTide = { name: tide.name, description: tide.description, inputSchema: tide.input_schema };

export const isAlive = (pid) =>
  /^[RSD]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout);

/** A server of ours. See `mcp-server.mjs` for what `behaviour` may hold. */
export function mcpServer(behaviour) {
  const path = file(behaviour);
  const log = () => (existsSync(`${path}.log`) ? readFileSync(`${path}.log`, "utf8") : "");
  const started = () => [...log().matchAll(/^started (\d+)/gm)].map(([, pid]) => pid);
  const words = [process.execPath, join(import.meta.dirname, "mcp-server.mjs"), path];
  return {
    words,
    command: words.map((word) => `'${word}'`).join(" "),
    log,
    started,
    alive: () => started().filter(isAlive),
    change: (behaviour) => writeFileSync(path, JSON.stringify(behaviour)),
  };
}

/** Starts `toolroom serve` as an agent would. Gives a function that makes a request. */
export async function agent(args, { command = binary("toolroom"), env = { TOOLROOM_HOME: scratch() } } = {}) {
  const child = spawn(command, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => child.kill("SIGKILL"));
  const [waiting, notifications] = [[], []];
  createInterface(child.stdout).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.method) notifications.push(message.method);
    else waiting[message.id](message);
  });
  const write = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method, params) =>
    new Promise((done) => write({ id: waiting.push(done) - 1, method, params }));
  await request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  write({ method: "notifications/initialized" });
  return Object.assign(request, { child, notifications });
}
