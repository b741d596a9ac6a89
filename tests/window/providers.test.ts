// The window against a provider on loopback.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { connectedTo, desktop } from "../support/desktop";
import { DIALECTS, file, filesHolding, outside, tide, USUAL_DIALECTS } from "../support/files";
import { heldStream, json, openStream, provider, sse } from "../support/provider";
import { forms, INPUT_TOKENS, reply } from "../support/replies";

const call = { text: "Looking.", calls: [["c1", "get_weather", { city: "Lisbon" }]] };
const answer = { text: "Take an umbrella today." };
const KEY = "sk-planted-0123456789abcdef";

/** A window at step 2, connected to `server`. */
async function ready(server, dialect, more) {
  const window = await (await desktop(connectedTo(server.url, dialect, more))).launch();
  await window.advance("2 Call");
  return window;
}

async function answerCalls(window) {
  await window.isAt("3 Execute");
  // A comparison is at step 3 too, but has no editors until the engine has answered “Go on here”.
  await window.settled();
  const calls = await window.count(".step_result-editor");
  expect(calls).toBeGreaterThan(0);
  for (const position of Array(calls).keys()) {
    await window.browser.execute(
      (spot) => document.querySelector(`[data-spot="${spot}"]`).focus(),
      `result ${position}`,
    );
    await window.type("rain");
  }
  await window.advance("4 Send results");
  await window.advance("5 Answer");
}

test.for(DIALECTS)(
  "%s: the provider receives exactly the previewed bytes, and only on a press",
  async (dialect) => {
    const server = await provider(reply(dialect, call), reply(dialect, answer));
    const window = await ready(server, dialect, { stream: false });
    const previews = [await window.copied("Copy")];
    expect(server.requests).toEqual([]);
    await window.advance("3 Execute");
    await window.sees(".usage", `The provider counted ${INPUT_TOKENS} in and 57 out. Our estimate was`);
    await answerCalls(window);
    previews.push(await window.copied("Copy"));
    expect(server.requests).toHaveLength(1);
    await window.advance("done");
    await window.sees(".step_transcript", answer.text);
    expect(server.requests.map(({ body }) => body)).toEqual(previews);
  },
);

test.for(USUAL_DIALECTS)("%s: recorded streams go through the cycle", async (dialect, context) => {
  const lines = ["exchanges", "responses"].flatMap((folder) =>
    readFileSync(outside(context, `${folder}/${dialect}.jsonl`), "utf8")
      .trim()
      .split("\n"),
  );
  const streams = lines
    .map((line) => JSON.parse(line))
    .filter((record) => record.sse && record.status === 200);
  const calling = streams.find(({ calls }) => calls.length > 0);
  const answering = streams.find(({ calls, request }) => calls.length === 0 && request && !request.tools);
  const replay = (record) => (response) => openStream(response).end(record.sse);
  const server = await provider(replay(calling), replay(answering));
  const window = await ready(server, dialect);
  await window.advance("3 Execute");
  await window.sees(".step_reply", calling.calls[0].name);
  await answerCalls(window);
  await window.advance("done");
  await window.sees(".usage", `counted ${answering.input_tokens.toLocaleString("en")} in`);
  expect(server.requests[1].body).toContain(calling.calls[0].name);
});

test("a stream shows as it arrives, and Stop leaves the conversation as it was", async () => {
  const held = heldStream(forms.anthropic(call).events.slice(0, 7));
  const server = await provider(held.answer, reply("anthropic", answer));
  const window = await ready(server, "anthropic");
  await window.advance("2 Call");
  await window.sees(".step_flight", "Looking.");
  await window.sees(".step_flight", 'get_weather {"city":');
  await window.click("Stop");
  await expect.poll(() => held.closed).toBe(true);
  await window.advance("done");
  expect(server.requests[1].body).toBe(server.requests[0].body);
});

test("after any failure the conversation is intact, and one press retries", async () => {
  const error = (status, message, headers) => json({ type: "error", error: { message } }, status, headers);
  const final = { "x-should-retry": "false" };
  const failures = [
    [error(400, "tools.0.custom.input_schema.properties.city: bad"), "It names get_weather /properties/city"],
    [error(401, "invalid x-api-key"), "Check the connection's key"],
    [error(429, "Slow down", final), "HTTP 429: Slow down"],
    [(response) => response.writeHead(502, final).end("<html><h1>Bad gateway</h1></html>"), "a web page"],
    [
      (response) =>
        openStream(response).write(sse(forms.anthropic(call).events.slice(0, 3)), () => response.destroy()),
      "broke off",
    ],
    [heldStream([{ type: "ping" }]).answer, "silent for 2 s"],
  ];
  const server = await provider(
    ...failures.map(([answer]) => answer),
    error(529, "Overloaded", { "retry-after": "3" }),
    reply("anthropic", answer),
  );
  const window = await ready(server, "anthropic", { timeoutSeconds: 2 });
  for (const [, message] of failures) {
    await window.advance("2 Call");
    await window.sees(".step_flight", message);
  }
  await window.click("Retry");
  await window.sees(".step_flight", "Overloaded. Attempt 2 of 3 in");
  await window.isAt("done");
  expect(new Set(server.requests.map(({ body }) => body)).size).toBe(1);
  expect(await window.count(".step_branches")).toBe(0);
});

