// The providers' own exchanges, from other people's test recordings, through the proxy and back out of a recording.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { post, recording, recordings } from "../support/agent";
import { outside, project, USUAL_DIALECTS } from "../support/files";
import { steadyProvider } from "../support/provider";

/** The variable and the path at which the SDKs would have sent a recorded exchange. */
function routeOf({ dialect, endpoint, model, sse, response }) {
  const counts = endpoint === "count_tokens";
  const method = sse
    ? "streamGenerateContent?alt=sse"
    : Array.isArray(response)
      ? "streamGenerateContent"
      : "generateContent";
  return {
    anthropic: ["ANTHROPIC_BASE_URL", `/v1/messages${counts ? "/count_tokens" : ""}`],
    "openai-chat": ["OPENAI_BASE_URL", "/chat/completions"],
    "openai-responses": ["OPENAI_BASE_URL", `/responses${counts ? "/input_tokens" : ""}`],
    "google-interactions": ["GOOGLE_GEMINI_BASE_URL", "/v1beta/interactions"],
    "google-generate": [
      "GOOGLE_GEMINI_BASE_URL",
      `/v1beta/models/${model}:${counts ? "countTokens" : method}`,
    ],
  }[dialect];
}

test.for(USUAL_DIALECTS)(
  "every recorded exchange of %s goes through the proxy, and is replayed byte for byte",
  { timeout: 600_000 },
  async (dialect, context) => {
    const lines = readFileSync(outside(context, `exchanges/${dialect}.jsonl`), "utf8")
      .trim()
      .split("\n");
    const exchanges = lines.map((line) => JSON.parse(line));
    const expected = exchanges.map(({ status, sse, response }) => ({
      status,
      type: sse ? "text/event-stream" : "application/json",
      body: sse ?? JSON.stringify(response),
    }));
    const next = expected.values();
    const server = await steadyProvider((response) => {
      const { status, type, body } = next.next().value;
      response.writeHead(status, { "content-type": type }).end(body);
    });
    const folder = project();
    /** Gives the ids of the exchanges that came back otherwise. */
    const send = async (...flags) => {
      const [{ env, stop }, wrong] = [await recording(["-o", folder, ...flags]), []];
      for (const [index, exchange] of exchanges.entries()) {
        const [variable, path] = routeOf(exchange);
        const response = await post(env[variable] + path, exchange.request);
        const got = {
          status: response.status,
          type: response.headers.get("content-type"),
          body: await response.text(),
        };
        if (JSON.stringify(got) !== JSON.stringify(expected[index])) wrong.push(exchange.id);
      }
      await stop();
      return wrong;
    };
    expect(await send("--upstream", server.url, "--dialect", dialect)).toEqual([]);
    const kept = recordings(folder)[0].exchanges.map(({ request }) => request.body);
    const changed = exchanges.filter(({ request }, index) => kept[index] !== JSON.stringify(request));
    expect(
      changed.filter((one) => !kept[exchanges.indexOf(one)].includes("[key]")).map(({ id }) => id),
    ).toEqual([]);
    expect(await send("--offline", "--exact")).toEqual([]);
  },
);
