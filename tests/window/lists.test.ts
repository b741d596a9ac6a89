// An item of a list is known by what it is, and what a list shows is what is acted on.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { openWindow } from "../support/desktop";
import { file, project, tide } from "../support/files";
import { beforeTheAnswer, doubleClick } from "../support/timing";
import { Key } from "../support/window";

const text = { type: "string" };
const withProperties = (properties) => file({ ...tide, input_schema: { type: "object", properties } });

/** Whether the element can be seen at its own centre. */
const isInSight = (window, css) =>
  window.browser.execute((css) => {
    const element = [...document.querySelectorAll(css)].at(-1);
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + Math.min(height / 2, 20)));
  }, css);

test("a refused name stays with its row when rows move, and goes when the row is deleted", async () => {
  const window = await openWindow(withProperties({ a: text, b: text, c: text }));
  const names = () => window.texts(".schema_schema-row .schema_name input");
  await window.fill("Name of b", `c${Key.Enter}`);
  await window.sees("[data-row='/properties/b'] .commit-field_refusal", "c");
  await window.choose("Constraints and actions for a", "Delete");
  expect(await window.count("[data-row='/properties/b'] .commit-field_refusal")).toBe(1);
  await window.choose("Constraints and actions for b", "Delete");
  expect([await names(), await window.count(".commit-field_refusal")]).toEqual([["c"], 0]);
});

test("a row keeps the focus when its rename, its move or an insertion before it is undone and redone", async () => {
  const window = await openWindow(withProperties({ a: text, b: text, pick: { anyOf: [text, text] } }));
  const keepsFocus = async (now, undone) => {
    await window.click(now);
    const field = await window.browser.getActiveElement();
    await window.press(Key.Control, "z");
    await window.focusIs(undone);
    await window.press(Key.Control, Key.Shift, "z");
    await window.focusIs(now);
    expect(await window.browser.getActiveElement()).toEqual(field);
  };
  await window.fill("Name of b", `c${Key.Enter}`);
  await keepsFocus("Description of c", "Description of b");
  await window.choose("Constraints and actions for option 1", "Duplicate");
  await keepsFocus("Description of option 3", "Description of option 2");
  await window.fill("Description of option 3", "The last.");
  await window.click("Move option 3: drag, or press up or down");
  await window.press(Key.ArrowUp);
  await keepsFocus("Description of option 2", "Description of option 3");
  expect((await window.schema()).properties.pick.anyOf[1].description).toBe("The last.");
});

test("a double click removes one choice value, whether the engine answers between the clicks or after", async () => {
  const window = await openWindow(withProperties({ size: { ...text, enum: [..."abcdef"] } }));
  const values = async () => (await window.schema()).properties.size.enum.join("");
  await doubleClick(window, "Remove a from size");
  expect(await values()).toBe("bcdef");
  const [b, d] = [await window.control("Remove b from size"), await window.control("Remove d from size")];
  await beforeTheAnswer(window, async () => {
    for (const button of [b, b, d]) await button.click();
  });
  expect(await values()).toBe("cef");
});

test("saved results, list items, calls and checks are each removed once, and the right one", async () => {
  const results = [..."ABCD"].map((name) => ({ name, answer: { text: name } }));
  const schema = { type: "object", properties: { ports: { type: "array", items: text } } };
  const window = await openWindow(project({}, { results, schema }));
  const removeFirstTwiceThenThird = async (css) => {
    await window.settled();
    await beforeTheAnswer(window, () =>
      window.browser.execute((css) => {
        const buttons = document.querySelectorAll(css);
        for (const index of [0, 0, 2]) buttons[index].click();
      }, css),
    );
  };
  await removeFirstTwiceThenThird(".design_kept > .icon");
  expect(JSON.parse(await window.saved()).tools[0].results.map(({ name }) => name)).toEqual(["B", "D"]);

  await window.click("JSON", ".trial");
  await window.fill("Arguments as JSON", '{"ports": ["A", "B", "C", "D"]}');
  await window.click("Form", ".trial");
  await removeFirstTwiceThenThird(".trial .arguments_field-state .icon");
  expect(await window.texts(".trial textarea")).toEqual(["B", "D"]);

  await window.click("Step", ".header");
  await window.fill("Question", "Tides?");
  await window.advance("2 Call");
  for (const [index, port] of [..."ABCD"].entries()) {
    await window.click("Call get_tide");
    await window.click("JSON", `[data-draft-call="${index}"]`);
    await window.fill("Arguments as JSON", port, `[data-draft-call="${index}"]`);
  }
  await removeFirstTwiceThenThird("[data-draft-call] > header > .icon");
  expect(await window.texts("[data-draft-call] .cm-line")).toEqual(["B", "D"]);

  await window.command("Add checks");
  await window.fill("Checks", [..."ABCD"].map((prompt) => `${prompt} => no call`).join(Key.Enter));
  await window.click("Add", ".dialog");
  await removeFirstTwiceThenThird(".check_checks .check_end .icon");
  expect(await window.texts(".check_checks textarea")).toEqual(["B", "D"]);
});