test("several models are asked at once, and the conversation goes on with another provider", async () => {
  const thinking = { type: "thinking", thinking: "Hmm.", signature: "SIGNED" };
  const { body } = forms.anthropic(call);
  const claude = await provider(json({ ...body, content: [thinking, ...body.content] }));
  const gemini = await provider(
    reply("google-generate", { text: "No idea." }),
    reply("google-generate", answer),
  );
  const { settings } = connectedTo(claude.url, "anthropic");
  settings.connections.push(
    ...connectedTo(gemini.url, "google-generate", { id: "other", name: "Other" }).settings.connections,
  );
  const window = await (await desktop({ settings })).launch();
  await window.advance("2 Call");
  await window.click("Ask several…");
  await window.click("Send 2 requests");
  await expect.poll(() => window.count(".step_comparison .step_reply")).toBe(2);
  await window.sees(".step_comparison .step_reply", " on Other");
  await window.click("Go on here", ".step_comparison > section:has(.step_call)");
  await answerCalls(window);
  await window.sees(".wire", "SIGNED");
  await window.choose("Replies from", "Other");
  await window.sees(".step_composer", "thinking cannot travel");
  await window.advance("done");
  expect(gemini.requests[1].body).toContain("skip_thought_signature_validator");
  expect(gemini.requests[1].body).not.toContain("SIGNED");
});

test("a key is kept in a real keyring, and appears in no file, log, export or IPC reply", async () => {
  const models = (ids, has_more) => json({ data: ids.map((id) => ({ id })), has_more, last_id: ids.at(-1) });
  const echo = json({ error: { message: `The key ${KEY} is revoked` } }, 401);
  const server = await provider(
    models(["one", "two"], true),
    models(["three"], false),
    echo,
    json({}),
    reply("anthropic", answer),
  );
  const machine = await desktop({ keyring: true });
  const window = await machine.launch();
  await window.choose("Replies from", "Connections…");
  await window.fill("Address", server.url);
  await window.fill("Key", KEY);
  await window.click("Save and test");
  await window.sees(".dialog [role=status]", "It works, and lists 3 models");
  expect(server.requests[1].url).toContain("after_id=two");
  await window.click("Save and use");
  await expect.poll(() => window.count(".dialog")).toBe(0);
  expect(machine.run("secret-tool", "lookup", "service", "Toolroom", "username", "anthropic")).toBe(KEY);

  await window.advance("2 Call");
  await window.advance("2 Call");
  await window.sees(".step_flight", "The key [key] is revoked");
  const curl = await window.copied("curl");
  await promisify(execFile)("sh", ["-c", curl], { env: { PATH: process.env.PATH, ANTHROPIC_API_KEY: KEY } });
  expect(server.requests[3].body).toBe(server.requests[2].body);
  const ran = await toolroom(["run", await window.folder(), "--prompt", "Hi", "--connection", "Anthropic"], {
    env: machine.env,
  });
  expect(ran.out).toContain(answer.text);
  expect(server.requests.map(({ headers }) => headers["x-api-key"])).toEqual(Array(5).fill(KEY));

  const whole = await window.browser.executeAsync((done) =>
    window.__TAURI_INTERNALS__
      .invoke("dispatch", { intent: { type: "hello" } })
      .then((update) => done(JSON.stringify(update))),
  );
  expect(whole).toContain("revoked");
  for (const text of [whole, curl, ran.err, machine.log.join(""), await window.browser.getPageSource()])
    expect(text).not.toContain(KEY);
  expect(filesHolding(machine.folder, KEY)).toEqual([]);
});

test("without a keychain the window says so and goes on", async () => {
  const window = await (await desktop()).launch(file(tide));
  await window.command("Connections");
  await window.fill("Key", KEY);
  await window.click("Save and use");
  await window.sees(".dialog [role=status]", "environment variable");
  await window.click("Close", ".dialog");
  await window.fill("Description", "Still working.");
  await expect.poll(() => window.saved()).toContain("Still working.");
});
