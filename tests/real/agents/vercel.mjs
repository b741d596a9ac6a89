// Asks about each of `PORTS` through Vercel AI, with each provider named on the command line, and prints the answers.

import { createRequire } from "node:module";

const require = createRequire(`${process.env.PACKAGES}/`);
const { generateText, jsonSchema, stepCountIs, streamText, tool } = require("ai");
const { openai } = require("@ai-sdk/openai");
const { anthropic } = require("@ai-sdk/anthropic");

const models = {
  responses: openai("gpt-5"),
  chat: openai.chat("gpt-5"),
  anthropic: anthropic("claude-opus-5"),
};
const getTide = tool({
  description: "The next high tide at a port.",
  inputSchema: jsonSchema({ type: "object", properties: { port: { type: "string" } }, required: ["port"] }),
  execute: ({ port }) => `At six in ${port}.`,
});

for (const argument of process.argv.slice(2)) {
  const [[name, stream], messages] = [argument.split("-"), []];
  for (const port of (process.env.PORTS ?? "Hull").split(" ")) {
    messages.push({ role: "user", content: `When is high tide at ${port}?` });
    const request = { model: models[name], tools: { get_tide: getTide }, messages, stopWhen: stepCountIs(3) };
    const result = await (stream ? streamText : generateText)(request);
    process.stdout.write(`${await result.text}\n`);
    messages.push(...(await result.response).messages);
  }
}
