// A key goes only where it would have gone without Toolroom.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent, chatTools, KEY, post, recording, recordings } from "../support/agent";
import { toolroom } from "../support/cli";
import { connectedTo } from "../support/desktop";
import { file, filesHolding, project, root, scratch } from "../support/files";
import { mcpServer, mcpTide } from "../support/mcp";
import { deadEnd, openStream, provider, sse, steadyProvider } from "../support/provider";
import { forms, reply } from "../support/replies";

const data = (name) => JSON.parse(readFileSync(join(root, "src-tauri/crates/model/data", name), "utf8"));
const SHAPED = ["sk-proj-", "sk-ant-api03-", "sk-or-v1-", "AIza", "AQ.", "ABSK"].map(
  (start) => `${start}Planted${"0123456789".repeat(4)}`,
);
const asking = (content) => ({ model: "gpt-5", tools: chatTools, messages: [{ role: "user", content }] });

test("every key that Toolroom knows is planted, and none reaches a server, a reader, a recording or a log", async () => {
  const named = [
    ...data("hosts.json").flatMap((host) => host.keyVariable ?? []),
    ...data("keys.json").variables,
  ];
  const keys = Object.fromEntries(named.map((name) => [name, `Planted-in-${name}`]));
  const env = { ...keys, ANY_NAME: SHAPED[0], OWN_VARIABLE: "Planted-by-a-connection", OTHER: "kept" };
  env.TOOLROOM_HOME = scratch();
  const { settings } = connectedTo("http://127.0.0.1:1/v1", "openai-chat", {
    key: { in: "environment", variable: "OWN_VARIABLE" },
  });
  writeFileSync(join(env.TOOLROOM_HOME, "settings.json"), JSON.stringify(settings));
  const seen = scratch();

  const server = mcpServer({ tools: [mcpTide] });
  const command = `sh -c "env > ${seen}/server; exec ${server.command}"`;
  expect(await toolroom(["import", "--mcp", command, "-o", scratch()], { env })).toMatchObject({ code: 0 });
  const code = `import os\nos.system("env > ${seen}/reader")\nTOOLS = ${JSON.stringify(chatTools)}`;
  const flags = ["--run", "--base-url", (await provider()).url, "--key-env", "BY_FLAG"];
  await toolroom(["tokens", file(code, "tools.py"), ...flags], {
    env: { ...env, BY_FLAG: "Planted-by-a-flag" },
  });
  const offline = ["record", "--offline", "-o", project(), "--", "sh", "-c", `env > ${seen}/offline`];
  expect(await toolroom(offline, { env })).toMatchObject({ code: 0 });
  expect([filesHolding(seen, "Planted"), filesHolding(seen, "OTHER=kept").length]).toEqual([[], 3]);
  expect(filesHolding(seen, "OPENAI_AGENTS_DISABLE_TRACING=1")).toHaveLength(2);

  const all = [...Object.values(keys), ...SHAPED, env.OWN_VARIABLE].join("\n");
  const [upstream, folder] = [await steadyProvider(reply("openai-chat", { text: all })), scratch()];
  const proxy = await recording(["-o", folder, "--upstream", upstream.url], env);
  expect((await agent(proxy.env, all)).at(-1).content).toBe(all);
  await proxy.stop();
  expect(JSON.parse(upstream.requests[0].body).messages[0].content).toBe(all);
  expect([recordings(folder)[0].summary.traffic.replies, filesHolding(folder, "Planted")]).toEqual([1, []]);

  const [log, imported] = [`${JSON.stringify(asking(SHAPED.join("\n")))}\n`.repeat(2), scratch()];
  const { err } = await toolroom(["import", file(log, "log.jsonl"), "-o", imported]);
  expect([filesHolding(imported, "Planted"), err]).toEqual([[], expect.stringContaining("`[key]`")]);
});

test("a key that is not the provider's is refused, and the user is told how to name the upstream", async () => {
  const outside = await deadEnd();
  const unset = { OPENAI_BASE_URL: "", OPENAI_API_BASE: "", ANTHROPIC_BASE_URL: "", ANTHROPIC_API_URL: "" };
  const { env, stop } = await recording(["-o", scratch()], { ...outside.env, ...unset });
  const openRouter = { headers: { authorization: `Bearer ${SHAPED[2]}` } };
  await expect(agent(env, "Tide?", openRouter)).rejects.toThrow(/to OpenAI, because .* is OpenRouter's/);
  expect((await post(`${env.OPENAI_BASE_URL}/embeddings`, { input: "Private" })).status).toBe(400);
  expect((await post(`${env.ANTHROPIC_BASE_URL}/v1/messages`, asking("Tide?"))).status).toBe(400);
  const { err } = await stop();
  expect(err).toMatch(/not recognisably OpenAI's.*`--upstream URL`/);
  expect(err).toMatch(/not recognisably Anthropic's.*`--upstream URL --dialect anthropic`/);
  expect([outside.asked, err.includes(KEY)]).toEqual([[], false]);
});

test("a header that is no secret blanks nothing, and a key is blanked though a stream has it in pieces", async () => {
  const { events } = forms["openai-chat"]({ text: "first second" });
  const pieces = sse(events).replace("first ", KEY.slice(0, 9)).replace("second", KEY.slice(9));
  const [upstream, folder] = [await provider((response) => openStream(response).end(pieces)), scratch()];
  const { env, stop } = await recording(["-o", folder, "--upstream", upstream.url]);
  const headers = { "idempotency-key": "order-2026-000123" };
  const question = { ...asking("Where is order-2026-000123?"), stream: true };
  expect(await (await post(`${env.OPENAI_BASE_URL}/chat/completions`, question, { headers })).text()).toBe(
    pieces,
  );
  await stop();
  const [{ request, responses }] = recordings(folder)[0].exchanges;
  expect(request.body).toBe(JSON.stringify(question));
  expect(responses[0].body).toBe(sse(events).replace("first ", "[key]").replace("second", ""));
});
