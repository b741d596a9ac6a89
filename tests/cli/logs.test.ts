import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordings, shownSteps } from "../support/agent";
import { toolroom } from "../support/cli";
import { file, filesHolding, readProject, root, scratch, tide } from "../support/files";
import { sse } from "../support/provider";
import { forms } from "../support/replies";

const sample = (name) => join(root, "tests/fixtures/logs", name);
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

const tools = [
  { type: "function", function: { name: tide.name, description: "Tides.", parameters: tide.input_schema } },
];
const asking = (content) => ({ model: "gpt-5", messages: [{ role: "user", content }], tools });
const calling = { calls: [["c1", "get_tide", { port: "Hull" }]] };
const pair = (question) => ({ request: asking(question), response: forms["openai-chat"](calling).body });

/** Imports a log into a new project. Gives its exchanges, and the steps of the last conversation, which is on show. */
async function imported(log, flags = [], options = {}) {
  const folder = join(scratch(), "project");
  const outcome = await toolroom(["import", log, "-o", folder, ...flags], options);
  const conversations = shownSteps(folder).map((steps) => steps.map(({ is }) => is));
  return { ...outcome, folder, conversations, exchanges: recordings(folder)[0]?.exchanges };
}

const questions = ({ exchanges }) =>
  exchanges.map(({ request }) => /"(?:content|text)":"(.*?)"/.exec(request.body)[1]);
const callsIn = (steps) =>
  steps.flatMap(({ reply }) => reply?.blocks.flatMap(({ call }) => call ?? []) ?? []);
const answersIn = (steps) =>
  steps.flatMap(({ results }) => results?.results.map(({ answer }) => answer) ?? []);

test.for([
  ["genai.otlp.json", "result"],
  ["openllmetry.jsonl", "result"],
  ["openinference.console.txt", "result"],
  ["langfuse-sdk.jsonl", "result"],
  ["pydantic-ai.jsonl", "error"],
  ["vercel.otlp.json", "error"],
])("the three requests in %s are one conversation, with their tools and usage", async ([name, outcome]) => {
  const { out, err, folder, conversations } = await imported(sample(name));
  expect(out).toBe(`Added 1 conversation and 2 tools to ${folder}.\n`);
  // Only what holds no part of the conversation is left out.
  const harmless = /spans? besides those of the requests|These fields of the log|git ignores their files/;
  expect(err.split("\n").filter((note) => note && !harmless.test(note))).toEqual([]);
  const project = readProject(folder);
  expect(project).toMatchObject({ model: "gpt-5", system: "" });
  expect(filesHolding(folder, "You are a harbour clerk.")).toContainEqual(
    expect.stringContaining("unnamed."),
  );
  expect(project.tools).toMatchObject([
    { name: "get_tide", description: tide.description, schema: tide.input_schema },
    { name: "get_wind" },
  ]);
  const [steps] = conversations;
  expect(steps.flatMap(Object.keys)).toEqual(["message", "reply", "results", "reply", "results", "reply"]);
  expect(callsIn(steps).map((call) => JSON.parse(call.arguments))).toEqual([{ port: 7 }, { port: "Hull" }]);
  expect(answersIn(steps).map((answer) => answer.outcome ?? "result")).toEqual([outcome, "result"]);
  expect(answersIn(steps)[1].text).toBe("06:12");
  expect(steps[5].reply).toMatchObject({
    blocks: [{ text: "High tide is at 06:12." }],
    usage: { input: 412, output: 57 },
  });
  expect((await toolroom(["tokens", folder])).code).toBe(0);
});

test("Claude Code's log gives its conversation, its error and its tools", async () => {
  const { folder, conversations } = await imported(sample("claude-code.jsonl"));
  expect(conversations).toHaveLength(1);
  const [steps] = conversations;
  expect(steps[3].reply.blocks).toMatchObject([{ text: "Let me try again." }, { call: { name: "Read" } }]);
  expect(answersIn(steps).map((answer) => answer.outcome ?? "result")).toEqual(["error", "result"]);
  expect(readProject(folder).tools.map(({ name }) => name)).toContain("Read");
});

test("Codex's log gives its conversation and usage, and says how to get the tools", async () => {
  const { folder, conversations, err } = await imported(sample("codex.jsonl"));
  expect(readdirSync(join(folder, "recordings"))).toEqual([
    ".gitignore",
    expect.stringMatching(/^unnamed\.[-\da-f]+\.jsonl$/),
  ]);
  expect(conversations[0].flatMap(({ reply }) => reply?.usage.input ?? [])).toEqual([412, 412, 412]);
  expect(callsIn(conversations[0]).map(({ id }) => id)).toEqual(["call_1", "call_2"]);
  expect(readProject(folder)).toMatchObject({ model: "gpt-5", system: "" });
  expect(filesHolding(folder, "You are a harbour clerk.")).toContainEqual(
    expect.stringContaining("unnamed."),
  );
  expect(err).toContain("Codex does not log the definitions");
});

test("a trace without content says what to switch on, and makes no project", async () => {
  const { code, err, folder } = await imported(sample("genai-no-content.jsonl"));
  expect([code, existsSync(folder)]).toEqual([2, false]);
  expect(err).toContain("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only");
});

