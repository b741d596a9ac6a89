// How long the window makes a person wait.

import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { connectedTo, desktop } from "../support/desktop";
import { binary, editProject, file, outside, scratch, tide } from "../support/files";
import { longStream, openStream, provider, sse } from "../support/provider";
import { forms } from "../support/replies";
import { Key } from "../support/window";
import {
  descendants,
  inTurns,
  median,
  medians,
  megabytes,
  ms,
  pss,
  quantile,
  REST,
  RUNS,
  ratio,
  report,
} from "./measure";
import { SENTENCE, typing } from "./screen";

const watched = () => desktop({ pixels: true });

async function inBareBox(keys = undefined) {
  const bare = await (await watched()).drive(binary("examples/empty"));
  await bare.click("Bare");
  return typing(bare, "textarea", keys);
}

async function describing(tools) {
  const window = await (await watched()).launch(tools);
  await window.fill("Description", "A");
  return window;
}

test("a key press to the painted character", { timeout: 600_000 }, async (context) => {
  const tools = outside(context, "tools/mcp-github.json");
  const inDescription = async () => typing(await describing(tools), "[aria-label=Description]");
  // Pooled, since a 95th percentile of one turn rests on four keys.
  const waits = (await inTurns(RUNS, [inBareBox, inDescription])).map((turns) => turns.flat());
  const slow = (all) => quantile(all, 0.95);
  ratio(
    "key to character, 95th percentile: a bare text box, a description among 117 tools",
    waits.map(slow),
    2,
  );
  report("the same, median", waits.map((all) => ms(median(all))).join(", "));
  const window = await (await watched()).launch();
  await window.click("Support desk");
  await window.click("Oversized result");
  await window.click("Edit the results");
  await window.focusIs("Result of lookup_customer");
  report("the same in a 200 KB result", ms(slow(await typing(window, ".code-editor"))));
});

test("a key press to the painted character in a large project", { timeout: 600_000 }, async (context) => {
  const github = JSON.parse(readFileSync(outside(context, "tools/mcp-github.json"), "utf8")).tools;
  const copies = (count) =>
    Array.from({ length: count }, (_, n) =>
      github.map(({ name, description, inputSchema }) => ({
        name: `${name}_${n}`,
        description,
        schema: inputSchema,
      })),
    ).flat();
  const properties = Object.fromEntries(
    Array.from({ length: 1000 }, (_, n) => [`field_${n}`, { type: "string" }]),
  );
  const strict = { name: "fill_form", options: { strict: true }, schema: { type: "object", properties } };
  const checks = Array.from({ length: 1000 }, (_, n) => ({
    prompt: `Do thing ${n}.`,
    expect: `${github[0].name}_0`,
  }));
  const typingIn = (project, label, open) => async () => {
    const window = await (await watched()).launch(file({ format: 1, model: "gpt-5", ...project }));
    await open?.(window);
    await window.fill(label, "A");
    await window.settled();
    return typing(window, ":focus", SENTENCE);
  };
  const cases = {
    "a strict tool with 1,000 properties": typingIn({ tools: [strict] }, "Description"),
    "the Code pane with 1,170 tools": typingIn({ tools: copies(10) }, "Description", async (window) => {
      await window.click("Code");
      await window.select("Language", "Python loop");
    }),
    "a prompt among 1,000 checks": typingIn({ tools: copies(1), checks }, "Prompt of check 1", (window) =>
      window.click("Check", ".header"),
    ),
  };
  const [bare, ...others] = (await inTurns(5, [() => inBareBox(SENTENCE), ...Object.values(cases)])).map(
    (turns) => median(turns.flat()),
  );
  for (const [index, what] of Object.keys(cases).entries())
    ratio(`key to character, median: a bare text box, ${what}`, [bare, others[index]], 2);
});

test("a key press to fresh counts and findings", async (context) => {
  const { tools } = JSON.parse(readFileSync(outside(context, "tools/mcp-github.json"), "utf8"));
  const time = async (copies) => {
    const all = Array.from({ length: copies }, (_, n) =>
      tools.map((tool) => ({ ...tool, name: `${tool.name}_${n}` })),
    );
    // Each of these keys changes the count.
    return median(
      await typing(
        await describing(file(all.flat())),
        ".footer .footer_total",
        "1,2;3,4;5,6;7,8;9,".repeat(3),
        200,
      ),
    );
  };
  ratio("key to counts and findings, median: 117 tools, 1,170", [await time(1), await time(10)], 2);
});