test("the pencil beside a result puts the caret in that result", async () => {
  const window = await openWindow();
  await window.click("Two cities at once");
  await window.click("Edit the results", '[data-call="1"]');
  await expect
    .poll(() => window.count('[data-call="1"] .cm-focused, [data-call="1"]:focus-within'))
    .toBeGreaterThan(0);
  expect(await window.count('[data-call="0"]:focus-within')).toBe(0);
});

test("the import picker takes only the rows that its filter shows", async () => {
  const window = await openWindow(file(tide));
  await window.paste("- {name: get_wind}\n- {name: set_wind}\n- {name: get_rain}");
  await window.fill("Filter the import", "wind");
  await window.sees(".dialog", "The filter hides 1 tool");
  await window.type(Key.Enter);
  await expect.poll(() => window.texts("[data-tool] .mono")).toEqual(["get_tide", "get_wind", "set_wind"]);
});

test("conversations take the room that the sidebar has, and the open one is always in sight", async () => {
  const window = await openWindow(file(tide));
  const add = async (count) => {
    for (let made = 0; made < count; made++) {
      await window.click("New conversation");
      await window.focusIs("Question");
      await window.type("Hi");
      await window.advance("2 Call");
    }
  };
  await add(12);
  for (const row of [":first-child", ":last-child"])
    expect(await isInSight(window, `.conversations .list-row${row}`)).toBe(true);
  window.desktop.run("xdotool", "windowsize", "--sync", window.xid(), "1024", "600");
  await add(5);
  expect(await isInSight(window, ".conversations [aria-current=true]")).toBe(true);
});

test("Wire scrolls to the step in view", async () => {
  const messages = Array.from({ length: 41 }, (_, n) => ({
    role: n % 2 ? "assistant" : "user",
    content: `Step ${n}.`,
  }));
  const window = await openWindow(file({ model: "claude-opus-5", messages }));
  await window.click("Step", ".header");
  await window.sees(".wire", "Step 40.");
  await expect.poll(() => isInSight(window, ".wire .wire_line[data-tone=user]")).toBe(true);
  await window.browser.execute(() => document.querySelector(".wire").scrollTo(0, 0));
  await window.click("Request", ".step_reply:nth-last-of-type(2)");
  await window.sees(".wire", "An earlier request");
  await expect.poll(() => isInSight(window, ".wire .wire_line[data-tone=user]")).toBe(true);
  expect(await isInSight(window, ".wire > .callout")).toBe(true);
});

test("a long list of parameters draws the rows in sight, and the keyboard reaches the others", async () => {
  const wordy = { ...text, description: "A sentence that makes the row taller than most. ".repeat(5) };
  const properties = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`p${n}`, wordy]));
  const window = await openWindow(withProperties({ ...properties, p80: { type: "array" } }));
  const row = (name) => `[data-row="/properties/${name}"]`;
  expect(await window.count("[data-row]")).toBeLessThan(30);
  await window.click("p80", "[data-rule=array-without-items]");
  await window.focusIs("Type of p80");
  await expect.poll(() => isInSight(window, row("p80"))).toBe(true);
  await window.fill("Name of p80", `ports${Key.Enter}`);
  await window.control("Type of ports");
  await window.type(Key.ArrowDown.repeat(20));
  await window.focusIs("Name of p100");

  await window.browser.execute(() => document.querySelector("main .scroll").scrollTo(0, 0));
  await expect.poll(() => window.count(row("p1"))).toBe(1);
  expect(await window.count(row("p50"))).toBe(0);
  await window.focusIs("Name of p100");
  await window.click("Add a parameter");
  await window.focusIs("Name of parameter");
  await window.type(`last${Key.Enter}`);
  await window.control("Type of last");
  expect(await isInSight(window, row("last"))).toBe(true);
});

test("the parameter that makes a list long gets the focus", async () => {
  const properties = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`p${n}`, text]));
  const window = await openWindow(withProperties(properties));
  await window.click("Add a parameter");
  await window.focusIs("Name of parameter");
  await window.type(`last${Key.Enter}`);
  await expect.poll(async () => Object.keys((await window.schema()).properties).at(-1)).toBe("last");
  expect(await isInSight(window, '[data-row="/properties/last"]')).toBe(true);
});

test("a description is as tall as its text after the window has been narrowed", async () => {
  const window = await openWindow(withProperties({ a: { ...text, description: "The method to execute" } }));
  const height = async () => (await window.control("Description of a")).getSize("height");
  const before = await height();
  window.desktop.run("xdotool", "windowsize", "--sync", window.xid(), "1024", "700");
  await expect.poll(() => window.count("[data-stacked]")).toBe(1);
  expect(await height()).toBe(before);
});

test("a notice does not cover a dialog that is opened later", async () => {
  const window = await openWindow(withProperties({ a: text }));
  await window.choose("Tool actions", "Delete");
  await window.sees(".notice", "Undo");
  await sleep(600);
  await window.command("Add checks");
  expect(await window.count(".notice")).toBe(0);
  await window.press(Key.Escape);
  await window.sees(".notice", "Undo");
});
