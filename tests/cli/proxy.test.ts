// What the proxy must do so that a client that works without it works through it.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import * as http2 from "node:http2";
import * as https from "node:https";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { constants, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { agent, KEY, post, recording } from "../support/agent";
import { toolroom } from "../support/cli";
import { filesHolding, project, scratch } from "../support/files";
import { frames, openFrames } from "../support/frames";
import { deadEnd, json, longStream, openStream, provider, sse, steadyProvider } from "../support/provider";
import { forms, reply } from "../support/replies";

const CHAT = "openai-chat";
const answer = { text: "High tide is at six." };
const question = { model: "gpt-5", messages: [{ role: "user", content: "Tide at Hull?" }] };
const converse = { messages: [{ role: "user", content: [{ text: "Tide at Hull?" }] }] };
const signed = { authorization: "AWS4-HMAC-SHA256 Credential=AKIA/20261231/us-east-1/bedrock/aws4_request" };

async function recordingOf(url, flags = [], env = {}) {
  const folder = scratch();
  const proxy = await recording(["-o", folder, "--upstream", url, ...flags], env);
  return { ...proxy, folder, chat: `${proxy.env.OPENAI_BASE_URL}/chat/completions` };
}

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** The text that a request for a whole reply gets offline. */
async function replayed(folder, body = question) {
  const { env } = await recording(["-o", folder, "--offline"]);
  return (await post(`${env.OPENAI_BASE_URL}/chat/completions`, body)).text();
}

test("HTTP/2 without TLS is recorded, and a signed request is told of at once", async () => {
  const server = await provider(reply("bedrock-converse", answer));
  const proxy = await recordingOf(server.url, ["--dialect", "bedrock-converse"]);
  const { origin, pathname } = new URL(proxy.env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME);
  const session = http2.connect(origin);
  onTestFinished(() => session.destroy());
  const stream = session.request({ ":method": "POST", ":path": `${pathname}/model/m/converse`, ...signed });
  expect(await text(stream.end(JSON.stringify(converse)))).toContain(answer.text);
  const { err } = await proxy.stop();
  expect(err).toMatch(/its signature covers the proxy's address.*Recorded 1 request/s);
});

test("an address at AWS is left alone, and the user is told why", async () => {
  const env = { AWS_ENDPOINT_URL_BEDROCK_RUNTIME: "https://bedrock-runtime.eu-west-2.amazonaws.com" };
  const command = ["printenv", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"];
  const { out, err } = await toolroom(["record", "-o", scratch(), "--", ...command], { env });
  expect(out.trim()).toBe(env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME);
  expect(err).toMatch(/is left as it is.*signature covers the address/);
});

test.for([
  ["converse", converse],
  ["invoke", { max_tokens: 9, messages: question.messages }],
])("a refusal of Bedrock's %s has the form that AWS's SDKs read", async ([operation, body]) => {
  const { env } = await recording(["-o", project(), "--offline"]);
  const url = `${env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME}/model/anthropic.claude-opus-5/${operation}`;
  const response = await post(url, body);
  expect([response.status, response.headers.get("x-amzn-errortype"), await response.json()]).toEqual([
    400,
    "ValidationException",
    { message: expect.stringContaining("offline") },
  ]);
});

test("Claude on Bedrock and Vertex AI is recorded, and answers offline", async () => {
  const { body, events } = forms.anthropic(answer);
  const chunks = frames(events.map((event) => ({ chunk: { bytes: btoa(JSON.stringify(event)) } })));
  const server = await provider((response) => openFrames(response).end(chunks), json(body));
  const env = { ANTHROPIC_BEDROCK_BASE_URL: server.url, ANTHROPIC_VERTEX_BASE_URL: server.url };
  const ask = async ({ ANTHROPIC_BEDROCK_BASE_URL: bedrock, ANTHROPIC_VERTEX_BASE_URL: vertex }) => {
    const sent = { anthropic_version: "v", max_tokens: 9, messages: question.messages };
    const streamed = await post(`${bedrock}/model/anthropic.claude-opus-5/invoke-with-response-stream`, sent);
    const whole = await post(
      `${vertex}/projects/p/locations/l/publishers/anthropic/models/m:rawPredict`,
      sent,
    );
    return [Buffer.from(await streamed.arrayBuffer()), await whole.json()];
  };
  const online = await recordingOf(server.url, [], env);
  expect(await ask(online.env)).toEqual([chunks, body]);
  expect((await online.stop()).err).toContain("Recorded 2 requests");
  expect(await ask((await recording(["-o", online.folder, "--offline"])).env)).toEqual([chunks, body]);
});

test("a WebSocket is refused with 426, and the upstream is not asked", async () => {
  const server = await provider();
  const proxy = await recordingOf(server.url);
  const headers = { connection: "Upgrade", upgrade: "websocket" };
  const [response] = await once(
    request(`${proxy.env.OPENAI_BASE_URL}/responses`, { headers }).end(),
    "response",
  );
  expect([response.resume().statusCode, server.requests]).toEqual([426, []]);
  expect((await proxy.stop()).err).toContain("no WebSocket");
});

test("the upstream's certificate is trusted if the agent's would trust it", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratch(), name));
  const made = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=gateway";
  const extensions = ["subjectAltName=IP:127.0.0.1", "basicConstraints=critical,CA:FALSE"];
  const flags = [...extensions.flatMap((one) => ["-addext", one]), "-keyout", key, "-out", cert];
  execFileSync("openssl", [...made.split(" "), ...flags], { stdio: "ignore" });
  const server = https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    json(forms[CHAT](answer).body)(response),
  );
  const url = `https://127.0.0.1:${await listening(server)}/v1`;
  const status = async (env) => (await post((await recordingOf(url, [], env)).chat, question)).status;
  expect(await status({})).toBe(502);
  expect(await status({ NODE_EXTRA_CA_CERTS: cert, CURL_CA_BUNDLE: `${cert}.gone` })).toBe(200);
  expect(await status({ REQUESTS_CA_BUNDLE: cert })).toBe(200);
});

