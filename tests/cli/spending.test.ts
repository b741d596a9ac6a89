// A spending cap holds, whatever becomes of a request or of the program.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooser, harbour, WRITERS } from "../support/chooser";
import { toolroom } from "../support/cli";
import { editProject, project, readProject, root, scratch } from "../support/files";
import { json, steadyProvider } from "../support/provider";
import { forms, INPUT_TOKENS, reply } from "../support/replies";

/** What `claude-opus-5` bills for one of the loopback replies. */
const REPLY_COST = (INPUT_TOKENS * 5 + 57 * 25) / 1e6;

const call = { calls: [["c1", "get_tide", { port: "Hull" }]] };
const calls = reply("anthropic", call);
const breaksOff = (response) => response.destroy();
const withUsage = (usage) => json({ ...forms.anthropic(call).body, usage });
const tides = (count) =>
  project({
    settings: { outputLimit: 60 },
    checks: Array.from({ length: count }, (_, n) => ({ prompt: `Tide ${n}?`, expect: "get_tide" })),
  });
const run = (command, folder, server, ...flags) =>
  toolroom([command, folder, "--base-url", server.url, "--json", ...flags]);

test.each([
  ["break off", breaksOff],
  ["have no usage", withUsage(undefined)],
  ["have an empty usage", withUsage({})],
])("replies that %s count against the cap of every resume", async (_, answer) => {
  const server = await steadyProvider(answer);
  for (const [command, folder] of [
    ["check", tides(40)],
    ["improve", harbour()],
  ]) {
    server.requests.length = 0;
    await run(command, folder, server, "--max-cost", "0.05");
    const sent = server.requests.length;
    for (const flags of [["--max-cost", "0.05"], []]) {
      const resumed = await run(command, folder, server, "--resume", ...flags);
      expect([resumed.code, resumed.err]).toEqual([2, expect.stringContaining("spending cap")]);
    }
    expect([sent > 0, sent * REPLY_COST <= 0.05, server.requests.length]).toEqual([true, true, sent]);
    await run(command, folder, server, "--resume", "--max-cost", "0.1");
    expect(server.requests.length).toBeGreaterThan(sent);
    expect(server.requests.length * REPLY_COST).toBeLessThanOrEqual(0.1);
  }
});

test.each([
  ["SIGKILL", "SIGKILL"],
  ["SIGINT", 130],
])("the requests under way at a %s count against the cap", async (signal, code) => {
  const folder = tides(40);
  const silent = await steadyProvider(() => {});
  for (const [round, flags] of [["--max-cost", "0.08"], ["--resume"]].entries()) {
    const running = run("check", folder, silent, ...flags);
    await expect.poll(() => silent.requests.length).toBe(4 * (round + 1));
    running.child.kill(signal);
    expect((await running).code).toBe(code);
  }
  const server = await steadyProvider(calls);
  const { setAside, models } = (await run("check", folder, server, "--resume")).json();
  expect(setAside).toBeGreaterThan(8 * REPLY_COST);
  expect(server.requests.length).toBeGreaterThan(0);
  expect(setAside + models[0].cost).toBeLessThanOrEqual(0.08);
});

test("a request that was refused, or never arrived, takes nothing from the cap", async () => {
  const folder = tides(2);
  const server = await steadyProvider(json({ error: { message: "Bad key" } }, 401));
  expect((await run("check", folder, server, "--max-cost", "0.02")).json().setAside).toBe(0);
  const keyless = await run("check", folder, server, "--resume", "--key-env", "TOOLROOM_TEST_UNSET");
  expect([keyless.json().setAside, server.requests.length]).toEqual([0, 2]);
  expect((await run("check", folder, await steadyProvider(calls), "--resume")).code).toBe(0);
});

