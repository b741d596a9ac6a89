// A provider on loopback. It gives its answers in order, and keeps what it was sent.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Each answer is a function of the response and the request. */
export async function provider(...answers) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = { url: incoming.url, headers: incoming.headers, body: await text(incoming) };
    requests.push(request);
    await (answers.shift() ?? json({ error: { message: "No answer is left" } }, 400))(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, answers };
}

/** A provider that gives `answer` to every request. */
export async function steadyProvider(answer) {
  const server = await provider();
  server.answers.shift = () => answer;
  return server;
}

/** With `env`, whatever would leave this machine ends at a proxy on loopback instead, and is listed in `asked`. */
export async function deadEnd() {
  const asked = [];
  const refuse = ({ url, socket }) => {
    asked.push(url);
    socket.destroy();
  };
  const server = createServer(refuse).on("connect", refuse);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const names = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
  const env = {
    ...Object.fromEntries(names.map((name) => [name, url])),
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
  };
  return { env, asked };
}

export const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

export const sse = (events) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");

export const openStream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });

/** A stream that sends `first`, and the rest only when told to. */
export function heldStream(first, rest = []) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const held = {
    closed: false,
    release,
    answer: async (response) => {
      response.on("close", () => {
        held.closed = true;
      });
      openStream(response).write(sse(first));
      await released;
      response.end(sse(rest));
    },
  };
  return held;
}

/** The events of a text reply in `form`, with one of its deltas repeated. */
export function longStream(form, deltas) {
  const { events } = form({ text: "word more " });
  const at = events.findIndex((event) => JSON.stringify(event).includes('"word "'));
  return [...events.slice(0, at), ...Array(deltas).fill(events[at]), ...events.slice(at + 1)];
}

/** A count endpoint at which the messages cost 10, the preamble 300, and each tool what `costs` says. */
export const countEndpoint = (costs) => (response, request) => {
  const present = Object.entries(costs).filter(([name]) => request.body.includes(`"name":"${name}"`));
  const tokens = present.reduce((sum, [, cost]) => sum + cost, present.length > 0 ? 310 : 10);
  json({ [request.url.endsWith(":countTokens") ? "totalTokens" : "input_tokens"]: tokens })(response);
};
