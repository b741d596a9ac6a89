import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { desktop, openWindow } from "../support/desktop";
import { file, scratch, tide, USUAL_DIALECTS } from "../support/files";
import { Key } from "../support/window";

async function call(window, position, city) {
  await window.click("Call get_weather");
  await window.fill("city", city, `[data-draft-call="${position}"]`);
}

test("fault tools-lost-on-save: a parallel round and a branch are all there after a close", async () => {
  const machine = await desktop();
  let window = await machine.launch();
  expect(await window.count(".step_cycle li")).toBe(5);
  await window.advance("2 Call");
  await call(window, 0, "Lisbon");
  await call(window, 1, "Atlantis");
  await window.advance("3 Execute");

  const before = await window.total();
  await window.focusIs("Result of get_weather");
  await window.type('{"rain": true}');
  await window.sees('[data-call="0"] .cost', "tokens, sent again");
  expect(await window.total()).toBeGreaterThan(before);
  await window.advance("3 Execute");
  await window.sees(".notice.error", "(call_2) has no result yet");
  await window.sees('[data-call="1"]:focus-within', "Atlantis");
  await window.click("Error", '[data-call="1"]');
  await window.fill("Result of get_weather", "No such city.", '[data-call="1"]');
  await window.advance("4 Send results");
  await window.advance("5 Answer");
  await window.sees(".wire .wire_fresh", '"is_error": true');
  await window.type("Take an umbrella.");
  await window.advance("done");

  await window.click("Edit the results", '[data-call="1"]');
  await window.isAt("3 Execute");
  await window.fill("Result of get_weather", "", '[data-call="1"]');
  await window.click("Decline", '[data-call="1"]');
  await window.sees('[data-call="1"] .cm-content', "Action declined by user");
  await window.advance("4 Send results");
  await window.advance("5 Answer");
  await window.type("Half written");
  await window.choose("Tool choice", "get_weather");
  await window.click("get_weather", ".sidebar");
  await window.click("Strict");
  await window.click("Step", ".header");
  await window.sees(".step_branches", "Branch 2 of 2");
  const wire = await window.copied("Copy");
  await window.quit();

  window = await machine.launch();
  await window.isAt("5 Answer");
  await window.sees(".step_composer textarea", "Half written");
  expect(await window.copied("Copy")).toBe(wire);
  expect(JSON.parse(wire)).toMatchObject({
    tools: [{ strict: true }],
    tool_choice: { type: "tool", name: "get_weather" },
  });
  await window.click("Compare");
  await expect
    .poll(() => window.texts(".step_comparison > section"))
    .toEqual([
      expect.stringMatching(/No such city.*Take an umbrella/s),
      expect.stringContaining("Action declined by user"),
    ]);
  await window.click("Go on here");
  await window.sees(".step_branches", "Branch 1 of 2");

  // The first branch's request is as it was sent, before strict and the tool choice.
  await window.click("Request", ".step_reply:last-of-type");
  await window.sees(".wire", "An earlier request");
  expect(await window.copied("Copy")).not.toMatch(/strict|tool_choice/);
});

test("the steps go back and forward one press each, and a direct answer skips two", async () => {
  const window = await openWindow();
  await window.click("Two cities at once");
  await window.isAt("done");
  for (const step of ["5 Answer", "4 Send results", "3 Execute", "2 Call", "1 Package"]) {
    await window.click("Back");
    await window.isAt(step);
  }
  await window.click("Forward");
  await window.isAt("2 Call");
  expect(await window.count(".step_branches")).toBe(0);

  await window.click("New conversation");
  await window.focusIs("Question");
  await window.type("Hello");
  await window.advance("2 Call");
  await window.type("Hi.");
  await window.advance("done");
  expect(await window.count(".step_cycle [data-phase=skipped]")).toBe(2);
  await window.type("And in Rome?");
  await window.advance("2 Call");
  await window.sees(".conversations [aria-current=true]", "Hello");
});

