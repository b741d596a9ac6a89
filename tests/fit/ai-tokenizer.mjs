// Reads `[model, Chat Completions request]` pairs, and prints ai-tokenizer's count of each.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = join(process.env.PEERS, "node_modules/ai-tokenizer");
const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const load = (name) => import(pathToFileURL(join(folder, exports[name].import.default)));
const [{ default: Tokenizer, models }, { count }] = await Promise.all([load("."), load("./sdk")]);

/** It reads the inside of Zod schemas, so a JSON Schema is dressed as one. */
function asZod({ description, enum: values, properties, items } = {}) {
  if (values) return { description, _def: { type: "enum", values } };
  if (items) return { description, _def: { type: "array", element: asZod(items) } };
  const shape = Object.entries(properties ?? {}).map(([name, schema]) => [name, asZod(schema)]);
  return {
    description,
    _def: properties ? { type: "object", shape: Object.fromEntries(shape) } : { type: "string" },
  };
}

function asMessage({ role, content, tool_calls = [], tool_call_id }) {
  if (role === "tool")
    return { role, content: [{ type: "tool-result", toolCallId: tool_call_id, output: content }] };
  const calls = tool_calls.map((call) => ({
    type: "tool-call",
    toolName: call.function.name,
    input: JSON.parse(call.function.arguments || "{}"),
  }));
  return { role, content: [...(content ? [{ type: "text", text: content }] : []), ...calls] };
}

/** The model of that name, or else the nearest that it knows. */
function nearest(id) {
  const own = Object.keys(models).find((name) => name.endsWith(`/${id.replace(/(\d)-(\d)$/, "$1.$2")}`));
  const others = [
    ["claude", "anthropic/claude-sonnet-4.5"],
    ["gemini-3", "google/gemini-3-pro-preview"],
    ["gemini", "google/gemini-2.5-flash"],
    ["gpt-4", "openai/gpt-4o"],
    ["", "openai/gpt-5"],
  ];
  return models[own ?? others.find(([start]) => id.startsWith(start))[1]];
}

const tokenizers = {};
const totals = [];
for (const [id, { messages, tools = [] }] of JSON.parse(readFileSync(0, "utf8"))) {
  const model = nearest(id);
  tokenizers[model.encoding] ??= new Tokenizer(await load(`./encoding/${model.encoding}`));
  try {
    const declared = tools.map(({ function: tool }) => [
      tool.name,
      { description: tool.description, inputSchema: asZod(tool.parameters) },
    ]);
    totals.push(
      count({
        tokenizer: tokenizers[model.encoding],
        model,
        messages: messages.map(asMessage),
        tools: Object.fromEntries(declared),
      }).total,
    );
  } catch {
    totals.push(null);
  }
}
console.log(JSON.stringify(totals));