test("a HAR gives streamed and plain replies, and its keys go nowhere", async () => {
  const key = "planted-0123456789abcdef";
  const entry = (url, body, status, content) => ({
    request: {
      url,
      headers: [{ name: "Authorization", value: `Bearer ${key}` }],
      postData: { text: JSON.stringify(body) },
    },
    response: { status, content },
  });
  const google = { contents: [{ role: "user", parts: [{ text: "B" }] }] };
  const plain = Buffer.from(JSON.stringify(forms["google-generate"](calling).body)).toString("base64");
  const entries = [
    entry("https://a.example/v1/chat/completions", asking("A"), 200, {
      text: sse(forms["openai-chat"](calling).events),
    }),
    entry(`https://b.example/v1/models/gemini-x:generateContent?key=${key}`, google, 200, {
      text: plain,
      encoding: "base64",
    }),
    entry("https://a.example/v1/chat/completions", asking("C"), 401, {
      text: JSON.stringify({ error: { message: `The key ${key} is wrong` } }),
    }),
    entry("https://a.example/v1/embeddings", { model: "e", input: "D" }, 200, { text: "{}" }),
  ];
  const outcome = await imported(file(JSON.stringify({ log: { entries } }, null, 2), "site.har"));
  expect(questions(outcome)).toEqual(["A", "B", "C"]);
  expect(recordings(outcome.folder)[0].summary).toMatchObject({
    withErrors: 1,
    traffic: { uses: { get_tide: { calls: 2 } } },
  });
  expect(outcome.conversations[0][1].reply.detail).toBe("HTTP 401: The key [key] is wrong");
  expect(filesHolding(outcome.folder, key)).toEqual([]);
  expect(outcome.out + outcome.err).not.toContain(key);
});

test("a batch's two files are joined by id, and one alone says so", async () => {
  const input = ["A", "B"].map((id) => ({ custom_id: id, url: "/v1/chat/completions", body: asking(id) }));
  const output = ["B", "A"].map((id) => ({
    custom_id: id,
    response: { status_code: 200, body: forms["openai-chat"]({ text: `To ${id}` }).body },
  }));
  const outcome = await imported("-", [], { input: lines([...input, ...output]) });
  expect(questions(outcome)).toEqual(["B", "A"]);
  expect(outcome.exchanges.map(({ responses }) => /To \w/.exec(responses[0].body)[0])).toEqual([
    "To B",
    "To A",
  ]);
  expect((await imported(file(lines(input)))).err).toContain("cat input.jsonl output.jsonl");
});

test("--last takes the latest conversations, and another import adds only those that are new", async () => {
  const log = file(lines(["A", "B", "C"].map(pair)));
  const latest = await imported(log, ["--last", "2"]);
  expect(questions(latest)).toEqual(["B", "C"]);
  const again = () => toolroom(["import", log, "-o", latest.folder]);
  expect((await again()).out).toBe(`Added 1 conversation and 0 tools to ${latest.folder}.\n`);
  expect(await again()).toMatchObject({
    out: `Added 0 conversations and 0 tools to ${latest.folder}.\n`,
    err: "Left out 3 conversations that the project already has.\n",
  });
  expect(recordings(latest.folder).map(questions)).toEqual([["B", "C"], ["A"]]);
  expect((await imported(file([tide]), ["--last", "1"])).err).toContain("--last is for a log");
});

test("messages as Python prints them are a conversation, and another command names a log", async () => {
  const printed =
    "[{'role': 'user', 'content': 'A'}, {'role': 'assistant', 'content': 'B', 'refusal': None}]";
  expect(questions(await imported(file(printed)))).toEqual(["A"]);
  const { code, err } = await toolroom(["lint", sample("codex.jsonl")]);
  expect([code, err]).toEqual([2, expect.stringContaining("This is a Codex log. Import it")]);
});

test("several files are one import, and the same import again adds nothing", async () => {
  const [folder, other] = [join(scratch(), "project"), { ...tide, description: "Another." }];
  const request = { model: "claude-sonnet-5", tools: [other], messages: [{ role: "user", content: "C" }] };
  const logs = [`Starting\n${lines([pair("A")])}`, JSON.stringify([{ role: "user", content: "B" }])];
  const inputs = [file([tide]), file(request), ...logs.map((text) => file(text))];
  const run = () => toolroom(["import", ...inputs, "-o", folder]);
  expect((await run()).out).toBe(`Added 2 conversations and 3 tools to ${folder}.\n`);
  const stored = () => ["conversations", "recordings"].map((name) => readdirSync(join(folder, name)));
  const [project, files] = [readProject(folder), stored()];
  expect((await run()).out).toBe(`Added 0 conversations and 0 tools to ${folder}.\n`);
  expect([readProject(folder), stored()]).toEqual([project, files]);

  const refused = await toolroom(["import", file([{ ...tide, name: "new" }]), file("{"), "-o", folder]);
  expect([refused.code, readProject(folder)]).toEqual([2, project]);
});

test("a result over the limit costs only itself", async () => {
  const result = { role: "tool", tool_call_id: "c1", content: "x".repeat(17 << 20) };
  const { request, response } = pair("A");
  const messages = [...request.messages, response.choices[0].message, result];
  const log = lines([{ request: { ...request, messages } }, pair("B")]);
  const { out, err } = await imported(file(log));
  expect([out, err]).toEqual([
    expect.stringContaining("Added 2 conversations"),
    expect.stringContaining("The result of `c1` is over the limit of 16 MiB"),
  ]);
});
