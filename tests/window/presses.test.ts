// Keys and clicks that come early, come twice or cannot do anything.

import { expect, test } from "vitest";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { file, project, tide } from "../support/files";
import { heldStream, json, provider } from "../support/provider";
import { beforeTheAnswer, doubleClick } from "../support/timing";
import { Key } from "../support/window";

test("text typed before the engine has answered a press goes to the field that the press brings up", async () => {
  const window = await openWindow(file(tide));
  await beforeTheAnswer(window, async () => {
    await window.press(Key.Control, "t");
    await window.type("get_wind");
    expect((await window.textsNow("[data-tool]")).length).toBe(1);
  });
  await window.type(`_speed${Key.Enter}`);
  await window.sees(".sidebar", "get_wind_speed");

  await window.click("Step", ".header");
  await window.fill("Question", "Windy?");
  await beforeTheAnswer(window, async () => {
    await window.press(Key.Control, Key.Enter);
    await window.type("Very.");
    await window.press(Key.Control, Key.Enter);
    await window.type("And to");
  });
  await window.type("morrow?");
  expect(await window.texts(".step_transcript :is(.prose, textarea)")).toEqual([
    "Windy?",
    "Very.",
    "And tomorrow?",
  ]);
});

test("a result typed straight after Go on here is kept", async () => {
  const window = await openWindow(file(tide));
  await window.advance("3 Execute");
  await window.click("Retry this reply");
  await window.fill("The model's text", "No idea.");
  await window.advance("done");
  await window.click("Compare");
  const goOn = await window.control("Go on here", ".step_comparison > section:has(.step_call)");
  await beforeTheAnswer(window, async () => {
    await goOn.click();
    await window.type("At six o'");
    expect(await window.textsNow(".step_result-editor")).toEqual([]);
  });
  await window.type("clock");
  await window.advance("4 Send results");
  await window.sees(".wire", "At six o'clock");
});

test("a press that can do nothing says why", async () => {
  const window = await openWindow(project({ tools: [] }));
  const says = async (keys, text) => {
    await window.press(Key.Control, ...keys);
    await window.sees(".notice", text);
  };
  await says(["z"], "nothing to undo");
  await says([Key.Shift, "z"], "nothing to redo");
  await says([Key.Enter], "Open a tool to step");
  await says(["["], "works in the Step view");
  await window.command("Delete this tool");
  await window.sees(".notice", "Open a tool in Design first");
  await window.press(Key.Control, "2");
  await says(["["], "This is the first step");
  await says(["]"], "This is the last step");
  await window.command("Import tools");
  await says([Key.Enter], "nothing to submit");
});

test("Stop and a second Ask say what happened, and a double click on Ask does not press Stop", async () => {
  const held = heldStream([{ type: "ping" }]);
  const server = await provider(held.answer, json({ error: { message: "Bad request" } }, 400));
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch();
  await window.advance("2 Call");
  await doubleClick(window, "Ask the model");
  await window.control("Stop");
  await window.press(Key.Control, Key.Enter);
  await window.sees(".notice", "already on its way");
  await expect.poll(() => server.requests.length).toBe(1);
  expect(held.closed).toBe(false);
  await window.click("Stop");
  await window.sees(".notice", "Stopped.");
  await window.press(Key.Control, Key.Enter);
  await window.sees(".step_flight", "It failed at");
});

test("a dialog that is submitted twice acts once", async () => {
  const window = await openWindow(file(tide));
  await window.command("Add checks");
  await window.fill("Checks", "Hi => no call");
  await beforeTheAnswer(window, async () => {
    await window.press(Key.Control, Key.Enter);
    await window.press(Key.Control, Key.Enter);
  });
  expect(JSON.parse(await window.saved()).checks).toHaveLength(1);
});
