import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { chooser, WRITERS } from "../support/chooser";
import { toolroom } from "../support/cli";
import { connectedTo } from "../support/desktop";
import { editProject, file, project, root, scratch } from "../support/files";
import { json, provider, steadyProvider } from "../support/provider";
import { INPUT_TOKENS, reply } from "../support/replies";

const calls = reply("anthropic", { calls: [["c1", "get_tide", { port: "Hull" }]] });
const says = reply("anthropic", { text: "At six." });
const tides = (count, more = {}) =>
  project({
    ...more,
    checks: Array.from({ length: count }, (_, n) => ({ prompt: `Tide ${n}?`, expect: "get_tide" })),
  });
const check = (folder, server, ...flags) =>
  toolroom(["check", folder, "--base-url", server.url, "--json", ...flags]);

test("checks from a spreadsheet run on several models, with rates, a confusion matrix and JUnit", async () => {
  const folder = project({}, { results: [{ name: "High", answer: { text: "6:00" } }] });
  await toolroom([
    "import",
    file('prompt,expect\nTide?,"get_tide(port = Hull); answer six"\n<Hi> & bye,no call\n', "checks.csv"),
    "-o",
    folder,
  ]);
  const server = await steadyProvider((response, request) =>
    (request.body.includes("6:00") ? says : calls)(response, request),
  );
  const junit = join(scratch(), "out.xml");
  const ran = await check(
    folder,
    server,
    "--repeat",
    "2",
    "--model",
    "claude-opus-5",
    "--model",
    "claude-x",
    "--junit",
    junit,
  );
  expect(ran.code).toBe(1);
  expect(ran.err).toContain("12 requests");
  expect(ran.json().models).toMatchObject([
    {
      model: "claude-opus-5",
      passed: 2,
      failed: 2,
      rate: 0.5,
      input: 6 * INPUT_TOKENS,
      cost: expect.any(Number),
    },
    {
      cost: null,
      confusion: [
        { expected: "get_tide", chosen: "get_tide", count: 2 },
        { expected: "no call", chosen: "get_tide", count: 2 },
      ],
    },
  ]);
  expect(readFileSync(junit, "utf8")).toMatch(
    /name="&lt;Hi&gt; &amp; bye" classname="claude-x">\s*<failure message="It called `get_tide`, and should call nothing"\/>/,
  );
  expect((await check(folder, server, "--threshold", "0.5")).code).toBe(0);
});

test("a failed request is not a wrong answer, and resuming runs it again", async () => {
  const [folder, server] = [
    tides(2),
    await provider(calls, json({ error: { message: "Bad key" } }, 401), calls),
  ];
  const first = await check(folder, server);
  expect(first).toMatchObject({ code: 2, err: expect.stringContaining("Bad key") });
  expect(first.json().models).toMatchObject([{ passed: 1, failed: 0, ungraded: 1, rate: 1 }]);
  expect((await check(folder, server, "--resume")).json()).toMatchObject({
    run: 1,
    models: [{ passed: 2, ungraded: 0 }],
  });
});

test("a kill in mid-run loses no finished result", async () => {
  const [folder, server] = [tides(10), await provider(...Array(6).fill(calls), () => {})];
  const killed = toolroom(["check", folder, "--base-url", server.url, "--concurrency", "1"]);
  await expect.poll(() => server.requests.length).toBe(7);
  killed.child.kill("SIGKILL");
  await killed;
  appendFileSync(join(folder, "runs/1.jsonl"), '{"trial":6,"ma');
  const again = await steadyProvider(calls);
  expect((await check(folder, again, "--resume")).json().models[0].passed).toBe(10);
  expect((await check(folder, again, "--resume")).code).toBe(0);
  expect(again.requests).toHaveLength(4);
});

/** Runs six checks one at a time, and calls `events[n]` with the folder of runs just before reply `n`. */
async function disturbed(events) {
  const folder = tides(6);
  const server = await steadyProvider((response, request) => {
    events[server.requests.length]?.(join(folder, "runs"));
    calls(response, request);
  });
  const ran = await check(folder, server, "--concurrency", "1");
  const stored = (run) =>
    readFileSync(join(folder, `runs/${run}.jsonl`), "utf8").match(/"trial":/g)?.length ?? 0;
  return { ...ran, stored };
}

test("a run loses no trial when its file is stashed, whether or not it is brought back", async () => {
  const stash = scratch();
  const away = {
    2: (runs) => cpSync(runs, stash, { recursive: true }),
    3: (runs) => rmSync(runs, { recursive: true }),
  };
  const back = { 5: (runs) => cpSync(stash, runs, { recursive: true, force: false, errorOnExist: true }) };
  for (const events of [away, { ...away, ...back }]) {
    const { code, stored } = await disturbed(events);
    expect([code, stored(1)]).toEqual([0, 6]);
  }
});

