// For everyone: contrast and names, the keyboard alone, zoom, and text that stays text.

import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import axe from "axe-core";
import { expect, test } from "vitest";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { file, project, tide } from "../support/files";
import { provider, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

test.for(["Adwaita", "Adwaita:dark"])(
  "axe finds nothing serious in any view or dialog, in %s",
  { timeout: 400_000 },
  async (GTK_THEME) => {
    const server = await steadyProvider(reply("anthropic", { calls: [["c1", "search", {}]] }));
    const window = await (
      await desktop({ env: { GTK_THEME }, ...connectedTo(server.url, "anthropic") })
    ).launch();
    await window.browser.execute(axe.source);
    expect(await window.browser.execute(() => matchMedia("(prefers-color-scheme: dark)").matches)).toBe(
      GTK_THEME.endsWith("dark"),
    );
    const look = async (place) => {
      await window.settled();
      const found = await window.browser.executeAsync((done) =>
        globalThis.axe.run({ resultTypes: ["violations"] }).then(({ violations }) => done(violations)),
      );
      const serious = found.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect
        .soft(
          serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 300)}`)),
          place,
        )
        .toEqual([]);
    };
    await window.click("Two cities at once");
    await window.click("Retry this reply");
    await window.click("Write it myself");
    await look("a suggestion");
    await window.click("Support desk");
    await window.click("Oversized result");
    await look("Step");
    await window.click("Edit the results");
    await look("a result being written");
    await window.click("Budget", ".header");
    await look("Budget");
    await window.click("Check", ".header");
    await window.click("Add checks");
    await window.fill("Checks", "Refund it => refund_order");
    await look("Add checks");
    await window.click("Add", ".dialog");
    await window.click("Run", ".action-bar");
    await window.sees(".check_scores", "0 of 3");
    await look("Check");
    await window.click("refund_order", ".sidebar");
    await window.click("Side by side");
    await window.click("More");
    await look("Design");
    await window.click("Code");
    await look("Code");
    const dialogs = [
      "Connections",
      "MCP servers",
      "Serve this",
      "Tools by provider",
      "Changes since",
      "Import tools",
      "Add a provider's",
      "Request settings",
      "Model details",
      "Shortcuts",
      "Draft checks",
      "Improve descriptions",
      "Connect an agent",
      "Targets",
    ];
    for (const name of dialogs) {
      await window.command(name);
      await expect.poll(() => window.count(".dialog")).toBe(1);
      await look(name);
      await window.press(Key.Escape);
    }
    await window.press(Key.Control, "k");
    await look("the palette");
  },
);

test("a tool is made, stepped and checked by keyboard alone, and the focus always shows", async () => {
  const window = await openWindow(project({ tools: [] }));
  const focus = () => {
    const own = document.activeElement;
    const marked = (element) =>
      element &&
      (getComputedStyle(element).outlineStyle !== "none" || getComputedStyle(element).boxShadow !== "none");
    return [
      own.getAttribute("aria-label") ?? own.textContent.trim(),
      own === document.body || Boolean(marked(own) || marked(own.closest(".cm-editor, .code-editor"))),
    ];
  };
  const tabTo = async (label) => {
    for (let presses = 0; presses < 80; presses++) {
      const [name, shows] = await window.browser.execute(focus);
      expect(shows || presses === 0, name).toBe(true);
      if (name.startsWith(label) && name.length < 60) return;
      await window.press(Key.Tab);
    }
    expect.fail(`Tab never reaches “${label}”`);
  };
  await window.press(Key.Control, "t");
  await window.focusIs("Tool name");
  await window.type(`get_tide${Key.Enter}`);
  await tabTo("Add a parameter");
  await window.press(Key.Enter);
  await window.focusIs("Name of parameter");
  await window.type(`port${Key.Enter}`);
  await window.advance("3 Execute");
  await tabTo("Result of get_tide");
  await window.type("At six.");
  await window.advance("4 Send results");
  await window.advance("5 Answer");
  await window.type("Six.");
  await window.advance("done");
  await tabTo("Make this a check");
  await window.press(Key.Enter);
  await window.press(Key.Control, "/");
  await window.sees(".shortcuts", "Go to Check");
  expect(JSON.parse(await window.saved())).toMatchObject({
    tools: [{ schema: { properties: { port: {} } } }],
    checks: [{ prompt: "Use get_tide." }],
  });
});

test("long names, right-to-left text and a zoom of 200% fit, and the size, panes and zoom are remembered", async () => {
  const own = await desktop();
  const folder = project({}, { name: "long_".repeat(40), description: "يعطي موعد المد التالي في ميناء." });
  const window = await own.launch(folder);
  const spills = () =>
    [...document.querySelectorAll(".header, .footer, main, main .scroll, .sidebar")]
      .filter((part) => part.clientWidth > 0 && part.scrollWidth > part.clientWidth + 1)
      .map((part) => part.outerHTML.slice(0, 80));
  const sizes = (shown) =>
    shown.browser.execute(() => [innerWidth, document.querySelector(".inspector").clientWidth]);
  expect(
    await window.browser.execute(
      () => getComputedStyle(document.querySelector("[aria-label=Description]")).direction,
    ),
  ).toBe("rtl");
  own.run("xdotool", "windowsize", "--sync", window.xid(), "1300", "800");
  await window.press(Key.Control, "j");
  for (let notch = 0; notch < 5; notch++) await window.press(Key.Control, "=");
  await expect.poll(() => sizes(window)).toEqual([650, 0]);
  for (const view of "1234") {
    await window.press(Key.Control, view);
    await window.settled();
    expect(await window.browser.execute(spills), `view ${view}`).toEqual([]);
  }
  await window.quit();
  const again = await own.launch(folder);
  await expect.poll(() => sizes(again)).toEqual([650, 0]);
});

test("at 1024 × 700 no label, chip or choice is cut", async () => {
  const window = await openWindow();
  window.desktop.run("xdotool", "windowsize", "--sync", window.xid(), "1024", "700");
  const cut = () => {
    const isCut = (element) => {
      if (!element.matches("select")) return element.scrollWidth > element.clientWidth;
      // A select has no scroll width, so it is measured against a copy that nothing squeezes.
      const free = element.parentElement.appendChild(element.cloneNode(true));
      free.style.cssText = "position: fixed; max-width: none";
      const wanted = free.offsetWidth;
      free.remove();
      return wanted > element.offsetWidth;
    };
    const all = document.querySelectorAll(".ellipsis, .step_cycle li *, .schema_chip input, select");
    return [...all]
      .filter((element) => element.clientWidth > 0 && isCut(element))
      .map(({ outerHTML }) => outerHTML);
  };
  const look = async () => {
    await window.settled();
    expect(await window.browser.execute(cut)).toEqual([]);
  };
  await window.click("Support desk");
  await window.click("Order not found");
  for (let steps = 0; steps < 4; steps++) {
    await look();
    await window.click("Back");
  }
  await window.click("lookup_customer", ".sidebar");
  await window.choose("Constraints and actions for email", "format");
  await window.type(`date-time${Key.Enter}`);
  await window.control("format of email");
  await window.click("Code");
  await look();
});

test("a pane is resized by dragging and by keys, folds, and comes back as wide", async () => {
  const window = await openWindow(file(tide));
  const width = () => window.browser.execute(() => document.querySelector(".sidebar").clientWidth);
  const origin = await window.browser.$("[aria-label='Resize the project pane']");
  await window.browser.action("pointer").move({ origin }).down().move({ x: 300, y: 300 }).up().perform();
  await expect.poll(width).toBe(300);
  await window.focusIs("Resize the project pane");
  await window.press(Key.ArrowRight);
  await expect.poll(width).toBe(324);
  await window.press(Key.Enter);
  await expect.poll(width).toBe(0);
  await window.press(Key.Control, "f");
  await window.focusIs("Filter the tools");
  expect(await width()).toBe(324);

  // A window that is too narrow squeezes the panes, and gives their widths back when it grows.
  const resize = (to) => window.desktop.run("xdotool", "windowsize", "--sync", window.xid(), to, "700");
  const widths = () =>
    window.browser.execute(() =>
      [".sidebar", "main", ".inspector"].map((css) => document.querySelector(css).clientWidth),
    );
  resize("900");
  await expect.poll(widths).toEqual([278, 380, 240]);
  resize("1380");
  await expect.poll(width).toBe(324);
});

test("a menu opens, chooses and closes by keys, and its button closes it too", async () => {
  const window = await openWindow(file(tide));
  const focused = () => window.browser.execute(() => document.activeElement.textContent);
  for (const menus of [1, 0]) {
    await window.click("Tool actions");
    await expect.poll(() => window.count(".menu")).toBe(menus);
  }
  await window.focusIs("Tool actions");
  await window.press(Key.ArrowDown);
  await expect.poll(focused).toBe("Duplicate");
  await window.press(Key.Escape);
  await window.focusIs("Tool actions");
  await window.press(Key.Enter);
  await expect.poll(focused).toBe("Duplicate");
  await window.press(Key.ArrowDown);
  await expect.poll(focused).toBe("Delete");
  await window.press(Key.Enter);
  await window.sees(".sidebar", "No tools yet.");
});

test("markup in a reply or a result loads nothing, and a link opens in the browser only on a click", async () => {
  const spy = await provider();
  const markup = `<img src="${spy.url}/a"><script>fetch("${spy.url}/b")</script> ![c](${spy.url}/c)`;
  const model = await provider(
    reply("anthropic", {
      text: `${markup} See ${spy.url}/docs.`,
      calls: [["c1", tide.name, { port: markup }]],
    }),
  );
  const opener = file('#!/bin/sh\necho "$1" > "$0.log"\n', "xdg-open");
  chmodSync(opener, 0o755);
  const env = { PATH: `${dirname(opener)}:${process.env.PATH}` };
  const window = await (await desktop({ env, ...connectedTo(model.url, "anthropic") })).launch(
    project({}, { results: [{ name: markup, answer: { text: markup } }] }),
  );
  await window.click("Step", ".header");
  await window.fill("Question", markup);
  await window.click("Run on");
  await window.sees(".step_answer", markup);
  const blocked = await window.browser.executeAsync(
    (url, done) =>
      fetch(url).then(
        () => done(false),
        () => done(true),
      ),
    spy.url,
  );
  await window.browser.execute((url) => location.assign(url), spy.url);
  await window.click(`${spy.url}/docs`);
  await expect
    .poll(() => readFileSync(join(dirname(opener), "xdg-open.log"), "utf8"))
    .toBe(`${spy.url}/docs\n`);
  expect([blocked, await window.count("#root :is(img, script)"), spy.requests]).toEqual([true, 0, []]);
});

test("a long conversation shows its end, and the rest on request", async () => {
  const messages = Array.from({ length: 150 }, (_, n) => ({
    role: n % 2 ? "assistant" : "user",
    content: `Step ${n}.`,
  }));
  const window = await openWindow(file({ model: "claude-opus-5", messages }));
  await window.click("Step", ".header");
  await window.sees(".wire", "90 earlier steps");
  expect(await window.text(".wire, .step_transcript")).not.toContain("Step 40.");
  await window.click("90 earlier steps");
  await window.click("Show earlier");
  for (const part of [".wire", ".step_transcript"]) await window.sees(part, "Step 40.");
});
