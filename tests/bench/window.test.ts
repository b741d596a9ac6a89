// How long the window makes a person wait.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { outside } from "../support/files";
import { longStream, openStream, provider, sse } from "../support/provider";
import { forms } from "../support/replies";
import { ms, quantile, report } from "./measure";

/** Types with real key events, and times each from its arrival to the frame after it. */
async function typing(window, what) {
  await window.settled();
  await window.browser.execute(() => {
    globalThis.waits = [];
    const afterFrame = (start) =>
      requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - start)));
    addEventListener("keydown", () => afterFrame(performance.now()), true);
  });
  window.realKeys("type", "--delay", "120", "the quick brown fox jumps over the lazy dog and back again");
  await window.settled();
  const waits = await window.browser.execute(() => waits);
  report(
    `${what}: key to frame, median and 95th percentile`,
    `${ms(quantile(waits, 0.5))}, ${ms(quantile(waits, 0.95))}`,
  );
  expect(quantile(waits, 0.95)).toBeLessThan(100);
}

test("typing among 117 tools", async (context) => {
  const window = await openWindow(outside(context, "tools/mcp-github.json"));
  await window.click("Wire");
  await window.click("Description");
  await typing(window, "a description among 117 tools");
});

test("typing in a 200 KB result", async () => {
  const window = await openWindow();
  await window.click("Support desk");
  await window.click("Oversized result");
  await window.click("Edit the results");
  await window.focusIs("Result of lookup_customer");
  await typing(window, "a 200 KB result");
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
