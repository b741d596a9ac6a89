// Real MCP clients against `toolroom serve` and a loopback model. What each sends to its model must be what
// `export --to CLIENT` prints. They run in a network of their own, where they can reach nothing else.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { binary, file, scratch } from "../support/files";
import { npm } from "./installed";

const MODEL = "http://127.0.0.1:8080";
const ISOLATED = ["--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];

const text = (more = {}) => ({ type: "string", ...more });
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const choice = (count) => text({ enum: Array.from({ length: count }, (_, n) => `${"value".repeat(4)}${n}`) });
const deep = (levels) => (levels === 0 ? text() : object({ next: deep(levels - 1), pad: choice(45) }));
const either = [object({ a: text() }, { required: ["a"] }), object({ b: text() }, { required: ["b"] })];

const SCHEMAS = {
  keywords: object(
    {
      day: text({
        description: "A day.",
        pattern: "^2",
        format: "date",
        default: "2026-01-01",
        title: "Day",
      }),
      count: { type: "integer", minimum: 1 },
      list: { type: "array", minItems: 1, maxItems: 3 },
      fixed: { const: "x" },
      optional: { type: ["string", "null"] },
      untyped: { description: "Anything." },
      nested: object({ anything: true }),
      bounded: { minimum: 1 },
      map: { type: "object", additionalProperties: text({ maxLength: 2 }) },
      same: { $ref: "#/$defs/Used", description: "The same." },
    },
    {
      required: ["day"],
      additionalProperties: false,
      $defs: { Used: text({ maxLength: 3 }), Unused: text() },
    },
  ),
  "garden.water-now": { type: "object" },
  [`long_${"n".repeat(70)}`]: object({}),
  [`huge_${"n".repeat(120)}`]: object({}),
  wordy: object({ a: text({ description: "word ".repeat(1000) }) }),
  large_definition: object({ a: { $ref: "#/$defs/A" } }, { $defs: { A: choice(300) } }),
  large_union: object({ a: { anyOf: [choice(300), { type: "null" }] }, b: text() }),
  deep: deep(6),
  any_of: object({ a: text(), b: text() }, { anyOf: [{ required: ["a"] }, { required: ["b"] }] }),
  one_of: { type: "object", oneOf: either },
  all_of: { type: "object", allOf: either },
  annotated_union: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    ...object({ c: text() }, { title: "T", description: "D", required: ["c"], additionalProperties: false }),
    anyOf: [{ $ref: "#/$defs/A" }, object({ b: text(), d: text() })],
    $defs: { A: either[0] },
  },
  shapes: object(
    {
      lines: text({ description: "One.\n\n  Two.  " }),
      "1st": { type: ["array", "object", "null"] },
      rows: {
        type: "array",
        items: object({ a: text({ description: "A." }) }, { additionalProperties: text() }),
      },
      both: { allOf: [{ anyOf: [text(), { type: "null" }] }, text()] },
      tree: { $ref: "#/$defs/Tree" },
      narrowed: { $ref: "#/properties/lines", ...text({ enum: ["a"] }) },
    },
    { $defs: { Tree: object({ children: { type: "array", items: { $ref: "#/$defs/Tree" } } }) } },
  ),
  odd_parameter: object({ "ids[]": text() }),
  invalid: object({ a: { type: "strng" } }),
};
const TOOLS = [
  ...Object.entries(SCHEMAS).map(([name, inputSchema]) => ({ name, description: "Use it.", inputSchema })),
  { name: "long_description", description: "😀é".repeat(3000), inputSchema: object({}) },
  {
    name: "with_output",
    description: "Use it.",
    inputSchema: object({}),
    outputSchema: object({
      n: { const: 3, description: "N." },
      pair: { type: "array", prefixItems: [text()] },
      any: {},
    }),
  },
];

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

const LIST_TOOLS = `// @exec: {"max_output_tokens": 400000}
text(JSON.stringify(ALL_TOOLS.filter(({ name }) => name.includes("harbour"))))`;

const withoutHashes = (text) => text.replaceAll(/_[0-9a-f]{12}\b/g, `_${"x".repeat(12)}`);

