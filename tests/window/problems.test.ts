import { expect, test } from "vitest";
import { openWindow } from "../support/desktop";
import { file, outside, tide } from "../support/files";
import { Key } from "../support/window";

test("a fault shows as it is made, names its provider, and is fixed from a preview", async () => {
  const window = await openWindow(file(tide));
  await window.sees(".targets_strip", "Anthropic, OpenAI, Google");
  await window.click("JSON");
  await window.fill("Schema as JSON", '{"type": "object", "properties": {"ports": {"type": "array"}}}');
  await window.sees("[data-rule=array-without-items]", "A list needs items. OpenAI");
  await window.sees(".targets_strip .bad", "OpenAI");
  await window.click("Make it a list of strings");
  await window.sees("[data-change=added]", '"items"');
  await window.sees(".dialog header", "(+");
  await window.click("Apply");
  await window.sees(".design_json-tab .cm-content", '"items"');
  expect(await window.count(".targets_strip .bad, .dialog")).toBe(0);
  await window.press(Key.Control, "z");
  await window.click("Fix 1 safely");
  await window.click("Apply");
  await expect
    .poll(async () => (await window.schema()).properties.ports)
    .toEqual({ type: "array", items: {} });
  await window.command("Changes since");
  await window.sees(".dialog", "breaking port is gone");
});

test("advice is grouped, shows two tools side by side, and can be silenced", async () => {
  const window = await openWindow();
  await window.click("Support desk");
  await window.click("System prompt");
  await window.click("Two tools that overlap");
  await window.click("See them side by side");
  await expect.poll(() => window.count(".pair .card")).toBe(2);
  await window.press(Key.Escape);
  await window.choose("Silence overlapping-tools", "For the whole project");
  expect(JSON.parse(await window.saved()).silenced).toEqual(["overlapping-tools"]);
  expect(await window.count("[data-rule=overlapping-tools]")).toBe(0);
  await window.click("All providers");
  await window.fill("Prefix", `mcp.${Key.Enter}`);
  await window.sees(".targets_grid", "refund_order");
  await expect.poll(() => window.count(".targets_grid .bad")).toBeGreaterThan(10);
});

test("an import shows what it holds, to pick from, and asks about a name that is taken", async (context) => {
  const window = await openWindow(file(tide));
  await window.paste("- {name: get_tide, description: Low tide.}\n- {name: get_wind}\n- {name: get_rain}");
  await window.sees(".previews_picks", "name taken");
  await window.click("get_rain", ".previews_picks");
  await window.select("A name is taken", "Replace the project's");
  await window.click("Import 2 tools");
  await expect
    .poll(async () => JSON.parse(await window.saved()).tools)
    .toMatchObject([{ name: "get_tide", description: "Low tide." }, { name: "get_wind" }]);

  const document = outside(context, "openapi/museum.yaml");
  await window.press(Key.Control, "i");
  await window.click("Choose a file…");
  await window.pickInDialog("Import tools", document);
  await window.sees(".previews_picks", "getMuseumHours");
  expect(Number((await window.texts(".previews_picks .tokens"))[0])).toBeGreaterThan(20);
  await window.press(Key.Control, Key.Enter);
  await window.sees(".sidebar", "getMuseumHours");
});

test("the Code pane follows edits, the language and the dialect", async () => {
  const window = await openWindow(file(tide));
  await window.click("Code");
  await window.sees(".wire_program", "@mcp.tool(");
  await window.select("Language", "Python loop");
  await window.fill("Description", "Slack water.");
  await window.sees(".wire_program", '"description": "Slack water."');
  await window.select("Language", "TypeScript loop");
  await window.select("Dialect on show", "OpenAI Responses");
  await window.sees(".wire_program", 'from "openai"');
  expect(await window.copied("Copy")).toContain('"port": z.string()');
});

test("a fix is refused while the JSON tab has unfinished text, which would undo it", async () => {
  const window = await openWindow(file(tide));
  await window.click("JSON");
  await window.fill("Schema as JSON", '{"type": "object", "properties": {"ports": {"type": "array"}}}');
  await window.sees("[data-rule=array-without-items]", "A list needs items");
  await window.type(",");
  await window.sees(".design_json-tab", "not applied yet");
  await window.click("Make it a list of strings");
  await window.click("Apply");
  await window.sees("body", "has unfinished text in its JSON tab");
  await window.press(Key.Escape);
  await window.click("Discard the text");
  await window.click("Make it a list of strings");
  await window.click("Apply");
  await expect.poll(async () => (await window.schema()).properties.ports.items).toEqual({ type: "string" });
});
