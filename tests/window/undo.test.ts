// Where background work meets the user: undo, marks, unfinished edits and notices.

import { expect, test } from "vitest";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { editProject, project } from "../support/files";
import { json, provider, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

/** An answer that waits until `release` is called. */
function held(answer) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { release, answer: (...both) => released.then(() => answer(...both)) };
}

test("what arrives out of sight is marked, and undo takes back the typing around it", async () => {
  const late = held(reply("anthropic", { text: "Take an umbrella." }));
  const failing = held(json({ error: { message: "Out of order" } }, 400));
  const server = await provider(late.answer, failing.answer);
  const own = await desktop(connectedTo(server.url, "anthropic"));
  let window = await own.launch();
  await window.advance("2 Call");
  await window.press(Key.Control, Key.Enter);
  await window.click("New conversation");
  await window.fill("Question", "And tomorrow?");
  await window.advance("2 Call");
  await window.press(Key.Control, Key.Enter);
  await window.click("get_weather", ".sidebar");
  await expect.poll(() => window.count("[data-mark=busy]")).toBe(2);
  const before = await window.saved();

  await window.click("Description");
  await window.type("Typed meanwhile.");
  late.release();
  failing.release();
  await expect.poll(() => window.count("[data-mark=arrived], [data-mark=failed]")).toBe(2);
  await window.click("Step", ".header");
  await window.sees(".step_flight", "Out of order");
  await window.press(Key.Control, "z");
  await window.sees(".notice", "Undid the change to the description of get_weather");
  expect(await window.saved()).toBe(before);
  await window.quit();

  window = await own.launch();
  await (await window.browser.$("[data-mark=arrived]")).click();
  await window.sees(".step_transcript", "Take an umbrella.");
  expect(await window.count("[data-mark=arrived]")).toBe(0);
});

test("an unfinished edit is marked, and outlasts the pencil and a restart", async () => {
  const own = await desktop();
  let window = await own.launch();
  await window.advance("2 Call");
  await window.click("Edit this question");
  await window.fill("Question", "Half a quest");
  await window.click("Forward");
  await window.sees(".step_said", "edit waits");
  await window.click("Design", ".header");
  expect(await window.count("[data-mark=unfinished]")).toBe(1);
  await window.quit();

  window = await own.launch();
  await window.click("Step", ".header");
  await window.sees("[data-unfinished]", "Half a quest");
  await window.click("Edit this question");
  await window.sees("[data-spot=composer]", "Half a quest");
  await window.click("Discard the edit");
  await window.isAt("2 Call");
  expect(await window.count("[data-unfinished]")).toBe(0);

  // A shortcut does nothing behind a dialog.
  await window.press(Key.Control, "i");
  await window.press(Key.Control, Key.Shift, Key.Enter);
  await window.sees(".notice", "Close this dialog first");
  await window.press(Key.Escape);

  await window.select("Dialect on show", "OpenAI Responses");
  await window.click("Code");
  await window.sees(".wire > .callout", "A preview for");
  await window.click("Copy");
  await window.sees(".notice", "A preview for");
});

test("a type is chosen by typing its name, and the letters on the way change nothing", async () => {
  const folder = project();
  editProject(folder, ({ tools }) => {
    tools[0].schema.properties = { port: { type: "integer", minimum: 1 } };
  });
  const window = await openWindow(folder);
  const port = async () => (await window.schema()).properties.port;
  await window.click("Name of port");
  await window.type(`${Key.Tab}number`);
  expect(await port()).toEqual({ type: "number", minimum: 1 });
  await window.type("integer");
  expect(await port()).toEqual({ type: "integer", minimum: 1 });
  await window.type(`nul${Key.Escape}`);
  await window.type(`n${Key.Tab}`);
  expect(await port()).toEqual({ type: "number", minimum: 1 });
  await window.focusIs("Description of port");
});

test("a failing check stays listed while it is edited, and refused text waits in its field", async () => {
  const server = await steadyProvider(reply("anthropic", { text: "No idea." }));
  const folder = project();
  editProject(folder, (own) => {
    own.checks = [
      { prompt: "Flood?", expect: "get_tide" },
      { prompt: "Hello", expect: "no call" },
    ];
  });
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(folder);
  await window.press(Key.Control, "4");
  await window.click("Run", ".action-bar");
  await window.sees(".check_scores", "3 of 6");
  await window.click("Only those that fail");
  await window.fill("Prompt of check 1", "High water?");
  await window.fill("Expectation of check 1", "get_tide(harbour = ");
  await window.press(Key.Control, "1");
  await window.sees(".notice", "waits in its field");
  await window.press(Key.Control, "4");
  await window.click("Expectation of check 1");
  await window.type(`${Key.End}Hull)${Key.Enter}`);
  await window.sees(".check_checks", "get_tide has no parameter harbour");
  await window.press(Key.Control, Key.Enter);
  await window.sees(".notice", "cannot pass");
  expect(server.requests).toHaveLength(6);
  await window.fill("Expectation of check 1", `get_tide(port = Hull)${Key.Enter}`);
  expect(await window.text(".notice_notices")).not.toContain("cannot pass");
});

test("undo scrolls to a check that is out of sight", async () => {
  const folder = project();
  editProject(folder, (own) => {
    own.checks = Array.from({ length: 80 }, (_, n) => ({ prompt: `Tide ${n + 1}?`, expect: "get_tide" }));
  });
  const window = await openWindow(folder);
  await window.press(Key.Control, "4");
  await window.settled();
  await window.browser.execute(() => document.querySelector("main .scroll").scrollTo(0, 3400));
  await window.fill("Prompt of check 64", "Changed?");
  await window.press(Key.Control, "1");
  await window.settled();
  await window.press(Key.Control, "z");
  await window.sees(".notice", "Undid the change to the checks");
  await window.sees('[data-spot="prompt of check 64"]', "Tide 64?");
});
