// Tools in code, and a way to reword all of them and check what comes back.

import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "./files";

/** It needs no package. The port's description is an f-string, which cannot be written back. */
export const pythonTools = () => `WHAT = "port"

TOOLS = [
    {
        "name": "get_tide",
        "description": "Tide.",  # The model reads this.
        "input_schema": {
            "type": "object",
            "properties": {"port": {"type": "string", "description": f"A {WHAT}."}},
        },
    }
]
`;

const AWKWARD = `It's "so" \\n \\ """ ''' \${x} {y} \`z\` #1: 潮汐 😀`;

/** Each place that has a description, by its tool and its pointer. */
function described(tools) {
  const found = new Map();
  const visit = (value, tool, pointer) => {
    if (typeof value?.description === "string") found.set(`${tool} ${pointer}`, value);
    if (typeof value !== "object" || value === null) return;
    for (const [key, inner] of Object.entries(value))
      if (!["default", "example", "examples"].includes(key) || pointer.endsWith("/properties"))
        visit(inner, tool, `${pointer}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`);
  };
  for (const tool of tools) {
    if (tool.description) found.set(`${tool.name} null`, tool);
    visit(tool.schema, tool.name, "");
  }
  return found;
}

/** Gives every description a different awkward text. Every other tool gets a line that starts with `Args:`. */
export function rewordAll({ tools }) {
  [...described(tools).values()].forEach((holder, index) => {
    holder.description = `${index} ${AWKWARD}${tools.indexOf(holder) % 2 === 0 ? "\nArgs: none" : ""}`;
  });
}

/** The places of `readAgain` that lack the edited text where that was `written`, or the earlier text elsewhere. */
export function mismatches(before, edited, written, readAgain) {
  const [old, wanted, now] = [before, edited, readAgain].map(described);
  const places = new Set(written.map(({ tool, pointer }) => `${tool} ${pointer}`));
  const expected = (place) => (places.has(place) ? wanted : old).get(place)?.description;
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((place) => now.get(place)?.description !== expected(place))
    .map((place) => [place, now.get(place)?.description]);
}

/** A new folder with these files, by their paths in it. */
export function repository(files) {
  const folder = scratch();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

/** A package whose MCP server runs from `build`, which `build()` copies from `src`. It needs no other package. */
export function builtServer(start = "") {
  const folder = repository({
    "package.json": {
      name: "tides-mcp",
      type: "module",
      bin: { "tides-mcp": "build/index.js" },
      scripts: { build: "cp -r src/. build" },
      dependencies: { "@modelcontextprotocol/sdk": "1" },
    },
    ".gitignore": "build/\n",
    "src/tools.js": `export const tools = [
  { name: "get_tide", description: "The next high tide at a port.", inputSchema: { type: "object" } },
  { name: "get_wind", description: "The wind at a port, in knots.", inputSchema: { type: "object" } },
];
`,
    "src/index.js": `import { createInterface } from "node:readline";
import { tools } from "./tools.js";
${start}
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const about = { ...params, capabilities: { tools: {} }, serverInfo: { name: "Tides", version: "1" } };
  const result = { initialize: about, "tools/list": { tools } }[method];
  const outcome = result ? { result } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
`,
  });
  const build = () => cpSync(join(folder, "src"), join(folder, "build"), { recursive: true });
  return { folder, build };
}

/** Each parameter of the tools, at any depth. */
export function parameters(tools) {
  const within = (schema) =>
    typeof schema === "object" && schema !== null
      ? [...Object.values(schema.properties ?? {}), ...Object.values(schema).flatMap(within)]
      : [];
  return [...new Set(tools.flatMap(({ schema }) => within(schema)))];
}

/** Describes each parameter that has no description. */
export function describeAll({ tools }) {
  parameters(tools).forEach((schema, index) => {
    schema.description ??= `New ${index}, with "quotes".`;
  });
}
