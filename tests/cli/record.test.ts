// `toolroom record`, with the test as the agent.

import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { agent, chatTools, KEY, post, recording, recordings } from "../support/agent";
import { toolroom } from "../support/cli";
import { file, filesHolding, project, readProject, root, scratch, smallDisk } from "../support/files";
import { heldStream, json, provider, sse, steadyProvider } from "../support/provider";
import { forms, reply } from "../support/replies";

const CHAT = "openai-chat";
const call = { calls: [["c1", "get_tide", { port: "Hull" }]] };
const answer = { text: "High tide is at six." };
const question = { model: "gpt-5", tools: chatTools, messages: [{ role: "user", content: "Tide at Hull?" }] };
const callThenAnswer = (response, sent) =>
  reply(CHAT, sent.body.includes("At six.") ? answer : call)(response, sent);

async function recordingOf(server, folder = scratch()) {
  const proxy = await recording(["-o", folder, "--upstream", server.url]);
  return { ...proxy, folder, chat: `${proxy.env.OPENAI_BASE_URL}/chat/completions` };
}

test.for([
  ["anthropic", "ANTHROPIC_BASE_URL", "/v1/messages", "/v1/messages"],
  ["anthropic", "ANTHROPIC_BASE_URL", "/messages", "/v1/messages"],
  ["openai-responses", "OPENAI_BASE_URL", "/responses", "/v1/responses"],
  ["openai-chat", "OPENAI_API_BASE", "/chat/completions", "/v1/chat/completions"],
  ["google-interactions", "GOOGLE_GEMINI_BASE_URL", "/v1beta/interactions", "/v1beta/interactions"],
  ["google-generate", "GOOGLE_GEMINI_BASE_URL", `/v1beta/models/m:generateContent?key=${KEY}`, null],
])(
  "%s at %s%s passes byte for byte, and is recorded without its key",
  async ([dialect, variable, path, upstream]) => {
    const { out: body } = await toolroom([
      "export",
      project(),
      "--to",
      dialect,
      "--request",
      "--prompt",
      "Tide?",
    ]);
    const sent = ` ${JSON.stringify(forms[dialect](call).body, null, 3)}\n`;
    const server = await provider((response) => response.writeHead(200, { "request-id": "r1" }).end(sent));
    const folder = scratch();
    const proxy = await recording(["-o", folder, "--upstream", server.url, "--dialect", dialect]);
    const response = await post(proxy.env[variable] + path, body, { headers: { "x-own": "kept" } });
    expect([await response.text(), response.headers.get("request-id")]).toEqual([sent, "r1"]);
    expect(server.requests).toMatchObject([
      { url: upstream ?? path, body, headers: { authorization: `Bearer ${KEY}`, "x-own": "kept" } },
    ]);
    expect((await proxy.stop()).err).toContain("Recorded 1 request in 1 conversation.");
    expect(recordings(folder)).toMatchObject([
      {
        exchanges: [
          { request: { path: path.split("?")[0], body }, responses: [{ status: 200, body: sent }] },
        ],
        summary: { traffic: { uses: { get_tide: { calls: 1 } } } },
      },
    ]);
    expect(readProject(folder).tools.map(({ name }) => name)).toEqual(["get_tide"]);
    expect(filesHolding(folder, KEY)).toEqual([]);
  },
);

test("one run is one file, in which a history is one conversation and agents at once stay apart", async () => {
  const server = await provider(json({ error: { message: `Slow down, ${KEY}` } }, 429));
  const first = server.answers.shift.bind(server.answers);
  server.answers.shift = () => first() ?? callThenAnswer;
  const proxy = await recordingOf(server);
  await agent(proxy.env);
  await Promise.all(["Goole?", "Leith?", "Dover?"].map((asked) => agent(proxy.env, asked)));
  await proxy.stop();
  const [{ summary, exchanges }, ...others] = recordings(proxy.folder);
  expect([summary, others]).toMatchObject([{ requests: 9, conversations: 4, withErrors: 1 }, []]);
  expect(exchanges[0].responses).toMatchObject([
    { status: 429, body: '{"error":{"message":"Slow down, [key]"}}' },
  ]);
});

