// Toolroom's reader for JavaScript and TypeScript. It imports the files that it is given, and prints two lines of JSON:
// notes, and tools.

import Module, { createRequire } from "node:module";
import { basename, resolve } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

/**
 * What is used of an MCP server and its transport, in every version of the SDK.
 * @typedef {{ tools?: unknown[], nextCursor?: string }} Page
 * @typedef {{ id?: number, result?: Page, error?: { code: number, message: string } }} Reply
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
 * @typedef {{ value: object, depth: number, tool: unknown }} Found
 */

const SERVER_MODULES = ["@modelcontextprotocol/sdk/server/index.js", "@modelcontextprotocol/server"];
const DEEPEST = 4;
/** How long a server that the file has begun to make is waited for, in milliseconds. */
const SERVER_TIME = 5000;
const files = process.argv.slice(2).map((file) => resolve(file));
const require = createRequire(files[0] ?? "");
/** @type {Set<string>} */
const notes = new Set();

/** @param {unknown} error */
const causeOf = (error) => String(error instanceof Error ? error.message : error).split("\n")[0];

/**
 * These hooks run on a thread of their own, from their text. Next.js answers `server-only` itself, with nothing.
 * Without `tsx`, the project's own compiler reads TypeScript, whose imports name the files that a build would make.
 */
const HOOKS = `
  import { readFileSync } from "node:fs";
  import { createRequire } from "node:module";
  import { fileURLToPath } from "node:url";
  let compiler;
  export const initialize = (path) => { compiler = path && createRequire(path)(path); };
  export async function resolve(name, context, next) {
    if (name === "server-only") return { url: "data:text/javascript,", shortCircuit: true };
    try { return await next(name, context); } catch (error) {
      const stem = name.replace(/\\.js$/, "");
      for (const ending of compiler && name.startsWith(".") ? [".ts", ".tsx", "/index.ts"] : [])
        try { return await next(stem + ending, context); } catch {}
      throw error;
    }
  }
  export function load(url, context, next) {
    if (!compiler || !/^file:.*\\.(ts|mts|tsx)$/.test(url)) return next(url, context);
    const compilerOptions = { module: "esnext", target: "es2022", jsx: "react-jsx" };
    const options = { fileName: fileURLToPath(url), compilerOptions };
    const source = compiler.transpileModule(readFileSync(new URL(url), "utf8"), options).outputText;
    return { format: "module", source, shortCircuit: true };
  }`;

function hookImports() {
  const needsCompiler = !process.execArgv.includes("tsx") && files.some((file) => /\.m?tsx?$/.test(file));
  const compiler = () => {
    try {
      return require("typescript").transpileModule && require.resolve("typescript");
    } catch {}
  };
  Module.register?.(`data:text/javascript,${encodeURIComponent(HOOKS)}`, {
    data: needsCompiler && compiler(),
  });
  // Under `tsx`, a newer Node loads the installed package without asking those hooks or `require`.
  try {
    const path = require.resolve("server-only");
    require.cache[path] = Object.assign(new Module(path), { loaded: true });
  } catch {}
  const { require: original } = Module.prototype;
  Object.assign(Module.prototype, {
    /** @type {(this: Module, name: string) => unknown} */
    require(name) {
      return name === "server-only" ? {} : original.call(this, name);
    },
  });
}

/** An MCP server is seldom exported, so each is noticed when it gets its handlers. None may start listening. */
async function watchServers() {
  /** @type {Map<Server, Server["connect"]>} */
  const servers = new Map();
  const state = { servers, isConnected: false };
  /** @type {((name: string) => Promise<{ Server?: { prototype: Server } }>)[]} */
  const loaders = [(name) => import(name), async (name) => require(name)];
  for (const name of SERVER_MODULES) {
    for (const load of loaders) {
      const prototype = (await load(name).catch(() => null))?.Server?.prototype;
      if (!prototype || prototype.isWatched) continue;
      const { connect, setRequestHandler } = prototype;
      Object.assign(prototype, {
        isWatched: true,
        async connect() {
          state.isConnected = true;
        },
        /** @type {(this: Server, ...all: unknown[]) => unknown} */
        setRequestHandler(...all) {
          servers.set(this, connect);
          return setRequestHandler.apply(this, all);
        },
      });
    }
  }
  return state;
}