test("the upstream is reached through a SOCKS proxy", async () => {
  const [server, asked] = [await steadyProvider(reply(CHAT, answer)), []];
  // Whatever it is asked for, it connects to `server`.
  const socks = createServer(async (client) => {
    await once(client, "data");
    client.write(Buffer.of(5, 0));
    const [wish] = await once(client, "data");
    asked.push(wish.subarray(5, -2).toString());
    client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    const upstream = connect(Number(new URL(server.url).port), "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ])
      from.on("error", () => {}).pipe(to);
  });
  const others = ["HTTP_PROXY", "http_proxy", "all_proxy"].map((name) => [name, undefined]);
  const env = { ...Object.fromEntries(others), ALL_PROXY: `socks5h://127.0.0.1:${await listening(socks)}` };
  const proxy = await recordingOf("http://gateway.test/v1", [], env);
  expect([(await agent(proxy.env)).at(-1).content, asked]).toEqual([answer.text, ["gateway.test"]]);
  expect(proxy.env.NO_PROXY).toContain("127.0.0.1");
});

/** A zstd frame of under 256 bytes that are stored as they are. */
function zstdFrame(content) {
  const block = (content.length << 3) | 1;
  return Buffer.from([
    0x28,
    0xb5,
    0x2f,
    0xfd,
    0x20,
    content.length,
    block & 255,
    block >> 8,
    0,
    ...Buffer.from(content),
  ]);
}

const SKIPPABLE_FRAME = Buffer.of(0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 7);

test.for([
  ["zstd", (events) => Buffer.concat(events.flatMap((event) => [zstdFrame(sse([event])), SKIPPABLE_FRAME]))],
  ["gzip", (events) => gzipSync(sse(events), { finishFlush: constants.Z_SYNC_FLUSH })],
])("a stream that %s has flushed event by event is recorded whole", async ([encoding, compress]) => {
  const headers = { "content-type": "text/event-stream", "content-encoding": encoding };
  const packed = compress(forms[CHAT](answer).events);
  const proxy = await recordingOf(
    (await provider((response) => response.writeHead(200, headers).end(packed))).url,
  );
  const streamed = { ...question, stream: true };
  await text(
    (await once(request(proxy.chat, { method: "POST" }).end(JSON.stringify(streamed)), "response"))[0],
  );
  await proxy.stop();
  expect(await replayed(proxy.folder, streamed)).toMatch(/at six\..*\[DONE\]/s);
});

test("half an emoji in a request or a reply passes as it is, and stops no recording", async () => {
  const server = await steadyProvider(reply(CHAT, { text: "Cut \ud83d" }));
  const proxy = await recordingOf(server.url);
  const history = await agent(proxy.env, "Half \ud83d");
  expect([history.at(-1).content, server.requests[0].body]).toEqual([
    "Cut \ud83d",
    expect.stringContaining("\\ud83d"),
  ]);
  expect((await proxy.stop()).err).toContain("Recorded 1 request in 1 conversation.");
  const offline = await recording(["-o", proxy.folder, "--offline"]);
  expect(await agent(offline.env, "Half \ud83d")).toEqual(history);
});

test("a request or a reply past the limit passes on unrecorded, with a note", async () => {
  const large = "Oversized ".repeat(7 << 20);
  const server = await provider(reply(CHAT, answer), reply(CHAT, { text: large }));
  const proxy = await recordingOf(server.url);
  expect((await agent(proxy.env, large)).at(-1).content).toBe(answer.text);
  expect(server.requests[0].body.includes(large)).toBe(true);
  expect((await agent(proxy.env)).at(-1).content === large).toBe(true);
  const { err } = await proxy.stop();
  expect(err.match(/not recorded.*over the limit of 64 MiB/g), err).toHaveLength(2);
  expect(filesHolding(proxy.folder, "Oversized")).toEqual([]);
});

test("events that arrive together go on together", async () => {
  const events = longStream(forms[CHAT], 2000);
  const server = await provider((response) => {
    openStream(response).cork();
    for (const event of events) response.write(sse([event]));
    response.end();
  });
  const sending = request((await recordingOf(server.url)).chat, { method: "POST" });
  const [response] = await once(sending.end(JSON.stringify({ ...question, stream: true })), "response");
  const pieces = [];
  await once(
    response.on("data", (piece) => pieces.push(piece)),
    "end",
  );
  expect([pieces.join("") === sse(events), pieces.length < 200]).toEqual([true, true]);
});

test("what came before a stream broke off reaches the agent", async () => {
  const start = sse(forms[CHAT](answer).events.slice(0, 2));
  const server = await provider((response) => {
    openStream(response).write(start, () => response.socket.end());
  });
  const sending = request((await recordingOf(server.url)).chat, { method: "POST" });
  const [response] = await once(sending.end(JSON.stringify({ ...question, stream: true })), "response");
  let arrived = "";
  await once(
    response.on("data", (piece) => (arrived += piece)),
    "error",
  );
  expect(arrived).toBe(start);
});

test("an agent that has its address and key in a .env file reaches that address", async () => {
  const [cwd, server, outside] = [scratch(), await provider(reply(CHAT, answer)), await deadEnd()];
  writeFileSync(join(cwd, ".env"), `OPENAI_BASE_URL="${server.url}"\nOPENAI_API_KEY=${KEY} # A gateway's\n`);
  const script = `
    const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
    const request = { method: "POST", headers: { authorization: "Bearer " + OPENAI_API_KEY }, body: process.argv[1] };
    fetch(OPENAI_BASE_URL + "/chat/completions", request).then((response) => response.text()).then(console.log);`;
  const command = [process.execPath, "--env-file=.env", "-e", script, JSON.stringify(question)];
  const env = { ...outside.env, OPENAI_BASE_URL: undefined, OPENAI_API_KEY: undefined };
  const { out, err } = await toolroom(["record", "-o", scratch(), "--", ...command], { cwd, env });
  expect([out, outside.asked], err).toEqual([expect.stringContaining(answer.text), []]);
  expect(err).toContain("Recorded 1 request");
});

test("a .env file shows which providers an agent has, and offline its keys are masked", async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, ".env"), "AZURE_OPENAI_ENDPOINT=https://r.example\nAZURE_OPENAI_API_KEY=own\n");
  const variables = async (...flags) =>
    (await toolroom(["record", "-o", project(), ...flags, "--", "env"], { cwd })).out;
  expect(await variables()).not.toMatch(/^(OPENAI_|AZURE_|NODE_OPTIONS=.*azure)/m);
  const offline = await variables("--offline");
  expect(offline).toMatch(/^AZURE_OPENAI_ENDPOINT=http:\/\/127\.0\.0\.1:/m);
  expect(offline).toMatch(/^AZURE_OPENAI_API_KEY=toolroom-offline$/m);
  expect(offline).not.toMatch(/^OPENAI_API_(KEY|BASE)=/m);
});
