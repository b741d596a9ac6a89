// What recordings cost the rest of a project, the room that they take, and how the import of a log grows.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { post, recording } from "../support/agent";
import { toolroom } from "../support/cli";
import { desktop } from "../support/desktop";
import { file, scratch, seeded, tide } from "../support/files";
import { steadyProvider } from "../support/provider";
import { forms, reply } from "../support/replies";
import { inTurns, median, medians, megabytes, quantile, REST, RUNS, ratio, timed } from "./measure";
import { launched, typing } from "./screen";

const upTo = (count, make) => Array.from({ length: count }, (_, number) => make(number));
const log = (records) => file(records.map((record) => `${JSON.stringify(record)}\n`).join(""), "log.jsonl");
const user = (content) => ({ role: "user", content });
const tool = (name, description = tide.description) => ({
  type: "function",
  function: { name, description, parameters: tide.input_schema },
});
const TOOLS = upTo(40, (number) => tool(`get_tide_${number}`));
const calling = forms["openai-chat"]({ calls: [["c1", "get_tide_0", { port: "Hull" }]] }).body;
const answering = forms["openai-chat"]({ text: "At six." }).body;

/** The two exchanges of one conversation. */
function conversation(question, tools = TOOLS) {
  const result = { role: "tool", tool_call_id: "c1", content: "06:12" };
  const asking = (...later) => ({ model: "gpt-5", tools, messages: [user(question), ...later] });
  return [
    { request: asking(), response: calling },
    { request: asking(calling.choices[0].message, result), response: answering },
  ];
}

/** Two projects with the same tools and a question each, of which the second has recorded 3,000 conversations. */
async function projects() {
  const folders = [scratch(), scratch()];
  for (const folder of folders)
    await toolroom(["import", file(conversation("Tide?")[0].request), "-o", folder]);
  const server = await steadyProvider((response, { body }) =>
    response.end(JSON.stringify(body.includes("06:12") ? answering : calling)),
  );
  for (let run = 0; run < 30; run++) {
    const { env, stop } = await recording(["-o", folders[1], "--upstream", server.url]);
    for (const { request } of upTo(100, (number) => conversation(`Question ${run}.${number}`)).flat())
      await (await post(`${env.OPENAI_BASE_URL}/chat/completions`, request)).text();
    expect((await stop()).err).toContain("in 100 conversations");
  }
  return folders;
}

test("a project beside 3,000 recorded conversations", { timeout: 1_800_000 }, async () => {
  const folders = await projects();
  const each = (count, work) =>
    inTurns(
      count,
      folders.map((folder) => () => work(folder)),
    );
  const beside = "with no recording, beside 3,000 conversations";
  for (const command of ["lint", "tokens"]) {
    const times = await each(RUNS, (folder) => timed(() => toolroom([command, folder]), 3));
    ratio(`${command}: ${beside}`, times.map(median), 1.5);
  }
  const own = await desktop();
  const launches = (await each(RUNS, (folder) => launched(own, REST, "toolroom-desktop", folder))).map(
    medians,
  );
  ratio(
    `launch: ${beside}`,
    launches.map(({ time }) => time),
    1.5,
  );
  ratio(
    `the window's memory: ${beside}`,
    launches.map(({ memory }) => memory),
    1.5,
    megabytes,
  );
  const waits = await each(3, async (folder) => {
    const window = await (await desktop({ pixels: true })).launch(folder);
    await window.click("get_tide_0", ".sidebar");
    await window.fill("Description", "A");
    return typing(window, "[aria-label=Description]");
  });
  ratio(
    `key to character, 95th percentile: ${beside}`,
    waits.map((turns) => quantile(turns.flat(), 0.95)),
    1.5,
  );
});

test.for([
  ["a sliding window", (history) => history.slice(-99)],
  ["a time in the first message", (history) => [user(`It is ${new Date().toISOString()}.`), ...history]],
])("the disk taken by 300 turns with %s", { timeout: 600_000 }, async ([what, sent]) => {
  const random = seeded();
  const words = () => upTo(500, () => random().toString(36).slice(2, 8)).join(" ");
  const server = await steadyProvider((response, request) =>
    reply("openai-chat", { text: words() })(response, request),
  );
  const [folder, history] = [scratch(), []];
  const { env, stop } = await recording(["-o", folder, "--upstream", server.url]);
  for (let turn = 0; turn < 300; turn++) {
    history.push(user(words()));
    const response = await post(`${env.OPENAI_BASE_URL}/chat/completions`, {
      model: "gpt-5",
      tools: TOOLS,
      messages: sent(history),
    });
    history.push((await response.json()).choices[0].message);
  }
  expect((await stop()).err).toContain("Recorded 300 requests in 1 conversation.");
  const files = readdirSync(folder, { recursive: true }).map(
    (name) => statSync(join(folder, `${name}`)).size,
  );
  const sizes = [JSON.stringify([TOOLS, history]).length, files.reduce((sum, size) => sum + size)];
  ratio(
    `300 turns with ${what}: the distinct content, the project on disk`,
    sizes,
    3,
    (size) => `${(size / 1e6).toFixed(2)} MB`,
  );
});

/** As Claude Code logs them, each line naming the one before. */
const turns = (count) =>
  upTo(count, (number) => {
    const asked =
      number === 0 ? "Go on." : [{ type: "tool_result", tool_use_id: `c${number - 1}`, content: "06:12" }];
    const call = { type: "tool_use", id: `c${number}`, name: "get_tide", input: { port: "Hull" } };
    return [
      {
        type: "user",
        uuid: `u${number}`,
        parentUuid: number === 0 ? null : `a${number - 1}`,
        message: user(asked),
      },
      {
        type: "assistant",
        uuid: `a${number}`,
        parentUuid: `u${number}`,
        message: { id: `m${number}`, role: "assistant", model: "claude-opus-5", content: [call] },
      },
    ];
  }).flat();

const few = TOOLS.slice(0, 1);

test.for([
  ["turns", 300, turns],
  ["conversations", 300, (count) => upTo(count, (number) => conversation(`Question ${number}`)).flat()],
  [
    "conversations that open alike",
    1000,
    (count) =>
      upTo(count, (number) => ({
        request: {
          model: "gpt-5",
          tools: few,
          messages: [user("Where is my order?"), user(`It is ${number}.`)],
        },
        response: answering,
      })),
  ],
  [
    "versions of a tool",
    300,
    (count) =>
      upTo(
        count,
        (number) => conversation(`Question ${number}`, [tool("get_tide_0", `Version ${number}.`)])[0],
      ),
  ],
])("a log with ten times the %s", { timeout: 600_000 }, async ([what, count, make]) => {
  const importing = (path) => () =>
    timed(async () => expect((await toolroom(["import", path, "-o", scratch()])).code).toBe(0), 1);
  const times = await inTurns(
    3,
    [count, 10 * count].map((size) => importing(log(make(size)))),
  );
  ratio(`importing a log: ${count} ${what}, ten times as many`, times.map(median), 12);
});