/** A project whose one conversation has `rounds` of four steps, each with a result of about `bytes`. */
async function conversation(rounds, bytes, model = undefined) {
  const row = { id: 100_000, status: "delivered", log: [{ at: "2026-03-04T08:00:00Z", by: "the depot" }] };
  const content = JSON.stringify(Array(Math.ceil(bytes / JSON.stringify(row).length)).fill(row));
  const round = (_, n) => [
    { role: "user", content: `Tide ${n}?` },
    {
      role: "assistant",
      content: [{ type: "tool_use", id: `c${n}`, name: "get_tide", input: { port: "Hull" } }],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `c${n}`, content }] },
    { role: "assistant", content: "At six." },
  ];
  const folder = scratch();
  await toolroom([
    "import",
    file({ tools: [tide], messages: Array.from({ length: rounds }, round).flat() }),
    "-o",
    folder,
  ]);
  if (model) editProject(folder, (project) => Object.assign(project, { model, dialect: undefined }));
  return folder;
}

/** In a window that is running already, opens it, scrolls through it, steps back to its last result and forward again. */
async function use(own, folder) {
  writeFileSync(join(own.home, "settings.json"), JSON.stringify({ recent: [folder] }));
  const window = await own.launch(file(tide));
  await window.press(Key.Control, "k");
  await window.focusIs("Search or run");
  await window.type(`Recent ${basename(folder)}`);
  const start = performance.now();
  await window.press(Key.Enter);
  await window.sees(".header_project", basename(folder));
  await window.click("Step", ".header");
  await window.sees(".step_transcript", "At six.");
  await window.browser.executeAsync(async (done) => {
    const box = document.querySelector("main .scroll");
    for (let part = 10; part >= 0; part--)
      await new Promise((next) =>
        requestAnimationFrame(() => next(box.scrollTo(0, (box.scrollHeight * part) / 10))),
      );
    done();
  });
  for (const [key, at] of [
    ["[", "5 Answer"],
    ["[", "4 Send results"],
    ["]", "5 Answer"],
    ["]", "done"],
  ]) {
    await window.press(Key.Control, key);
    await window.isAt(at);
  }
  const time = performance.now() - start;
  await sleep(REST);
  const memory = pss(descendants(window.driver.pid));
  await window.driver.end();
  return { time, memory };
}

test("ten times the result, and ten times the steps", { timeout: 900_000 }, async () => {
  const sizes = [
    [1, 100],
    [1, 200_000],
    [1, 2_000_000],
    [50, 100],
    [500, 100],
    [1, 200_000, "gemini-3-pro"],
    [1, 2_000_000, "gemini-3-pro"],
  ];
  // One for all: each further Xvfb would take a share of the libraries, and lower the later figures.
  const own = await desktop();
  const works = sizes.map((size) => async () => use(own, await conversation(...size)));
  const [least, ...others] = (await inTurns(RUNS, works)).map(medians);
  for (const [what, both] of [
    ["a result of 200 KB, of 2 MB", others.slice(0, 2)],
    ["200 steps, 2,000", others.slice(2, 4)],
    ["a result of 200 KB, of 2 MB, on Gemini", others.slice(4)],
  ]) {
    ratio(
      `open, scroll and step with ${what}`,
      both.map(({ time }) => time),
      12,
    );
    ratio(
      "the memory that this adds to the least conversation's",
      both.map(({ memory }) => memory - least.memory),
      12,
      megabytes,
    );
  }
});

test("a long stream", async () => {
  const events = longStream(forms.anthropic, 100_000);
  const server = await provider(async (response) => {
    openStream(response);
    for (let at = 0; at < events.length; at += 250)
      await sleep(10, response.write(sse(events.slice(at, at + 250))));
    response.end();
  });
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch();
  await window.advance("2 Call");
  await window.browser.execute(() => {
    globalThis.frames_ = [];
    const tick = () => requestAnimationFrame(() => tick(frames_.push(performance.now())));
    tick();
  });
  await window.advance("done");
  const gaps = (await window.browser.execute(() => frames_)).map(
    (time, index, all) => time - (all[index - 1] ?? time),
  );
  report(
    "a stream of 100,000 events: between frames, 95th percentile and longest",
    `${ms(quantile(gaps, 0.95))}, ${ms(quantile(gaps, 1))}`,
  );
  expect(quantile(gaps, 1)).toBeLessThan(500);
});