function startCodex(model, modules, home, { command, args }) {
  const settings = `${model}\nmodel_provider = "own"\ntool_output_token_limit = 400000\n[analytics]\nenabled = false`;
  const provider = `[model_providers.own]\nname = "own"\nbase_url = "${MODEL}/v1"`;
  const server = `required = true\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`;
  write(join(home, ".codex/config.toml"), `${settings}\n${provider}\n[mcp_servers.harbour]\n${server}\n`);
  return { env: {}, command: [join(modules, ".bin/codex"), "exec", "--skip-git-repo-check", "Hi"] };
}

/** For each client: how to start it with one server, and the tools in its request. */
const CLIENTS = {
  "claude-code": {
    start: (modules, _home, harbour) => ({
      env: {
        ANTHROPIC_BASE_URL: MODEL,
        ANTHROPIC_API_KEY: "test",
        ENABLE_TOOL_SEARCH: "false",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      },
      command: [
        join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
        ...["-p", "Hi", "--strict-mcp-config", "--mcp-config", JSON.stringify({ mcpServers: { harbour } })],
      ],
    }),
    tools: (body) => body.tools.map((tool) => [tool.name, tool.description, tool.input_schema]),
  },
  // Its default model has no MCP tool in the request, and finds each by running code.
  codex: {
    start: (modules, home, server) => ({
      ...startCodex("", modules, home, server),
      env: { MODEL_RUNS: LIST_TOOLS },
    }),
    tools: (body) =>
      JSON.parse(withoutHashes(body.input.at(-1).output.at(-1).text)).map(({ name, description }) => [
        name,
        description,
      ]),
    exported: (tool) => [tool.name, tool.declaration],
  },
  "codex with a model that takes functions": {
    start: (modules, home, server) => startCodex('model = "test"', modules, home, server),
    tools: (body) =>
      body.tools.flatMap(({ name: space, tools = [] }) =>
        tools.map(({ name, description, parameters }) => [
          withoutHashes(`${space}__${name}`),
          description,
          parameters,
        ]),
      ),
  },
  "gemini-cli": {
    start: (modules, home, harbour) => {
      const security = { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } };
      write(join(home, ".gemini/settings.json"), JSON.stringify({ mcpServers: { harbour }, security }));
      return {
        env: { GOOGLE_GEMINI_BASE_URL: MODEL, GEMINI_API_KEY: "test" },
        command: [join(modules, ".bin/gemini"), "-m", "gemini-2.5-flash", "--yolo", "-p", "Hi"],
      };
    },
    tools: (body) =>
      body.tools[0].functionDeclarations.map((tool) => [
        tool.name,
        tool.description,
        tool.parametersJsonSchema,
      ]),
  },
};

let modules = "";

beforeAll(() => {
  const packages = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.4",
    "@google/gemini-cli@0.72.0",
  ];
  modules = join(npm("clients", packages), "node_modules");
}, 600_000);

test.for(Object.keys(CLIENTS))("%s sends its model what export prints", async (client, { skip }) => {
  skip(spawnSync("unshare", [...ISOLATED, "true"]).status !== 0, "it needs Linux's user namespaces");
  const [home, folder] = [scratch(), scratch()];
  await toolroom(["import", file({ tools: TOOLS }), "-o", folder]);
  const server = { command: binary("toolroom"), args: ["serve", folder] };
  const { env, command } = CLIENTS[client].start(modules, home, server);
  const catcher = [process.execPath, join(import.meta.dirname, "first-request.mjs"), MODEL, ...command];
  const body = execFileSync(
    "unshare",
    [...ISOLATED, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...catcher],
    {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, ...env },
      timeout: 120_000,
      killSignal: "SIGKILL",
    },
  );
  const byName = (tools) => Object.fromEntries(tools.map(([name, ...rest]) => [name, rest]));
  const sent = CLIENTS[client].tools(JSON.parse(String(body))).filter(([name]) => name.includes("harbour"));
  const { tools } = (
    await toolroom(["export", folder, "--to", client.split(" ")[0], "--server", "harbour"])
  ).json();
  expect(sent.length).toBeGreaterThan(10);
  const { exported = (tool) => [tool.name, tool.description, tool.inputSchema] } = CLIENTS[client];
  expect(byName(tools.map(exported))).toEqual(byName(sent));
});
