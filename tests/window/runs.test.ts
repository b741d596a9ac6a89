// An app with several agents: its runs in the sidebar, and each request with its own model, prompt and tools.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chatTools, connectAgent, post, recording } from "../support/agent";
import { openWindow } from "../support/desktop";
import { project } from "../support/files";
import { json, provider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

const says = (text) => reply("openai-chat", { text });
const calls = (name, input) => reply("openai-chat", { calls: [["c1", name, input]] });
const question = { role: "user", content: "Weather at Hull?" };
const weather = (parameter, type) => ({ type: "object", properties: { [parameter]: { type } } });

const guard = {
  model: "gpt-5-nano",
  messages: [{ role: "system", content: "Judge the question." }, question],
  response_format: {
    type: "json_schema",
    json_schema: { name: "verdict", schema: weather("ok", "boolean") },
  },
};
const pilot = {
  model: "gpt-5-mini",
  harbour_flag: 1,
  messages: [{ role: "system", content: "You are the pilot. Be brief." }, question],
  tools: [
    { type: "function", function: { name: "get_weather", parameters: weather("lat", "number") } },
    ...chatTools,
  ],
};
const ask = (env, body) => post(`${env.OPENAI_BASE_URL}/chat/completions`, JSON.stringify(body, null, 1));

/** Its `get_weather` is another tool than the pilot's. */
const harbour = () =>
  project({
    model: "claude-opus-5",
    system: "You run the harbour.",
    tools: [{ name: "get_weather", schema: weather("city", "string") }],
  });

test("a run that is recorded beside the window is one row, which opens, marks, and can be searched, kept and deleted", async () => {
  const folder = harbour();
  const window = await openWindow(folder);
  const server = await provider(
    json({ error: { message: "Overloaded" } }, 500),
    calls("get_weather", { lat: "north" }),
  );
  const { env, stop } = await recording(["-o", folder, "--upstream", server.url]);
  for (const body of [guard, pilot]) await (await ask(env, body)).text();
  await stop();
  await window.sees("[data-run]", "2 conversations");
  await window.click("Weather at Hull?", "[data-run]");
  const rows = ".runs_recorded > div";
  await expect.poll(() => window.texts(`${rows} .ellipsis.hint`)).toEqual(["Judge the question", "Pilot"]);
  expect(await window.count(`${rows}:first-child [aria-label='Has an error']`)).toBe(1);
  expect(await window.count(`${rows}:last-child [aria-label='Has an invalid call']`)).toBe(1);

  await window.click("Weather at Hull? Judge", rows);
  await window.sees(".step_transcript", "Overloaded");
  await window.sees(".agent_agent-setup", "gpt-5-nano, no tools, an output schema");
  await window.fill("Search the conversations", "NORTH");
  await expect.poll(() => window.texts(`${rows} .ellipsis.hint`)).toEqual(["Pilot"]);
  await window.click("Weather at Hull? Pilot", rows);
  await window.click("Wire", ".inspector");
  await window.sees(".wire", "harbour_flag");
  expect(await window.copied("Copy")).toBe(JSON.stringify(pilot, null, 1));
  await window.fill("Search the conversations", "");

  const files = () => readdirSync(join(folder, "recordings")).filter((name) => name.endsWith(".jsonl"));
  await window.choose("Actions for Weather at Hull?", "Keep for tests");
  expect(files()).toEqual(["weather-at-hull.jsonl"]);
  await window.choose("Actions for weather-at-hull", "Delete");
  expect([files(), await window.count("[data-run]")]).toEqual([[], 0]);
  await window.click("Undo", ".header");
  await window.sees("[data-run]", "weather-at-hull");
  await window.sees(".step_transcript", "north");
});

test("a waiting request is shown and played with the agent's own tools, and a new upstream leaves it waiting", async () => {
  const [first, second] = [await provider(), await provider(says("Fair."))];
  const window = await openWindow(harbour());
  const env = await connectAgent(window, first.url);
  await window.click("Play the model");
  await window.settled();
  const played = ask(env, pilot);
  await window.sees(".header", "gpt-5-mini");
  await window.click("Wire", ".inspector");
  await window.sees(".wire", "You are the pilot.");
  await window.click("Call get_weather");
  await window.fill("lat", "53", ".step_composer");
  await window.click("Variables…");
  await window.fill("Upstream address", second.url);
  await window.click("Use it");
  await window.click("Done", ".dialog");
  await window.sees(".action-bar", "You are the model.");
  await window.click("Reply to the agent");
  const [call] = (await (await played).json()).choices[0].message.tool_calls;
  expect(JSON.parse(call.function.arguments)).toEqual({ lat: 53 });

  const forwarded = ask(env, guard);
  await window.click("Ask its provider");
  await (await forwarded).text();
  expect([first.requests.length, second.requests.length]).toEqual([0, 1]);
});

test("a request that follows an edited reply reaches the provider with that reply, and without its invented id", async () => {
  const call = {
    type: "function_call",
    id: "fc_1",
    call_id: "c1",
    name: "get_tide",
    arguments: '{"port":"Hull"}',
  };
  const response = (id, output) => json({ id, object: "response", status: "completed", output });
  const server = await provider(response("resp_1", [call]), response("resp_2", []));
  const window = await openWindow(harbour());
  const env = await connectAgent(window, server.url);
  await window.select("Pause", "Pause at every step");
  const tools = chatTools.map((tool) => ({ type: "function", ...tool.function }));
  const respond = async (more) =>
    (await post(`${env.OPENAI_BASE_URL}/responses`, { model: "gpt-5", tools, ...more })).json();
  const asked = respond({ input: "Tide?", previous_response_id: "resp_0" });
  await window.click("Send it on");
  await window.fill("port", "Goole", ".step_composer");
  await window.select("Pause", "Never pause");
  await window.press(Key.Control, Key.Enter);
  const result = { type: "function_call_output", call_id: "c1", output: "At six." };
  await respond({ input: [result], previous_response_id: (await asked).id });
  const { input, previous_response_id } = JSON.parse(server.requests[1].body);
  expect(previous_response_id).toBe("resp_0");
  expect(input).toMatchObject([
    { content: "Tide?" },
    { arguments: expect.stringContaining("Goole") },
    result,
  ]);
  expect(input[1].id).toBeUndefined();
});
