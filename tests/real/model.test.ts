// The whole cycle against a real model. It checks structure, never wording.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { recordings } from "../support/agent";
import { toolroom } from "../support/cli";
import { desktop } from "../support/desktop";
import { file, outside, project, scratch } from "../support/files";
import { Key } from "../support/window";
import { pythonAgent, timeServer } from "./installed";
import { localModel } from "./local-model";

const DIALECTS = ["openai-chat", "openai-responses", "anthropic"];
const QUESTION = "What is the weather in Paris in celsius?";
const weather = {
  name: "get_weather",
  description: "Get the current weather in a city.",
  input_schema: {
    type: "object",
    properties: { city: { type: "string" }, unit: { type: "string", enum: ["celsius", "fahrenheit"] } },
    required: ["city", "unit"],
  },
};

const model = localModel();

test.for(DIALECTS.flatMap((dialect) => [dialect, `${dialect} --no-stream`]))(
  "toolroom run --dialect %s",
  async (words) => {
    const ran = await toolroom([
      "run",
      file(weather),
      "--prompt",
      QUESTION,
      "--result",
      "get_weather=18",
      "--base-url",
      model.url,
      "--model",
      "granite",
      "--json",
      "--dialect",
      ...words.split(" "),
    ]);
    expect(ran.code, ran.err).toBe(0);
    expect(ran.json()).toMatchObject({
      answer: expect.stringContaining("18"),
      requests: 2,
      calls: [{ name: "get_weather", result: "18" }],
    });
    expect(JSON.parse(ran.json().calls[0].arguments).city).toContain("Paris");
  },
);

test.for(DIALECTS)("the window, %s", async (dialect) => {
  const window = await (await desktop(model.connection(dialect))).launch(file(weather));
  const patiently = (css) => expect.poll(() => window.count(css), { timeout: 120_000 });
  await window.click("Step", ".header");
  await window.fill("Question", QUESTION);
  await window.advance("2 Call");
  await window.click("Ask the model");
  await patiently(".step_result-editor").toBe(1);
  await window.sees("[data-call]", "matches schema");
  await window.fill("Result of get_weather", "18");
  await window.advance("4 Send results");
  await window.advance("5 Answer");
  await window.click("Ask the model");
  await patiently(".usage").toBe(2);
  await window.isAt("done");
  await window.sees(".step_reply:last-of-type .prose", "18");
});

test("--exact gives the count that the model then reports", async () => {
  const flags = [file(weather), "--prompt", QUESTION, "--model", "granite"];
  const count = await toolroom([
    "tokens",
    ...flags,
    "--exact",
    "--json",
    "--dialect",
    "anthropic",
    "--base-url",
    model.url,
  ]);
  const { out: body } = await toolroom(["export", ...flags, "--to", "anthropic", "--request"]);
  const input = await (await fetch(`${model.url}/messages`, { method: "POST", body })).text();
  const { usage } = (await toolroom(["decode", "-", "--dialect", "anthropic", "--json"], { input })).json();
  expect(count.json()).toMatchObject({ exact: true, total: usage.input });
});

test("a live server's call is run, edited, finished, made a check and run again", async () => {
  const command = timeServer();
  const window = await (await desktop(model.connection("openai-chat"))).launch(project({ tools: [] }));
  const patiently = (css) => expect.poll(() => window.text(css), { timeout: 150_000 });
  await window.command("MCP servers");
  await window.fill("Name", "time");
  await window.fill("Command or address", command);
  await window.click("Save");
  await window.click("Allow, and load its tools");
  await window.sees(".server-state", "MCP 2026-07-28 and lists 2 tools");
  await window.press(Key.Escape);
  await window.click("Step", ".header");
  await window.fill("Question", "What time is it in Tokyo?");
  await window.advance("2 Call");
  await window.click("Ask the model");
  await patiently(".step_result-editor").toContain("Run on the server");
  await window.click("Run on the server");
  await window.sees(".step_result-editor .cm-content", "+09:00");
  await window.fill("Result of get_current_time", "It is 04:44.");
  await window.advance("4 Send results");
  await window.advance("5 Answer");
  await window.click("Ask the model");
  await expect.poll(() => window.count(".usage"), { timeout: 150_000 }).toBe(2);
  await window.click("Make this a check");
  await window.click("Check", ".header");
  await window.sees(".check_checks input", "get_current_time(");
  await window.click("Run", ".action-bar");
  await patiently(".check_scores").toMatch(/[1-3] of 3/);
}, 480_000);

test("some of BFCL is graded", async (context) => {
  const firstTwo = (name) =>
    readFileSync(outside(context, `bfcl/${name}.jsonl`), "utf8")
      .split("\n")
      .slice(0, 2);
  const folder = scratch();
  await toolroom([
    "import",
    file(["simple_python", "parallel", "irrelevance"].flatMap(firstTwo).join("\n")),
    "-o",
    folder,
  ]);
  const ran = await toolroom([
    "check",
    folder,
    "--base-url",
    model.url,
    "--model",
    "granite",
    "--concurrency",
    "1",
    "--threshold",
    "0.1",
    "--json",
  ]);
  expect(ran.code, ran.err).toBe(0);
  const [{ passed, failed }] = ran.json().models;
  expect(passed + failed).toBe(6);
}, 480_000);

test("an agent on OpenAI's SDK is recorded, and then answered the same offline", async () => {
  const [{ command }, folder] = [pythonAgent(), scratch()];
  const run = (...flags) =>
    toolroom(["record", "-o", folder, ...flags, "--", ...command, "chat-stream"], {
      env: { OPENAI_API_KEY: "none" },
    });
  const online = await run("--upstream", model.url);
  expect(online.code, online.err).toBe(0);
  expect(recordings(folder)).toMatchObject([{ summary: { requests: 2, conversations: 1 } }]);
  expect(await run("--offline")).toMatchObject({ code: 0, out: online.out });
}, 600_000);