test("drafting counts the replies that break off, and Ctrl+C keeps what was drafted", async () => {
  const broken = await steadyProvider(breaksOff);
  const capped = await run("draft", harbour({ perTool: 0 }), broken, "--max-cost", "0.25");
  expect([capped.code, capped.err, broken.requests.length]).toEqual([
    2,
    expect.stringContaining("spending cap"),
    2,
  ]);
  expect(capped.json().setAside).toBeGreaterThan((2 * 4096 * 25) / 1e6);

  const folder = harbour({ perTool: 0 });
  const server = await chooser(WRITERS.drafts);
  const answer = server.answers.shift();
  server.answers.shift = () => (server.requests.length > 1 ? () => running.child.kill("SIGINT") : answer);
  const running = run("draft", folder, server, "--concurrency", "1");
  expect([(await running).code, readProject(folder).checks.length]).toEqual([130, 4]);
});

test("an improvement costs at most what it said, also where every reply is as dear as it can be", async () => {
  const folder = harbour({ blank: true });
  const server = await chooser(({ tool, tried = [] }) => ({
    description: `Try ${tried.length}. ${tool.name === "alpha" ? "For tides." : ""} ${"Some more words. ".repeat(12)}`,
  }));
  const answer = server.answers.shift();
  let billed = 0;
  server.answers.shift = () => (response, request) => {
    const usage = {
      input_tokens: 300 + Math.ceil(request.body.length / 3),
      output_tokens: JSON.parse(request.body).max_tokens,
    };
    billed += (usage.input_tokens * 5 + usage.output_tokens * 25) / 1e6;
    const end = response.end.bind(response);
    response.end = (body) => end(JSON.stringify({ ...JSON.parse(body), usage }));
    answer(response, request);
  };
  const { cost, mostCost } = (await run("improve", folder, server, "--dry-run")).json();
  const { code, json: report } = await run("improve", folder, server);
  expect([code, billed > cost, billed <= mostCost]).toEqual([0, true, true]);
  expect(report().spent).toBeCloseTo(billed, 6);
});

function advised(options = {}) {
  const folder = tides(1);
  const definition = { type: "advisor_20260301", name: "advisor", model: "claude-opus-5", ...options };
  editProject(folder, (edited) => {
    edited.model = "claude-haiku-4-5";
    edited.tools.push({ name: "advisor", provided: { dialect: "anthropic", definition } });
  });
  return folder;
}

test("an advisor is priced as the model that it is, and a cap leaves room for it", async () => {
  const advice = {
    type: "advisor_message",
    input_tokens: 1000,
    cache_read_input_tokens: 2000,
    output_tokens: 400,
  };
  const server = await steadyProvider(
    withUsage({ input_tokens: 400, output_tokens: 50, iterations: [advice] }),
  );
  const cost = (400 * 1 + 50 * 5 + 1000 * 5 + 2000 * 0.5 + 400 * 25) / 1e6;
  expect((await run("check", advised(), server)).json().models[0].cost).toBeCloseTo(cost, 9);
  const limited = { max_uses: 1, max_tokens: 400 };
  for (const [options, cap, why] of [
    [{}, 1, "`max_uses`"],
    [{ ...limited, model: "claude-x" }, 1, "claude-x has no prices"],
    [{ type: "web_search_20250305" }, 1, "The provider runs `advisor`"],
    [limited, cost * 0.9, "spending cap"],
  ])
    expect((await run("check", advised(options), server, "--max-cost", String(cap))).err).toContain(why);
  expect(server.requests).toHaveLength(1);
  expect((await run("check", advised(limited), server, "--max-cost", "0.1")).code).toBe(0);
});

test("a run in format 3 resumes under its cap, with what it had set aside", async () => {
  const folder = scratch();
  cpSync(join(root, "tests/fixtures/format-3/run"), folder, { recursive: true });
  const server = await steadyProvider(calls);
  const { code, err, json: report } = await run("check", folder, server, "--resume");
  expect([code, err, server.requests]).toEqual([2, expect.stringContaining("spending cap of $0.1000"), []]);
  expect(report().models).toMatchObject([{ passed: 1, input: 3400, cost: expect.closeTo(0.01665, 9) }]);
  expect(report().setAside).toBeGreaterThan(0.04);
});
