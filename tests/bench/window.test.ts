// How long the window makes a person wait.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { binary, file, outside, scratch, tide } from "../support/files";
import { longStream, openStream, provider, sse } from "../support/provider";
import { forms } from "../support/replies";
import { Key } from "../support/window";
import { descendants, median, megabytes, ms, pss, quantile, ratio, report } from "./measure";

/** Types with real key events. Gives the time from each to the frame after it, and to the frame with its counts. */
async function typing(
  window,
  text = "the quick brown fox jumps over the lazy dog and back again ".repeat(2),
  delay = 120,
) {
  await sleep(1000);
  await window.browser.execute(() => {
    globalThis.waits = { painted: [], counted: [] };
    const afterFrame = (list, start) =>
      requestAnimationFrame(() => setTimeout(() => list.push(performance.now() - start)));
    let pressed = 0;
    const onKey = ({ timeStamp }) => {
      pressed = timeStamp;
      afterFrame(waits.painted, timeStamp);
    };
    addEventListener("keydown", onKey, true);
    for (const total of document.querySelectorAll(".footer .total"))
      new MutationObserver(() => afterFrame(waits.counted, pressed)).observe(total, {
        characterData: true,
        subtree: true,
      });
  });
  window.realKeys("type", "--delay", String(delay * 2), text);
  await sleep(1000);
  return window.browser.execute(() => waits);
}

async function describing(tools) {
  const window = await openWindow(tools);
  await window.click("Description");
  return window;
}

test("a key press to the painted character", async (context) => {
  const bare = await (await desktop()).drive(binary("examples/empty"));
  await bare.click("Bare");
  const slow = async (window) => quantile((await typing(window)).painted, 0.95);
  const [base, ours] = [
    await slow(bare),
    await slow(await describing(outside(context, "tools/mcp-github.json"))),
  ];
  ratio("key to character, 95th percentile: a bare text box, a description among 117 tools", [base, ours], 2);
  const window = await openWindow();
  await window.click("Support desk");
  await window.click("Oversized result");
  await window.click("Edit the results");
  await window.focusIs("Result of lookup_customer");
  report("the same in a 200 KB result", ms(await slow(window)));
});

test("a key press to fresh counts and findings", async (context) => {
  const { tools } = JSON.parse(readFileSync(outside(context, "tools/mcp-github.json"), "utf8"));
  const time = async (copies) => {
    const all = Array.from({ length: copies }, (_, n) =>
      tools.map((tool) => ({ ...tool, name: `${tool.name}_${n}` })),
    );
    // Each of these keys changes the count.
    return median(
      (await typing(await describing(file(all.flat())), "1,2;3,4;5,6;7,8;9,".repeat(3), 300)).counted,
    );
  };
  ratio("key to counts and findings, median: 117 tools, 1,170", [await time(1), await time(10)], 2);
});

/** A project whose one conversation has `rounds` of four steps, each with a result of about `bytes`. */
async function conversation(rounds, bytes) {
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
  return folder;
}

/** Opens it, scrolls through it, steps back to its last result and forward again. */
async function use(folder) {
  const own = await desktop();
  const start = performance.now();
  const window = await own.launch(folder);
  await window.click("Step", ".header");
  await window.sees(".transcript", "At six.");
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
  const measured = { time: performance.now() - start, memory: pss(descendants(window.driver.pid)) };
  await window.driver.end();
  return measured;
}

test("ten times the result, and ten times the steps", { timeout: 600_000 }, async () => {
  const measure = async (rounds, bytes) => {
    const runs = [];
    for (let run = 0; run < 3; run++) runs.push(await use(await conversation(rounds, bytes)));
    return { time: median(runs.map(({ time }) => time)), memory: median(runs.map(({ memory }) => memory)) };
  };
  const least = await measure(1, 100);
  for (const [what, both] of [
    ["a result of 200 KB, of 2 MB", [await measure(1, 200_000), await measure(1, 2_000_000)]],
    ["200 steps, 2,000", [await measure(50, 100), await measure(500, 100)]],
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