/** `serveStdio` makes its server only when a client greets it, so standard input holds a greeting. */
function greet() {
  const input = new PassThrough();
  const params = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "toolroom", version: "1" },
  };
  const greeting = `${JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params })}\n`;
  // Only a transport listens to both. An agent that reads its questions here must get none.
  input.on(
    "newListener",
    (event) => event === "close" && input.listenerCount("data") > 0 && input.write(greeting),
  );
  Object.defineProperty(process, "stdin", { value: input });
  return input;
}

/**
 * @param {Server} server
 * @param {Server["connect"]} connect
 */
async function listedBy(server, connect) {
  /** @type {Transport} */
  const transport = { async start() {}, async close() {} };
  await connect.call(server, transport);
  const tools = [];
  /** @type {string | undefined} */
  let cursor;
  for (let id = 1; id === 1 || cursor; id++) {
    /** @type {Reply} */
    const { result, error } = await new Promise((answer) => {
      transport.send = async (reply) => {
        if (reply.id === id) answer(reply);
      };
      if (!transport.onmessage) throw new Error("The MCP server does not listen for requests");
      transport.onmessage({ jsonrpc: "2.0", id, method: "tools/list", params: cursor ? { cursor } : {} });
    });
    const HAS_NO_TOOLS = -32601;
    if (error && error.code !== HAS_NO_TOOLS) throw new Error(error.message);
    tools.push(...(result?.tools ?? []));
    cursor = result?.nextCursor;
  }
  return tools;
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

/** For each of Vercel's providers, the function that makes it, and a model that has all of its tools. */
const PROVIDERS = new Map([
  ["anthropic", ["createAnthropic", "claude-sonnet-4-5"]],
  ["openai", ["createOpenAI", "gpt-5"]],
  ["google", ["createGoogleGenerativeAI", "gemini-2.5-pro"]],
]);

/**
 * A provider's own tool, as that provider's package would send it. The request gets no further than the `fetch` here.
 * @param {Record<string, unknown>} tool
 * @param {string} name
 * @returns {Promise<unknown[]>}
 */
async function declared({ type, id, args }, name) {
  const provider = String(id).split(".")[0] ?? "";
  const [create = "", model] = PROVIDERS.get(provider) ?? [];
  /** @type {unknown[]} */
  let tools = [];
  /** @type {(address: unknown, request: { body: string }) => never} */
  const fetch = (_, { body }) => {
    tools = [JSON.parse(body).tools ?? []].flat();
    throw new Error("It is not to be sent");
  };
  const prompt = [{ role: "user", content: [{ type: "text", text: "." }] }];
  await import(`@ai-sdk/${provider}`)
    .then((all) =>
      all[create]({ apiKey: "none", fetch })(model).doGenerate({ prompt, tools: [{ type, id, name, args }] }),
    )
    .catch(() => {});
  if (tools.length === 0) notes.add(`\`${name}\` is left out: it is the provider's own tool \`${id}\`.`);
  return tools;
}

/** The start of a function that does nothing but give a tool, or give an object of tools. */
const FACTORY =
  /(=>|\breturn\b)\s*(\(?\s*\{\s*[\w"]+\s*:\s*)?(\(0,\s*)?([\w$]+\.)?(tool|dynamicTool)\)?\(\s*\{/;

/**
 * What stands for a factory's arguments. It can be taken apart and passed on, and fails if it is used for a text.
 * @returns {object}
 */
function standIn() {
  const refuse = () => {
    throw new Error("its definition depends on its arguments");
  };
  const get = (/** @type {unknown} */ _, /** @type {string | symbol} */ key) =>
    typeof key === "symbol" || key === "toJSON" ? refuse() : standIn();
  return new Proxy(() => {}, { get, apply: refuse });
}

/**
 * @param {Function} factory
 * @param {string} name
 * @param {number} depth
 * @returns {Promise<Found[]>}
 */
async function madeBy(factory, name, depth) {
  const found = [];
  try {
    for await (const one of toolsIn(factory(...Array.from({ length: factory.length }, standIn)), name, depth))
      found.push({ ...one, tool: JSON.parse(JSON.stringify(one.tool)) });
  } catch (error) {
    notes.add(`\`${name}\` makes a tool, which is left out: ${causeOf(error)}. Record the agent to get it.`);
    return [];
  }
  if (found.length > 0 && factory.length > 0)
    notes.add(`\`${name}\` makes a tool, and was called with stand-ins.`);
  return found;
}

/**
 * @param {unknown} value
 * @param {string | undefined} key What the value stands under, which is a tool's name in Vercel AI.
 * @param {number} depth
 * @returns {AsyncGenerator<Found>}
 */
async function* toolsIn(value, key, depth) {
  if (typeof value === "function" && key && !/^(async|class)\b/.test(`${value}`) && FACTORY.test(`${value}`))
    yield* await madeBy(value, key, depth);
  if (Array.isArray(value) && depth < DEEPEST)
    for (const item of value) yield* toolsIn(item, undefined, depth + 1);
  if (!isPlain(value)) return;
  const schema = value.inputSchema ?? value.input_schema ?? value.parameters;
  if ((value.type === "function" && value.function) || isPlain(value.toolSpec))
    yield { value, depth, tool: value };
  else if (key && (value.type === "provider" || value.type === "provider-defined"))
    for (const tool of await declared(value, key)) yield { value, depth, tool };
  else if (typeof value.name === "string" && isJsonSchema(schema)) {
    const { type, name, description, parameters, strict } = value;
    // A tool of OpenAI Agents also holds its handler and its settings.
    yield { value, depth, tool: value.invoke ? { type, name, description, parameters, strict } : value };
  } else if (key && value.inputSchema && !isJsonSchema(schema)) {
    // @ts-expect-error: the package is the user's own, and is there if the file has such a tool
    const { asSchema } = await import("ai");
    const { description, strict } = value;
    const tool = { name: key, description, parameters: await asSchema(schema).jsonSchema, strict };
    yield { value, depth, tool: { type: "function", function: tool } };
  } else if (depth < DEEPEST)
    for (const [key, inner] of Object.entries(value)) yield* toolsIn(inner, key, depth + 1);
}

/** The exports of each file. Of several files, one that fails gets a note, unless all do. */
async function loadAll() {
  const modules = [];
  for (const file of files) {
    try {
      const { default: main, "module.exports": _, ...named } = await import(pathToFileURL(file).href);
      // A CommonJS file has its exports here too. Any other default export goes by its file's name.
      const own = main?.__esModule ? { ...main } : { ...named, default: main };
      const { default: last, ...rest } = own;
      modules.push({ [basename(file).replace(/\.\w+$/, "")]: last, ...rest });
    } catch (error) {
      if (modules.length === 0 && file === files.at(-1)) throw error;
      notes.add(`${basename(file)} could not be loaded, so any tools in it are left out: ${causeOf(error)}`);
    }
  }
  return modules;
}

// Whatever the files print goes to standard error, and standard output gets only the tools.
const print = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
process.argv = [process.execPath, import.meta.url];

hookImports();
const [watched, input] = [await watchServers(), greet()];
const modules = await loadAll();

// A tool that is exported and also stands in an object of tools is named by its key there.
/** @type {Map<object, Found>} */
const found = new Map();
for (const exported of modules)
  for await (const one of toolsIn(exported, undefined, 0))
    if (one.depth > (found.get(one.value)?.depth ?? 0)) found.set(one.value, one);

// A file often makes its server in a function that it starts without waiting for it.
const isBusy = () =>
  input.listenerCount("data") > 0 || process.getActiveResourcesInfo().some((one) => one !== "PipeWrap");
const deadline = Date.now() + SERVER_TIME;
do await sleep(50);
while (found.size === 0 && !watched.isConnected && isBusy() && Date.now() < deadline);

const tools = [...found.values()].map(({ tool }) => tool);
for (const [server, connect] of watched.servers) tools.push(...(await listedBy(server, connect)));
const distinct = new Set(tools.map((tool) => JSON.stringify(tool)));
print(`${JSON.stringify([...notes])}\n[${[...distinct].join(",")}]`, () => process.exit(0));