test("a run whose file is replaced by another's stops, and both are kept", async () => {
  const swap = (runs) => {
    rmSync(join(runs, "1.jsonl"));
    writeFileSync(join(runs, "1.jsonl"), "{}\n");
  };
  const { code, err, stored } = await disturbed({ 3: swap });
  expect([code, err, stored(1), stored(2)]).toEqual([2, expect.stringContaining("kept as run 2"), 0, 3]);
});

test("concurrency is bounded, and the cap stops a run before it is passed", async () => {
  let [open, most] = [0, 0];
  const server = await steadyProvider(async (response, request) => {
    most = Math.max(most, ++open);
    await sleep(50);
    open--;
    calls(response, request);
  });
  const { cost } = (await check(tides(12), server, "--concurrency", "3")).json().models[0];
  expect(most).toBeLessThanOrEqual(3);
  const capped = await check(
    tides(12, { settings: { outputLimit: 60 } }),
    server,
    "--max-cost",
    String(cost / 2),
  );
  expect(capped).toMatchObject({ code: 2, err: expect.stringContaining("spending cap") });
  expect(capped.json().models[0].cost).toBeGreaterThan(0);
  expect(capped.json().models[0].cost).toBeLessThanOrEqual(cost / 2);
  // Without an output limit of the project's own, one reply could cost more than the whole cap.
  const asked = server.requests.length;
  expect((await check(tides(12), server, "--max-cost", String(cost / 2))).err).toContain("output limit");
  expect(server.requests).toHaveLength(asked);
  expect((await check(tides(1), server, "--max-cost", "1", "--model", "claude-x")).err).toContain(
    "has no prices",
  );
});

test("a run is compared with the one before", async () => {
  const folder = tides(8);
  await check(folder, await steadyProvider(says));
  const { against, comparison } = (await check(folder, await steadyProvider(calls))).json();
  expect([against, comparison.shifts[0]]).toMatchObject([
    1,
    { rates: [0, 1], pByCheck: 2 / 256, broken: [], verdict: "better" },
  ]);
});

test("one check that flips in every repeat is too few to tell", async () => {
  const folder = tides(1);
  await check(folder, await steadyProvider(says), "--repeat", "5");
  const { comparison, models } = (await check(folder, await steadyProvider(calls), "--repeat", "5")).json();
  expect(comparison.shifts[0]).toMatchObject({ verdict: "too-few", pByCheck: 1 });
  for (const counted of ["interval", "p", "beyondNoise"])
    expect({ ...models[0], ...comparison.shifts[0] }).not.toHaveProperty(counted);
});

test("a look-up on the way is no failure where the check allows steps", async () => {
  const tool = (name) => ({
    name,
    schema: { type: "object" },
    results: [{ name: "Any", answer: { text: `${name} done` } }],
  });
  const expectations = ["book", "book within 2 steps", "find then book", "book then find"];
  const folder = project({
    tools: [tool("find"), tool("book")],
    checks: expectations.map((expect) => ({ prompt: "Book it.", expect })),
  });
  const server = await steadyProvider((response, request) => {
    const next = ["find", "book"].find((name) => !request.body.includes(`${name} done`));
    reply("anthropic", next ? { calls: [[next, next, {}]] } : { text: "Booked." })(response, request);
  });
  const { checks } = (await check(folder, server)).json();
  expect(checks.map(({ results }) => results[0].passed)).toEqual([0, 1, 1, 0]);
});

test("checks and `run` can send the tools in a client's form, under the project's own names", async () => {
  const called = reply("anthropic", { calls: [["c1", "mcp__server__get_tide", { port: "Hull" }]] });
  const server = await steadyProvider((response, request) =>
    (request.body.includes("18:04") ? says : called)(response, request),
  );
  expect((await check(tides(1), server, "--as", "codex")).json().models[0]).toMatchObject({
    passed: 1,
    confusion: [{ expected: "get_tide", chosen: "get_tide" }],
  });
  const flags = ["--prompt", "Tide?", "--result", "get_tide=18:04", "--base-url", server.url, "--json"];
  const folder = project({ format: 2, sendAs: "codex" });
  expect((await toolroom(["run", folder, ...flags])).json().answer).toBe("At six.");
  expect(server.requests.map(({ body }) => JSON.parse(body).tools[0].name)).toEqual(
    Array(3).fill("mcp__server__get_tide"),
  );
  expect((await toolroom(["export", folder, "--to", "mcp"])).json().tools[0].name).toBe("get_tide");
  expect((await check(tides(1), server, "--as", "cursor")).err).toContain("does not know in what form");
});

