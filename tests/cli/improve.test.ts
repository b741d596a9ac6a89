import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooser, harbour, TOPICS, WRITERS } from "../support/chooser";
import { toolroom } from "../support/cli";
import { editProject, readProject, root, scratch } from "../support/files";
import { json, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";

const improve = (folder, server, ...flags) =>
  toolroom(["improve", folder, "--base-url", server.url, "--json", ...flags]);
const descriptions = (folder) => readProject(folder).tools.map(({ description }) => description ?? "");

test("blanked descriptions are recovered, and no held-out prompt reaches the writer", async () => {
  const [folder, server] = [harbour({ blank: true }), await chooser(WRITERS.learns)];
  const looked = (await improve(folder, server)).json();
  expect(looked).toMatchObject({
    applied: false,
    proposal: { verdict: "better", heldOut: 16, rates: [0, 1], reused: 0, recommended: true },
  });
  expect(descriptions(folder)).toEqual(["", "", "", ""]);

  const [plan] = readFileSync(join(folder, "runs/improve-1.jsonl"), "utf8").split("\n");
  const { heldOut, training } = JSON.parse(plan).plan ?? JSON.parse(plan);
  const reached = (position) => server.written.join().includes(readProject(folder).checks[position].prompt);
  expect([heldOut.length, heldOut.filter(reached), training.every(reached)]).toEqual([16, [], true]);

  const asked = server.requests.length;
  expect((await improve(folder, server, "--resume", "--apply")).json().applied).toBe(true);
  expect(server.requests).toHaveLength(asked);
  expect(descriptions(folder)).toEqual(Object.values(TOPICS).map((topic) => `Use it for ${topic}.`));
});

test("a second improvement says that its held-out checks have been used", async () => {
  const [folder, server] = [harbour({ blank: true }), await chooser(WRITERS.learns)];
  await improve(folder, server);
  const { proposal, notes } = (await improve(folder, server)).json();
  expect([proposal.reused, notes]).toEqual([16, [expect.stringContaining("An earlier improvement")]]);
});

test("a cut is applied only if enough checks rule out a drop, and leaves uncovered tools alone", async () => {
  const more = [
    { name: "spare", description: "Nothing checks this long description.", schema: { type: "object" } },
  ];
  const server = await chooser(WRITERS.shortens);
  const few = (await improve(harbour({ more }), server, "--for", "tokens", "--apply")).json();
  expect(few).toMatchObject({ applied: false, leftAlone: ["spare"], proposal: { verdict: "too-few" } });

  const folder = harbour({ perTool: 45, more });
  const { applied, proposal } = (await improve(folder, server, "--for", "tokens", "--apply")).json();
  expect([applied, proposal.verdict, proposal.tokens[1] < proposal.tokens[0]]).toEqual([
    true,
    "no-difference",
    true,
  ]);
  expect(descriptions(folder)).toEqual([
    ...Object.values(TOPICS).map((topic) => `For ${topic}.`),
    more[0].description,
  ]);
});

test("54 held-out checks that do not change are too few to rule out a drop of 5 points", async () => {
  const folder = harbour({ perTool: 34 });
  const report = (
    await improve(folder, await chooser(WRITERS.shortens), "--for", "tokens", "--apply")
  ).json();
  expect(report).toMatchObject({
    applied: false,
    proposal: { heldOut: 54, verdict: "too-few", moreChecks: 18 },
  });
});

test("a model that never calls a tool gets no cut, however many checks expect no call", async () => {
  const folder = harbour();
  editProject(folder, ({ checks }) =>
    checks.push(...Array.from({ length: 150 }, (_, n) => ({ prompt: `Hello ${n}`, expect: "no call" }))),
  );
  const before = descriptions(folder);
  const server = await steadyProvider(reply("anthropic", { text: '{"description": "Short."}' }));
  const report = (await improve(folder, server, "--for", "tokens", "--apply")).json();
  expect(report).toMatchObject({
    applied: false,
    proposal: null,
    summary: expect.stringContaining("called no tool"),
  });
  expect(descriptions(folder)).toEqual(before);
});

test("a tool that no call tested is not cut, and not recommended if the user asks for its cut", async () => {
  const spare = (name) => ({
    name,
    description: "The model never calls this long one.",
    schema: { type: "object" },
  });
  const folder = harbour({ more: [spare("missed"), spare("uncovered")] });
  editProject(folder, ({ checks }) =>
    checks.push(...[1, 2, 3].map((n) => ({ prompt: `Miss ${n}`, expect: "missed" }))),
  );
  const server = await chooser(WRITERS.shortens);
  const flags = ["--for", "tokens", "--tolerance", "30", "--apply"];
  expect((await improve(folder, server, ...flags, "--include-uncovered")).json()).toMatchObject({
    applied: false,
    proposal: { verdict: "no-difference", untested: ["uncovered"], recommended: false },
  });
  const { applied, proposal, notes } = (await improve(folder, server, ...flags)).json();
  expect([applied, proposal.tools.map(({ name }) => name)]).toEqual([true, Object.keys(TOPICS)]);
  expect(notes.join()).toContain("a call to `missed`");
});

test.each([1, 2])("an improvement that 0.1 stopped in a project of format %i resumes", async (format) => {
  const folder = scratch();
  cpSync(join(root, `tests/fixtures/stopped-runs/format-${format}`), folder, { recursive: true });
  const server = await chooser(WRITERS.shortens);
  const { proposal, applied } = (
    await improve(folder, server, "--for", "tokens", "--tolerance", "50", "--resume", "--apply")
  ).json();
  // Its stored trials are of a cut to all five tools, and the model has never called one of them.
  expect([server.requests.length, proposal.tools.length, applied]).toEqual([9, 5, false]);
  expect(proposal).toMatchObject({ heldOut: 6, rates: [5 / 6, 5 / 6], untested: ["spare"] });
});

test("a harmful cut is refused", async () => {
  const folder = harbour({ perTool: 35 });
  const before = descriptions(folder);
  const report = (await improve(folder, await chooser(WRITERS.harms), "--for", "tokens", "--apply")).json();
  expect(report).toMatchObject({
    applied: false,
    proposal: null,
    summary: expect.stringContaining("did worse"),
  });
  expect(descriptions(folder)).toEqual(before);
});

test.each([
  ["quotes a prompt", WRITERS.quotes, "quoted a prompt"],
  ["outgrows its cap", () => ({ description: "tides and more ".repeat(100) }), "outgrew its cap"],
  ["is no JSON", () => "Sorry.", "no JSON object"],
])("a rewrite that %s changes nothing", async (_, write, why) => {
  const folder = harbour({ blank: true });
  const report = (await improve(folder, await chooser(write), "--apply")).json();
  expect(report).toMatchObject({ applied: false, proposal: null, notes: [expect.stringContaining(why)] });
});

test("a writer that fails changes nothing, and resuming pays for no trial twice", async () => {
  const [folder, model] = [harbour({ blank: true }), await chooser(WRITERS.learns)];
  let isDown = true;
  const working = model.answers.shift();
  const writer = await steadyProvider((...all) =>
    (isDown ? json({ error: { message: "Bad key" } }, 401) : working)(...all),
  );
  const flags = ["--writer-base-url", writer.url, "--writer-model", "claude-opus-5", "--apply"];
  const failed = await improve(folder, model, ...flags);
  expect([failed.code, failed.err, descriptions(folder)[0]]).toEqual([
    2,
    expect.stringContaining("Bad key"),
    "",
  ]);
  isDown = false;
  expect((await improve(folder, model, ...flags, "--resume")).json().applied).toBe(true);
  // The 24 training checks run before and after, and so do the 16 that are held out.
  expect(model.requests).toHaveLength(80);
});

test("the cost is said without a request", async () => {
  const server = await chooser(WRITERS.learns);
  const { requests, cost } = (await improve(harbour(), server, "--dry-run")).json();
  expect([requests, cost > 0, server.requests]).toEqual([24 * 4 + 16 * 2 + 4 * 3, true, []]);
});

test("drafts are filtered, and stay marked as written by a model", async () => {
  const [folder, server] = [harbour({ perTool: 0 }), await chooser(WRITERS.drafts)];
  const { added, dropped, uncovered } = (
    await toolroom(["draft", folder, "--base-url", server.url, "--json"])
  ).json();
  expect(added.filter(({ expect }) => expect.startsWith("alpha")).map(({ prompt }) => prompt)).toEqual([
    "What about tides?",
    "How are the tides?",
    "Never mind the rest, only tides?",
  ]);
  expect([dropped["that named the tool"], uncovered]).toEqual([4, []]);
  expect(readProject(folder)).toMatchObject({
    format: 3,
    checks: added.map(() => ({ writtenBy: "claude-opus-5" })),
  });
});

test("drafting keeps what has arrived, and resumes with the tools that are left", async () => {
  const [folder, server] = [harbour({ perTool: 0 }), await chooser(WRITERS.drafts)];
  const answer = server.answers.shift();
  server.answers.shift = () =>
    server.requests.length > 2 ? json({ error: { message: "No" } }, 401) : answer;
  const draft = (...flags) =>
    toolroom(["draft", folder, "--base-url", server.url, "--concurrency", "1", ...flags]);
  await draft("--instructions", "Our users are pilots.");
  expect(readProject(folder).checks).toHaveLength(8);
  server.answers.shift = () => answer;
  expect((await draft("--resume")).code).toBe(0);
  expect([readProject(folder).checks.length, server.written.length]).toEqual([14, 4]);
  expect(server.written.every((request) => request.includes("Our users are pilots."))).toBe(true);
});

test("every round is reported, and a dropped one can be judged", async () => {
  const [folder, server] = [harbour(), await chooser(WRITERS.harms)];
  const { rounds } = (await improve(folder, server, "--for", "tokens", "--instructions", "Be terse.")).json();
  expect(rounds).toMatchObject([
    { round: 0, trainingRate: 1, dropped: null },
    { round: 2, trainingRate: 0, dropped: expect.stringContaining("lost 100.0 points") },
  ]);
  expect(rounds[1].tokens).toBeLessThan(rounds[0].tokens);
  expect((await improve(folder, server, "--resume", "--round", "2", "--apply")).json()).toMatchObject({
    applied: false,
    proposal: { round: 2, verdict: "worse", tokens: rounds.map(({ tokens }) => tokens) },
  });
  expect((await improve(folder, server, "--resume", "--round", "3")).err).toContain("no round 3");
});

test("the writer sees the tool that took the misses, and can doubt a label", async () => {
  const near = (n) => ({ name: `alpha_${n}`, description: "Looks up alpha.", schema: { type: "object" } });
  const folder = harbour({ more: [1, 2, 3].map(near) });
  const wrong = [1, 2, 3, 4, 5].map((n) => ({ prompt: `Crate ${n} of cargo?`, expect: "alpha" }));
  editProject(folder, ({ checks }) => checks.push(...wrong));
  const rivals = [];
  const server = await chooser((facts) => {
    if (facts.tool.name === "alpha") rivals.push(facts.rivals[0].name);
    const doubted = [facts.missed?.[0].prompt, "Never shown"].map((prompt) => ({
      prompt,
      why: "It is about cargo.",
    }));
    return { description: facts.tool.description, mislabelled: doubted };
  });
  const { mislabelled } = (await improve(folder, server)).json();
  expect([rivals[0], mislabelled]).toEqual([
    "delta",
    [{ prompt: expect.stringContaining("of cargo?"), why: "It is about cargo." }],
  ]);
});

test("a cut keeps examples, formats and each parameter's description, and says what was not tested", async () => {
  const folder = harbour();
  editProject(folder, ({ tools: [alpha] }) => {
    alpha.description += "\n\nExamples:\n- port = HULL AND day > now()";
    alpha.schema.properties = {
      day: { type: "string", description: "Which of the days to look at. Use YYYY-MM-DD." },
      port: { type: "string", description: "The port." },
    };
  });
  const parameters = [
    { name: "day", description: "Day." },
    { name: "port", description: "" },
  ];
  const server = await chooser((facts) => ({ ...WRITERS.shortens(facts), parameters }));
  const { proposal, notes } = (
    await improve(folder, server, "--for", "tokens", "--tolerance", "30", "--apply")
  ).json();
  expect(readProject(folder).tools[0]).toMatchObject({
    description: "For tides.\nExamples:\n- port = HULL AND day > now()",
    schema: {
      properties: { day: { description: "Day. Use YYYY-MM-DD." }, port: { description: "The port." } },
    },
  });
  expect([proposal.untestedParameters, notes]).toEqual([
    ["alpha.day", "alpha.port"],
    [expect.stringContaining("No check expects a value for `alpha.day`")],
  ]);
});

test("a run on Claude caches its tools, and its forecast counts on that", async () => {
  const long = {
    name: "long",
    description: "Many words about ships. ".repeat(500),
    schema: { type: "object" },
  };
  const [folder, server] = [harbour({ more: [long] }), await chooser(WRITERS.learns)];
  const check = (...flags) =>
    toolroom(["check", folder, "--base-url", server.url, "--repeat", "1", "--json", ...flags]);
  const { input, cached, cost } = (await check("--dry-run")).json();
  // The model's input costs $5 for a million tokens, and the 40 replies are taken to cost $0.20.
  expect([cached / input > 0.85, cost < 0.2 + (input * 5e-6) / 3]).toEqual([true, true]);
  await check();
  const marks = JSON.parse(server.requests[0].body).tools.map(({ cache_control }) => cache_control?.type);
  expect(marks).toEqual([undefined, undefined, undefined, undefined, "ephemeral"]);
});

test("a stored drafting resumes, and a stored improvement keeps the round that was chosen", async () => {
  const [folder, server] = [scratch(), await chooser(WRITERS.drafts)];
  cpSync(join(root, "tests/fixtures/format-3/writer"), folder, { recursive: true });
  expect([(await improve(folder, server, "--resume")).json().proposal.round, server.requests]).toEqual([
    2,
    [],
  ]);
  await toolroom(["draft", folder, "--base-url", server.url, "--resume"]);
  expect(server.written).toEqual([1, 2].map(() => expect.stringContaining("Say harbour, never port.")));
});
