// Takes the manual's screenshots from the real window. `./x pictures` runs this.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { localModel } from "../real/local-model";
import { agent, connectAgent } from "../support/agent";
import { chooser, harbour, WRITERS } from "../support/chooser";
import { connectedTo, desktop } from "../support/desktop";
import { file, project, root, scratch } from "../support/files";
import { provider } from "../support/provider";
import { reply } from "../support/replies";
import { pythonTools } from "../support/source";
import { Key } from "../support/window";

async function supportDesk(options = {}) {
  const window = await (await desktop(options)).launch();
  await window.click("Support desk");
  return window;
}

async function take(window, name, folder = join(root, "docs")) {
  // The pointer rests on nothing, and the last frame has time to reach the screen.
  await window.browser.action("pointer").move({ x: 600, y: 20 }).perform();
  await window.settled();
  await sleep(700);
  window.screenshot(join(folder, `${name}.png`));
}

test("The cycle, as an animation", async () => {
  const [window, frames] = [await (await desktop()).launch(), scratch()];
  window.desktop.run("xdotool", "windowsize", "--sync", window.xid(), "1200", "700");
  await take(window, "1 Package", frames);
  for (const step of ["2 Call", "3 Execute", "4 Send results", "5 Answer", "done"]) {
    await window.advance(step);
    await take(window, step, frames);
  }
  const animation = join(root, "docs/cycle.gif");
  window.desktop.run(
    "convert",
    "-delay",
    "260",
    join(frames, "*.png"),
    "+dither",
    "-layers",
    "optimize",
    animation,
  );
  expect(window.desktop.run("identify", animation).trim().split("\n")).toHaveLength(6);
});

test("A proposal, from the loopback model", async () => {
  const server = await chooser(WRITERS.learns);
  const folder = join(scratch(), "harbour");
  cpSync(harbour({ blank: true }), folder, { recursive: true });
  const window = await (
    await desktop(connectedTo(server.url, "anthropic", { model: "scripted-model" }))
  ).launch(folder);
  await window.command("Improve descriptions");
  await window.settled();
  await window.click("Improve", ".dialog footer");
  await window.sees(".check_judged", "Better");
  await take(window, "improve");
});

test("Step and Design", async () => {
  const window = await supportDesk();
  await window.click("Order not found");
  await window.isAt("done");
  for (const step of ["5 Answer", "4 Send results", "3 Execute"]) {
    await window.press(Key.Control, "[");
    await window.isAt(step);
  }
  await take(window, "step");
  await window.click("refund_order", ".sidebar");
  await window.sees("main input", "wrong_item");
  await take(window, "design");
});

test("Budget, in the dark", async () => {
  const window = await supportDesk({ env: { GTK_THEME: "Adwaita:dark" } });
  await window.click("Oversized result");
  await window.click("Budget", ".header");
  await window.sees(".budget_icicle", "audit_log");
  await take(window, "budget");
});

test("A paused agent", async () => {
  const server = await provider(reply("openai-chat", { calls: [["c1", "get_tide", { port: "Hull" }]] }));
  const window = await (await desktop()).launch(project({ tools: [] }));
  const env = await connectAgent(window, server.url);
  await window.select("Pause", "Pause at every step");
  void agent(env).catch(() => {});
  for (const waiting of ["request", "reply"]) {
    await window.sees(".action-bar", `Paused before the ${waiting}`);
    await window.settled();
    await window.press(Key.Control, Key.Enter);
  }
  await window.fill("Result of get_tide", "The tide tables are closed until Monday.");
  await take(window, "agent");
});

test("Write to code", async () => {
  const window = await (await desktop()).launch(file(pythonTools(), "tools.py"));
  await window.click("Allow and run");
  await window.click("Import 1 tool");
  await window.fill("Description", "The next high tide at a port, in local time.");
  await window.fill("Description of port", "The port's name.");
  await window.command("Write to code");
  await window.control("Write 2 edits");
  // The picture names no folder of the machine that took it.
  await window.browser.execute(() => {
    const about = document.querySelector(".dialog header p");
    about.textContent = about.textContent.replace(/\/.*/, "~/harbour.");
  });
  await take(window, "write");
});

describe("with the local model", () => {
  const model = localModel();
  const checks = [
    'Where is order 88213? => lookup_order(order_id = "88213")',
    "Do you ship to Iceland? => search",
    "What is your returns policy? => search",
    "Which orders has buyer@example.com made? => lookup_customer",
    "Thanks, that is all. => no call",
  ];

  test("Check, before and after a better description", { timeout: 900_000 }, async () => {
    const window = await supportDesk(model.connection("openai-chat"));
    const run = async () => {
      await window.click("Check", ".header");
      await window.click("Run", ".action-bar");
      await window.control("Stop", ".action-bar");
      await expect.poll(() => window.count("progress"), { timeout: 400_000 }).toBe(0);
      await window.sees(".check_scores", "of 15");
    };
    await window.command("Add checks");
    await window.fill("Checks", checks.join(Key.Enter));
    await window.click("Add", ".dialog");
    await run();
    await window.click("search", ".sidebar");
    await window.fill(
      "Description",
      "Search the shop's help pages. Use it for any question about shipping, returns or the shop's policies.",
    );
    await run();
    await take(window, "check");
  });
});