test("a stream is not held back, a request that follows it at once goes on from it, and leaving cancels it", async () => {
  const { events } = forms[CHAT](call);
  const [whole, half] = [heldStream(events), heldStream(events.slice(0, 1))];
  const proxy = await recordingOf(await provider(whole.answer, half.answer));
  const firstPiece = async (body, signal) => {
    const { value } = await (await post(proxy.chat, { ...body, stream: true }, { signal })).body
      .getReader()
      .read();
    return Buffer.from(value).toString();
  };
  expect(await firstPiece(question)).toBe(sse(events));
  const history = [
    forms[CHAT](call).body.choices[0].message,
    { role: "tool", tool_call_id: "c1", content: "At six." },
  ];
  const leaving = new AbortController();
  await firstPiece({ ...question, messages: [...question.messages, ...history] }, leaving.signal);
  leaving.abort();
  await expect.poll(() => half.closed).toBe(true);
  await proxy.stop();
  const [{ summary, exchanges }] = recordings(proxy.folder);
  expect(summary).toMatchObject({ conversations: 1, withErrors: 1 });
  expect(exchanges.map(({ responses }) => responses[0].body)).toEqual([sse(events), sse(events.slice(0, 1))]);
});

test.for([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("%s passes as it is, and a copy is read", async ([encoding, compress]) => {
  const packed = compress(JSON.stringify(forms[CHAT](answer).body));
  const proxy = await recordingOf(
    await provider((response) => response.writeHead(200, { "content-encoding": encoding }).end(packed)),
  );
  const sending = request(proxy.chat, { method: "POST", headers: { "content-encoding": encoding } });
  const [response] = await once(sending.end(compress(JSON.stringify(question))), "response");
  expect(await buffer(response)).toEqual(packed);
  await proxy.stop();
  expect(recordings(proxy.folder)[0].exchanges).toMatchObject([
    {
      request: { body: JSON.stringify(question) },
      responses: [{ body: JSON.stringify(forms[CHAT](answer).body) }],
    },
  ]);
});

test("a web page and a guessed path are refused, a redirect is not followed, and what cannot be read passes", async () => {
  const elsewhere = await provider();
  const server = await provider(json({}, 307, { location: elsewhere.url }), json({ data: [] }));
  const proxy = await recordingOf(server);
  const status = async (url, headers) =>
    (await once(request(url, { headers }).end(), "response"))[0].resume().statusCode;
  expect(await status(proxy.chat, { origin: "https://example.com" })).toBe(403);
  expect(await status(proxy.chat, { host: `example.com:${new URL(proxy.chat).port}` })).toBe(403);
  expect(await status(new URL("/openai-base-url/v1/models", proxy.chat))).toBe(404);
  expect(server.requests).toEqual([]);
  expect((await post(proxy.chat, "{not JSON", { redirect: "manual" })).status).toBe(307);
  expect(await status(`${proxy.env.OPENAI_BASE_URL}/models`)).toBe(200);
  expect([server.requests.map(({ body }) => body), elsewhere.requests]).toEqual([["{not JSON", ""], []]);
  const { err } = await proxy.stop();
  expect(err).toContain("POST /chat/completions cannot be paused or played");
  expect(err).toContain("Recorded 2 requests in 0 conversations.");
});

test("the command's input, output and exit code are its own, and another route goes where its variable did", async () => {
  const [openai, anthropic] = [await provider(), await provider(reply("anthropic", answer))];
  const script = `
    const body = require("node:fs").readFileSync(0);
    fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", body })
      .then((response) => response.json())
      .then(({ content }) => process.stdout.write(content[0].text, () => process.exit(7)));`;
  const folder = scratch();
  const { code, out } = await toolroom(
    ["record", "-o", folder, "--upstream", openai.url, "--", process.execPath, "-e", script],
    {
      input: JSON.stringify({ model: "claude-opus-5", max_tokens: 9, messages: question.messages }),
      env: { ANTHROPIC_BASE_URL: anthropic.url.replace("/v1", "") },
    },
  );
  expect([code, out, openai.requests, anthropic.requests[0].url]).toEqual([
    7,
    answer.text,
    [],
    "/v1/messages",
  ]);
  expect(recordings(folder)).toMatchObject([{ exchanges: [{ request: { host: "anthropic" } }] }]);
  expect(await toolroom(["record", "-o", folder, "--", "no-such-agent"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("There is no program `no-such-agent`"),
  });
});

test("git ignores recordings, the user's own .gitignore stays, and the warning is given once", async () => {
  const folder = project();
  mkdirSync(join(folder, "recordings"));
  writeFileSync(join(folder, "recordings/.gitignore"), "mine.jsonl");
  const warnings = [];
  for (const _ of [1, 2]) {
    const proxy = await recordingOf(await steadyProvider(callThenAnswer), folder);
    await agent(proxy.env);
    warnings.push((await proxy.stop()).err.includes("your users' data"));
  }
  expect(warnings).toEqual([true, false]);
  expect(readFileSync(join(folder, "recordings/.gitignore"), "utf8")).toMatch(/^mine.jsonl\nunnamed/);
  spawnSync("git", ["init"], { cwd: folder });
  expect(
    execFileSync("git", ["status", "--porcelain", "-uall"], { cwd: folder, encoding: "utf8" }),
  ).not.toContain(".jsonl");
});

test("a full disk stops the recording, and the agent goes on", async (context) => {
  const disk = smallDisk(context);
  const proxy = await recordingOf(await steadyProvider(callThenAnswer), disk.folder);
  disk.full[0]();
  expect((await agent(proxy.env)).at(-1).content).toBe(answer.text);
  expect((await proxy.stop()).err).toMatch(/The recording has stopped.*No space left/);
});

test("offline, a recording answers with no provider and no key, and a request that differs is told where", async () => {
  const server = await steadyProvider(callThenAnswer);
  const online = await recordingOf(server);
  const recorded = await agent(online.env);
  await online.stop();
  const env = { OPENAI_API_KEY: KEY, GOOGLE_API_KEY: KEY, OPENAI_BASE_URL: server.url };
  const offline = await recording(["-o", online.folder, "--offline"], env);
  expect(await agent(offline.env)).toEqual(recorded);
  await expect(agent(offline.env, "Tide at Goole?")).rejects.toThrow(
    /messages\[0\].content\n.*Tide at Hull\?\n.*Tide at Goole\?/,
  );
  expect((await fetch(`${offline.env.OPENAI_BASE_URL}/models`)).status).toBe(400);
  expect([server.requests.length, recordings(online.folder).length]).toEqual([2, 1]);
  for (const name of ["OPENAI_API_KEY", "GOOGLE_API_KEY"]) expect(offline.env[name]).toBe("toolroom-offline");
  for (const name of ["ANTHROPIC_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"])
    expect(offline.env[name]).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await offline.stop()).err).toContain("Answered 2 requests offline, and refused 2.");
});

test("offline, a conversation that was written by hand answers too, also where the provider would keep the history", async () => {
  const folder = scratch();
  const history = await agent((await recordingOf(await steadyProvider(callThenAnswer))).env);
  await toolroom(["import", file({ ...question, messages: history }), "-o", folder]);
  const { env } = await recording(["-o", folder, "--offline"]);
  const respond = async (body) =>
    (await post(`${env.OPENAI_BASE_URL}/responses`, { model: "gpt-5", ...body })).json();
  const { id, output } = await respond({ input: "Tide at Hull?" });
  const input = [{ type: "function_call_output", call_id: output[0].call_id, output: "At six." }];
  expect((await respond({ previous_response_id: id, input })).output[0].content[0].text).toBe(answer.text);
});

test("a stored recording with the marks of the window's edits opens", async () => {
  const folder = scratch();
  cpSync(join(root, "tests/fixtures/format-2/altered"), folder, { recursive: true });
  expect(await toolroom(["tokens", folder])).toMatchObject({
    code: 0,
    err: expect.not.stringContaining("not shown"),
  });
  expect((await agent((await recording(["-o", folder, "--offline"])).env)).at(-1).content).toBe(answer.text);
});
