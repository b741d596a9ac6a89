// The whole cycle against a real model: Granite 4.0 350M on llama.cpp. It checks structure, never wording.

import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { connectedTo, desktop, freePort } from "../support/desktop";
import { file, outside, project, scratch } from "../support/files";
import { Key } from "../support/window";
import { cache, timeServer } from "./installed";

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

let server: ChildProcess;
let url = "";
let unavailable: string | undefined;

beforeAll(async () => {
  const port = await freePort();
  let log = "";
  server = spawn(join(import.meta.dirname, "serve-model.sh"), [cache("model"), String(port)], {
    detached: true,
    stdio: ["ignore", "ignore", "pipe"],
  });
  server.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-1000);
  });
  url = `http://127.0.0.1:${port}/v1`;
  const deadline = Date.now() + 600_000;
  while (
    !(await fetch(`http://127.0.0.1:${port}/health`).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    if (server.exitCode !== null || server.signalCode !== null || Date.now() > deadline) {
      unavailable = "the local model cannot be had";
      console.warn(`NOT TESTED: ${unavailable}.\n${log}`);
      return;
    }
    await sleep(250);
  }
}, 660_000);

afterAll(() => {
  if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, "SIGKILL");
});

beforeEach((context) => context.skip(unavailable !== undefined, unavailable));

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
      url,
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
  const window = await (
    await desktop(connectedTo(url, dialect, { host: "llama-cpp", model: "granite" }))
  ).launch(file(weather));
  const patiently = (css) => expect.poll(() => window.count(css), { timeout: 120_000 });
  await window.click("Step", ".header");
  await window.fill("Question", QUESTION);
  await window.advance("2 Call");
  await window.click("Ask the model");
  await patiently(".result-editor").toBe(1);
  await window.sees("[data-call]", "matches schema");
  await window.fill("Result of get_weather", "18");
  await window.advance("4 Send results");
  await window.advance("5 Answer");
  await window.click("Ask the model");
  await patiently(".usage").toBe(2);
  await window.isAt("done");
  await window.sees(".reply:last-of-type .prose", "18");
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
    url,
  ]);
  const { out: body } = await toolroom(["export", ...flags, "--to", "anthropic", "--request"]);
  const input = await (await fetch(`${url}/messages`, { method: "POST", body })).text();
  const { usage } = (await toolroom(["decode", "-", "--dialect", "anthropic", "--json"], { input })).json();
  expect(count.json()).toMatchObject({ exact: true, total: usage.input });
});

test("a live server's call is run, edited, finished, made a check and run again", async () => {
  const command = timeServer();
  const window = await (
    await desktop(connectedTo(url, "openai-chat", { host: "llama-cpp", model: "granite" }))
  ).launch(project({ tools: [] }));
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
  await patiently(".result-editor").toContain("Run on the server");
  await window.click("Run on the server");
  await window.sees(".result-editor .cm-content", "+09:00");
  await window.fill("Result of get_current_time", "It is 04:44.");
  await window.advance("4 Send results");
  await window.advance("5 Answer");
  await window.click("Ask the model");
  await expect.poll(() => window.count(".usage"), { timeout: 150_000 }).toBe(2);
  await window.click("Make this a check");
  await window.click("Check", ".header");
  await window.sees(".checks input", "get_current_time(");
  await window.click("Run", ".action-bar");
  await patiently(".scores").toMatch(/[1-3] of 3/);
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
    url,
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
