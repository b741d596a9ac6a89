// Toolroom's reader for JavaScript and TypeScript. It imports one file, and prints the tools that the file defines as JSON.

import { createRequire } from "node:module";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

/**
 * What is used of an MCP server and its transport, in every version of the SDK.
 * @typedef {{ id?: number, result?: { tools?: unknown[] }, error?: { code: number, message: string } }} Reply
 * @typedef {object} Transport
 * @property {() => Promise<void>} start
 * @property {() => Promise<void>} close
 * @property {(reply: Reply) => Promise<void>} [send]
 * @property {(request: object) => void} [onmessage]
 * @typedef {object} Server
 * @property {(transport: Transport) => Promise<void>} connect
 * @property {(...all: unknown[]) => unknown} setRequestHandler
 * @property {boolean} [isWatched]
 */

/**
 * A tool, with the value that it was read from and how deep among the exports that stands.
 * @typedef {{ value: object, depth: number, tool: object }} Found
 */

const SERVER_MODULES = ["@modelcontextprotocol/sdk/server/index.js", "@modelcontextprotocol/server"];
const file = resolve(process.argv[2] ?? "");

/** @type {((name: string) => Promise<{ Server?: { prototype: Server } }>)[]} */
const LOADERS = [(name) => import(name), async (name) => createRequire(file)(name)];

/** An MCP server is seldom exported, so each is noticed when it gets its handlers. None may start listening. */
async function watchServers() {
  /** @type {Map<Server, Server["connect"]>} */
  const servers = new Map();
  for (const name of SERVER_MODULES) {
    for (const load of LOADERS) {
      const prototype = (await load(name).catch(() => null))?.Server?.prototype;
      if (!prototype || prototype.isWatched) continue;
      const { connect, setRequestHandler } = prototype;
      Object.assign(prototype, {
        isWatched: true,
        async connect() {},
        /** @type {(this: Server, ...all: unknown[]) => unknown} */
        setRequestHandler(...all) {
          servers.set(this, connect);
          return setRequestHandler.apply(this, all);
        },
      });
    }
  }
  return servers;
}

/**
 * @param {Server} server
 * @param {Server["connect"]} connect
 */
async function listedBy(server, connect) {
  /** @type {Transport} */
  const transport = { async start() {}, async close() {} };
  /** @type {Promise<Reply>} */
  const answered = new Promise((answer) => {
    transport.send = async (reply) => {
      if (reply.id === 1) answer(reply);
    };
  });
  await connect.call(server, transport);
  if (!transport.onmessage) throw new Error("The MCP server does not listen for requests");
  transport.onmessage({ jsonrpc: "2.0", id: 1, method: "tools/list", params: {} });
  const { result, error } = await answered;
  const HAS_NO_TOOLS = -32601;
  if (error && error.code !== HAS_NO_TOOLS) throw new Error(error.message);
  return result?.tools ?? [];
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isPlain(value) {
  if (typeof value !== "object" || value === null) return false;
  return value.constructor === Object || Reflect.get(value, Symbol.toStringTag) === "Module";
}

/** @param {unknown} value */
const isJsonSchema = (value) => isPlain(value) && !("~standard" in value) && !("jsonSchema" in value);

/**
 * @param {unknown} value
 * @param {string | undefined} key What the value stands under, which is a tool's name in Vercel AI.
 * @param {number} depth
 * @returns {AsyncGenerator<Found>}
 */
async function* toolsIn(value, key, depth) {
  if (Array.isArray(value) && depth < 4) for (const item of value) yield* toolsIn(item, undefined, depth + 1);
  if (!isPlain(value)) return;
  const schema = value.inputSchema ?? value.input_schema ?? value.parameters;
  if (value.type === "function" && value.function) yield { value, depth, tool: value };
  else if (typeof value.name === "string" && isJsonSchema(schema)) {
    const { type, name, description, parameters, strict } = value;
    // A tool of OpenAI Agents also holds its handler and its settings.
    yield { value, depth, tool: value.invoke ? { type, name, description, parameters, strict } : value };
  } else if (key && value.inputSchema && !isJsonSchema(schema)) {
    // @ts-expect-error: the package is the user's own, and is there if the file has such a tool
    const { asSchema } = await import("ai");
    const tool = {
      name: key,
      description: value.description,
      parameters: await asSchema(schema).jsonSchema,
      strict: value.strict,
    };
    yield { value, depth, tool: { type: "function", function: tool } };
  } else if (depth < 4)
    for (const [key, inner] of Object.entries(value)) yield* toolsIn(inner, key, depth + 1);
}

// Whatever the file prints goes to standard error, and standard output gets only the tools.
const print = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
process.argv = [process.execPath, import.meta.url];

const servers = await watchServers();
const exported = await import(pathToFileURL(file).href);
// A file often makes its server in a function that it starts without waiting for it.
await sleep(50);

// A tool that is exported and also stands in an object of tools is named by its key there.
/** @type {Map<object, Found>} */
const found = new Map();
for await (const one of toolsIn(exported, undefined, 0))
  if (one.depth > (found.get(one.value)?.depth ?? 0)) found.set(one.value, one);
/** @type {unknown[]} */
const tools = [...found.values()].map(({ tool }) => tool);
for (const [server, connect] of servers) tools.push(...(await listedBy(server, connect)));
print(JSON.stringify(tools), () => process.exit(0));
