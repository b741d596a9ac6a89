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
  await window.click("Add items: {}");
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
  await window.click("Add items: {}");
  await window.click("Apply");
  await window.sees("body", "has unfinished text in its JSON tab");
  await window.press(Key.Escape);
  await window.click("Discard the text");
  await window.click("Add items: {}");
  await window.click("Apply");
  await expect.poll(async () => (await window.schema()).properties.ports.items).toEqual({});
});

test("one dialog applies every fix of a kind, and All together is refused while a tool is", async () => {
  const properties = Object.fromEntries(
    [..."abcdefgh"].map((name) => [name, { type: "string", description: "A side." }]),
  );
  const input_schema = { type: "object", properties, additionalProperties: false };
  const window = await openWindow(file({ ...tide, strict: true, input_schema }));
  await window.click("All providers");
  await expect.poll(() => window.count(".targets_grid tbody tr:first-child .bad")).toBe(2);
  await window.press(Key.Escape);
  await window.choose("Fix c", "Make it required and nullable");
  await window.click("Apply");
  await window.click("Make it required and nullable, where null means left out (all 7)");
  await window.click("Apply");
  await expect.poll(async () => (await window.schema()).required.length).toBe(8);
  await window.press(Key.Control, "z");
  await expect.poll(async () => (await window.schema()).required).toEqual(["c"]);
});

test("missing descriptions are written one after another from the keyboard", async () => {
  const taking = (name, ...names) => ({
    name,
    description: "Tell how the sea stands.",
    input_schema: {
      type: "object",
      properties: Object.fromEntries(names.map((one) => [one, { type: "string" }])),
    },
  });
  const window = await openWindow(
    file([taking("get_tide", "port", "day"), taking("get_swell", "port", "buoy")]),
  );
  await window.sees(".problems_checklist", "Design checklist: 2 open points");
  await window.command("Write the missing descriptions");
  await window.sees(".dialog", "1 of 4");
  // The second `port` starts with the first one's text, `day` is skipped, and closing keeps what was typed.
  await window.type(`Its name.${Key.Enter}${Key.Enter}${Key.Enter}Its number.`);
  await window.sees(".dialog", "4 of 4");
  await window.press(Key.Escape);
  const described = async () =>
    JSON.parse(await window.saved()).tools.flatMap(({ schema }) =>
      Object.keys(schema.properties).map((name) => schema.properties[name].description),
    );
  await expect.poll(described).toEqual(["Its name.", undefined, "Its name.", "Its number."]);
});