test("a call is checked, and a result comes from the validation error, a saved one or a file", async () => {
  const window = await openWindow();
  await window.click("Support desk");
  await window.sees(".step_composer textarea", "88213");
  await window.advance("2 Call");
  for (const [position, text] of ['{"order_id": "88914"}', '{"order_id": 5}', '{"order_id": '].entries()) {
    await window.choose("Call a tool", "lookup_order");
    await window.click("JSON", `[data-draft-call="${position}"]`);
    await window.fill("Arguments as JSON", text, `[data-draft-call="${position}"]`);
  }
  await window.advance("3 Execute");
  await window.sees('[data-call="0"]', "88914 appears nowhere earlier");
  await window.sees('[data-call="2"]', "Malformed JSON");
  await window.choose("Saved results", "Not found", '[data-call="0"]');
  await window.sees('[data-call="0"] .cm-content', "Order 88914 not found");
  await window.click("Answer with the validation error", '[data-call="1"]');
  await window.sees('[data-call="1"] .cm-content', "order_id");
  await window.sees('[data-call="1"] [aria-pressed=true]', "Error");
  await window.click("From file…", '[data-call="2"]');
  await window.pickInDialog("A text or an image", file("From the disk", "result.txt"));
  await window.sees('[data-call="2"] .cm-content', "From the disk");
});

test("the Wire pane shows each dialect, and its gutter adds up to the footer", async () => {
  const window = await openWindow();
  await window.click("Two cities at once");
  const total = await window.total();
  const figures = async (css) => (await window.texts(css)).map((text) => Number(text.replace(/\D/g, "")));
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  expect([
    sum(await figures(".wire .wire_line[data-tone] .tokens")),
    sum(await figures(".footer_shares .tokens")),
  ]).toEqual([total, total]);
  const marks = [
    "tool_use_id",
    "function_call_output",
    "tool_call_id",
    "function_result",
    "functionResponse",
  ];
  for (const index of USUAL_DIALECTS.keys()) {
    await (await window.control("Dialect on show")).selectByIndex(index);
    await window.sees(".wire", marks[index]);
  }
  expect(await window.copied("curl")).toContain('-H "x-goog-api-key: $GEMINI_API_KEY"');
});

test("fast typing followed by a close loses nothing", async () => {
  const machine = await desktop();
  const words = "Every key counts, é and 日本 too. ".repeat(8);
  let window = await machine.launch(file(tide));
  await window.click("Name of port");
  await window.press(Key.Control, "a");
  await window.type(`harbour${Key.Tab}${Key.Tab}${words}`);
  await window.fill("Tool name", "never_committed");
  await window.quit();
  window = await machine.launch();
  expect(JSON.parse(await window.saved()).tools).toMatchObject([
    { name: "never_committed", schema: { properties: { harbour: { description: words } } } },
  ]);
});

test("a project is saved elsewhere, follows outside changes and is found among the recent", async () => {
  const window = await openWindow();
  const folder = join(scratch(), "my-tools");
  await window.command("Save as");
  await window.pickInDialog("Name the project", folder);
  await window.sees(".header_project", "my-tools");
  expect(readdirSync(folder).toSorted()).toEqual([
    ".gitattributes",
    ".gitignore",
    "conversations",
    "toolroom.json",
    "workspace.json",
  ]);

  const path = join(folder, "toolroom.json");
  writeFileSync(path, readFileSync(path, "utf8").replace("get_weather", "from_git"));
  await window.sees(".sidebar", "from_git");
  await window.click("Undo", ".header");
  await window.sees(".sidebar", "get_weather");

  await window.command("New project");
  await window.sees("main", "Start with a tool");
  await window.command("Recent my-tools");
  await window.sees(".sidebar", "Two cities at once");
});

test("the native menus' shortcuts act once", async () => {
  const window = await openWindow(file(tide));
  await window.click("Add a parameter");
  await window.click("Add a parameter");
  await expect.poll(() => window.count("[data-row]")).toBe(3);
  window.realKeys("key", "ctrl+z");
  await expect.poll(() => window.count("[data-row]")).toBe(2);
  window.realKeys("key", "ctrl+2");
  await window.isAt("1 Package");
  expect(Object.keys((await window.schema()).properties)).toEqual(["port", "parameter"]);
});

test("an image in a question is sent, counted and kept", async () => {
  const pixel =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const machine = await desktop();
  let window = await machine.launch();
  const before = await window.total();
  await window.click("Add an image");
  await window.pickInDialog("An image for the question", file("Words", "notes.png"));
  await window.sees(".notice", "not a PNG, JPEG, GIF or WebP image");
  await window.click("Add an image");
  await window.pickInDialog("An image for the question", file(Buffer.from(pixel, "base64"), "sky.png"));
  await expect.poll(() => window.total()).toBe(before + 4);
  await window.advance("2 Call");
  await window.quit();
  window = await machine.launch();
  expect(await window.count(".step_transcript img")).toBe(1);
  expect(JSON.parse(await window.copied("Copy")).messages[0].content[1].source.data).toBe(pixel);
});
