// A check that was made from an agent's request sends that request, and not the project's.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { root, scratch } from "../support/files";
import { provider } from "../support/provider";
import { reply } from "../support/replies";

async function checked(dialect, ...more) {
  const folder = scratch();
  cpSync(join(root, "tests/fixtures/format-3/agent-checks"), folder, { recursive: true });
  const server = await provider(reply(dialect, { calls: [["c1", "get_tide", { port: "Hull" }]] }));
  const { code, out } = await toolroom(["check", folder, "--base-url", server.url, ...more]);
  expect(code).toBe(0);
  return { out, url: server.requests[0].url, body: JSON.parse(server.requests[0].body) };
}

test("it has the agent's model, dialect, prompt, settings and tools, with the project's edits to those", async () => {
  const { out, url, body } = await checked("openai-chat");
  expect([url, body.model, body.temperature, body.response_format]).toEqual([
    "/v1/chat/completions",
    "gpt-5-mini",
    0.5,
    undefined,
  ]);
  expect(body.messages.map(({ content }) => content)).toEqual(["You are the pilot.", "Tide at Hull?"]);
  const tools = body.tools.map(({ function: one }) => [
    one.description,
    ...Object.keys(one.parameters.properties),
  ]);
  expect(tools).toEqual([
    ["The weather at a latitude.", "lat"],
    ["The next high tide, as reworded.", "port"],
    ["Books a berth, as reworded.", "port", "nights"],
  ]);
  expect(out).toContain("gpt-5-mini: 1 of 1 passed");
});

test("a model that is named takes the place of its own", async () => {
  const { out, url, body } = await checked("anthropic", "--model", "claude-opus-5");
  expect([url, body.model, body.tools.length]).toEqual(["/v1/messages", "claude-opus-5", 3]);
  expect(out).toContain("claude-opus-5: 1 of 1 passed");
});
