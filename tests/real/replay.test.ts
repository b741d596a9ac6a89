// Runs of several turns on real frameworks with their default settings: recorded, and then answered offline.

import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { scratch } from "../support/files";
import { deadEnd } from "../support/provider";
import { harbour } from "./agents/harbour";
import { pythonAgent, vercelAgent } from "./installed";

const python = () => pythonAgent("frameworks.py");
const vercel = () => {
  const { command, env } = vercelAgent();
  return { command, env: { ...env, PORTS: "Hull Leith" } };
};

// Each with what its requests must hold, so that a change of a framework's defaults cannot make a test easier unseen.
test.for([
  ["OpenAI's Chat Completions", python, ["openai_chat"], 6, '"tool_call_id"'],
  ["OpenAI's Responses", python, ["openai_responses"], 6, '"previous_response_id":"resp_'],
  ["Anthropic's tool_runner", python, ["tool_runner"], 12, '"previous_message_id"'],
  ["google-genai's automatic calling", python, ["genai"], 6, '"thoughtSignature"'],
  ["OpenAI Agents with a handoff and a guardrail", python, ["openai_agents"], 10, "transfer_to_harbour"],
  ["LangGraph", python, ["langgraph"], 12, '"tool_result"'],
  ["pydantic-ai", python, ["pydantic_ai"], 18, '"functionResponse"'],
  ["Vercel AI", vercel, ["responses", "responses-stream", "anthropic-stream"], 18, '"item_reference"'],
])("%s replays as it ran", { timeout: 900_000 }, async ([, make, modes, requests, feature]) => {
  const [{ command, env }, provider, outside, folder] = [make(), await harbour(), await deadEnd(), scratch()];
  const run = (flags, variables) =>
    toolroom(["record", "-o", folder, "--name", "tides", ...flags, "--", ...command, ...modes], {
      env: { ...env, ...outside.env, ...variables },
    });
  const online = await run([], { ...provider.env, OPENAI_AGENTS_DISABLE_TRACING: "1" });
  expect([online.code, provider.requests.length], online.err).toEqual([0, requests]);
  expect(online.err).toContain(`Recorded ${requests} requests`);
  expect(online.out).toMatch(/^(Hull_\w+.*\nLeith_\w+.*\n)+$/);
  expect(provider.requests.map(({ body }) => body).join()).toContain(feature);

  // As in CI, with no key and no address.
  const offline = await run(["--offline", "--exact"], {});
  expect([offline.code, offline.out], offline.err).toEqual([0, online.out]);
  expect(offline.err).toContain(`Answered ${requests} requests offline, and refused 0.`);
  expect([provider.requests.length, outside.asked]).toEqual([requests, []]);
});