test("two runs' checks are paired by what they ask and expect", async () => {
  const server = await steadyProvider(calls);
  const folder = project({
    checks: [
      { prompt: "Edited?", expect: "no call" },
      { prompt: "Twice?", expect: "no call" },
      { prompt: "Twice?", expect: "get_tide" },
    ],
  });
  const shiftAfter = async (edit) => {
    const path = join(folder, "toolroom.json");
    writeFileSync(path, edit(readFileSync(path, "utf8")));
    return (await check(folder, server)).json().comparison.shifts[0];
  };
  await check(folder, server);
  const checks = [
    { prompt: "Edited?", expect: "get_tide" },
    { name: "Named since", prompt: "Twice?", expect: "get_tide" },
    { prompt: "Twice?", expect: "no call" },
  ];
  expect(await shiftAfter((text) => JSON.stringify({ ...JSON.parse(text), checks }))).toMatchObject({
    checks: 2,
    rates: [0.5, 0.5],
    mended: [],
    broken: [],
  });
  // The model still calls the tool by its old name.
  expect(await shiftAfter((text) => text.replaceAll("get_tide", "tide"))).toMatchObject({
    checks: 3,
    broken: ["Edited?", "Named since"],
  });
});

test.each([
  ["today", (plan) => plan],
  ["before runs held a connection's id", (plan) => plan.replace(',"connectionId":"test"', "")],
])("a run from %s resumes and compares after its connection is renamed", async (_, age) => {
  const [folder, home] = [tides(2), scratch()];
  const server = await provider(json({}, 401), ...Array(8).fill(calls));
  const through = (name, ...flags) => {
    writeFileSync(
      join(home, "settings.json"),
      JSON.stringify(connectedTo(server.url, "anthropic", { name }).settings),
    );
    const models = ["--model", "claude-a", "--model", "claude-b"];
    return toolroom(["check", folder, "--connection", name, ...models, "--json", ...flags], {
      env: { TOOLROOM_HOME: home },
    });
  };
  expect((await through("Test")).code).toBe(2);
  const path = join(folder, "runs/1.jsonl");
  writeFileSync(path, age(readFileSync(path, "utf8")));
  expect((await through("Renamed", "--resume")).json()).toMatchObject({
    run: 1,
    models: [{ passed: 2 }, { passed: 2 }],
  });
  expect((await through("Renamed again")).json().comparison.shifts).toMatchObject([
    { checks: 2 },
    { checks: 2 },
  ]);
});

test("a comparison follows a renamed parameter, and names the checks that it leaves out", async () => {
  const server = await steadyProvider(calls);
  const checks = ["One?", "Two?", "Three?"].map((prompt) => ({ prompt, expect: "get_tide(port = Hull)" }));
  const folder = project({ checks });
  await check(folder, server);
  writeFileSync(join(folder, "runs/pinned.json"), "1");
  editProject(folder, (edited) => {
    Object.assign(edited, JSON.parse(JSON.stringify(edited).replace(/\bport\b/g, "harbour")));
    edited.checks[2].expect = "get_tide(harbour = Goole)";
  });
  expect((await check(folder, server)).json().comparison).toMatchObject({
    shifts: [{ checks: 2, rates: [1, 0], broken: ["One?", "Two?"] }],
    renames: [{ tool: "get_tide", from: "port", to: "harbour" }],
    leftOut: [{ why: "edited", names: ["Three?"] }],
  });
  const { out } = await toolroom(["check", folder, "--base-url", server.url]);
  expect(out).toContain("takes `harbour` in `get_tide` for what was `port`");
  expect(out).toContain("leaves out 1 check edited between the runs:\n  Three?\n");
});

test.each([1, 2])("a run that 0.1 stopped in a project of format %i resumes and compares", async (format) => {
  const folder = scratch();
  cpSync(join(root, `tests/fixtures/stopped-runs/format-${format}`), folder, { recursive: true });
  const server = await chooser(WRITERS.shortens);
  // Its five stored trials cost $0.017, which leaves no room for another.
  const capped = await check(folder, server, "--resume", "--max-cost", "0.02");
  expect([capped.code, server.requests]).toEqual([2, []]);
  expect((await check(folder, server, "--resume", "--max-cost", "1")).json()).toMatchObject({
    run: 2,
    models: [{ passed: 12, failed: 2 }],
    against: 1,
    comparison: { tools: [], otherChanges: false, leftOut: [], shifts: [{ checks: 14, gain: 0 }] },
  });
  expect(server.requests).toHaveLength(9);
});
