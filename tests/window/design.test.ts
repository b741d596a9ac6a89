import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openWindow } from "../support/desktop";
import { file, outside, tide } from "../support/files";
import { Key } from "../support/window";

async function addParameter(window, name, button = "Add a parameter") {
  await window.click(button);
  await window.focusIs("Name of parameter");
  await window.type(name + Key.Enter);
  await window.control(`Type of ${name}`);
}

async function addKeyword(window, row, keyword, value) {
  await window.choose(`Constraints and actions for ${row}`, keyword);
  await window.focusIs(`Value of ${keyword}`);
  await window.type(value + Key.Enter);
  await window.settled();
}

test("a tool is built with the visual editor alone", async () => {
  const window = await openWindow();
  await window.command("New project");
  await window.click("New tool", "main");
  await window.focusIs("Tool name");
  await window.type(`book_van${Key.Enter}`);
  await window.fill("Description", "Book a van.");

  await addParameter(window, "size");
  await window.choose("Type of size", "choice");
  await window.focusIs("Add to enum of size");
  await window.type(`small${Key.Enter}large${Key.Enter}`);
  await window.click("size is required");
  await window.fill("Description of size", "How big.");

  await addParameter(window, "seats");
  await window.choose("Type of seats", "integer");
  await addKeyword(window, "seats", "minimum", "1");
  await addKeyword(window, "seats", "default", "2");
  await window.choose("Type of seats", "May be null");

  await addParameter(window, "stops");
  await window.choose("Type of stops", "list");
  await window.choose("Type of the items of stops", "object");
  await addParameter(window, "day", "Add a field to stops");
  await addKeyword(window, "day", "format", "date");

  await addParameter(window, "tags");
  await window.choose("Type of tags", "map");

  await window.click("Add a definition");
  await window.focusIs("Name of Definition");
  await window.type(`Driver${Key.Enter}`);
  await addParameter(window, "backup", "Add a field to Driver");
  await window.choose("Type of backup", "Driver");
  await addParameter(window, "driver");
  await window.choose("Type of driver", "any of");
  await window.click("Add an option to driver");
  await window.choose("Type of option 2", "Driver");

  const [tool] = JSON.parse(await window.saved()).tools;
  expect(tool).toEqual({
    name: "book_van",
    description: "Book a van.",
    schema: {
      type: "object",
      properties: {
        size: { type: "string", enum: ["small", "large"], description: "How big." },
        seats: { type: ["integer", "null"], minimum: 1, default: 2 },
        stops: {
          type: "array",
          items: { type: "object", properties: { day: { type: "string", format: "date" } } },
        },
        tags: { type: "object", additionalProperties: { type: "string" } },
        driver: { anyOf: [{ type: "string" }, { $ref: "#/$defs/Driver" }] },
      },
      required: ["size"],
      $defs: { Driver: { type: "object", properties: { backup: { $ref: "#/$defs/Driver" } } } },
    },
  });
  await window.sees(".inspector", "Design checklist");
});

const awkward = `{"name": "f", "input_schema": {"type": "object", "properties": {
  "b": {"type": "integer", "maximum": 9007199254740993, "x-unit": "ms"}, "10": {"type": "number", "default": 1.0}, "2": {"type": "string"}},
  "required": ["b"]}}`;

test("an edit changes only its target, and undo restores every byte", async () => {
  const window = await openWindow(file(awkward));
  const before = await window.saved();
  await window.fill("Name of b", `wait${Key.Enter}`);
  await expect.poll(() => window.saved()).toBe(before.replaceAll('"b"', '"wait"'));
  await window.fill("x-unit of wait", `"s"${Key.Enter}`);
  await expect.poll(() => window.saved()).toBe(before.replaceAll('"b"', '"wait"').replace('"ms"', '"s"'));
  await window.press(Key.Control, "z");
  await window.press(Key.Control, "z");
  await expect.poll(() => window.saved()).toBe(before);
  await window.press(Key.Control, Key.Shift, "z");
  await window.control("Name of wait");
});

test("a description grows and shrinks with its text, and keeps its line endings", async () => {
  const window = await openWindow(file({ ...tide, description: "One.\r\nTwo." }));
  const field = await window.control("Description");
  const height = () => field.getSize("height");
  const twoLines = await height();
  await field.click();
  await window.press(Key.Control, Key.End);
  await window.type(`${Key.Enter}Three.`);
  expect(JSON.parse(await window.saved()).tools[0].description).toBe("One.\r\nTwo.\r\nThree.");
  expect(await height()).toBeGreaterThan(twoLines);
  await window.type(Key.Backspace.repeat(7));
  await expect.poll(height).toBe(twoLines);

  await window.fill("Description of port", "Where.");
  await window.fill("Description", "One.");
  await expect.poll(height).toBeLessThan(twoLines);
  await window.press(Key.Control, "z");
  await expect.poll(() => field.getValue()).toBe("One.\nTwo.");
  expect(await height()).toBe(twoLines);
});

test("parameters and tools are reordered by keyboard and by dragging", async () => {
  const window = await openWindow(file(`[${awkward}, ${JSON.stringify(tide)}]`));
  const order = () => window.texts(".schema_schema-row .schema_name input");
  const handle = (name) => window.control(`Move ${name}: drag, or press up or down`);
  const drag = async (from, to) =>
    window.browser
      .action("pointer")
      .move({ origin: await handle(from) })
      .down()
      .move({ origin: await handle(from), y: 8, duration: 50 })
      .pause(100)
      .move({ origin: await handle(to), duration: 50 })
      .pause(200)
      .up()
      .perform(true);
  await (await handle("b")).click();
  await window.press(Key.ArrowDown);
  await expect.poll(order).toEqual(["10", "b", "2"]);
  await window.press(Key.ArrowDown);
  await expect.poll(order).toEqual(["10", "2", "b"]);
  await drag("b", "10");
  await expect.poll(order).toEqual(["b", "10", "2"]);
  await drag("get_tide", "f");
  await expect.poll(() => window.texts("[data-tool] .mono")).toEqual(["get_tide", "f"]);
});

test("a drag scrolls a long list, Escape gives it up, and a filtered list moves among what it shows", async () => {
  const names = Array.from({ length: 60 }, (_, n) => `tool_${n}`);
  const window = await openWindow(file(names.map((name) => ({ ...tide, name }))));
  const order = async () => JSON.parse(await window.saved()).tools.map(({ name }) => name);
  const hold = async (name, y) => {
    const origin = await window.control(`Move ${name}: drag, or press up or down`);
    await window.browser
      .action("pointer", { id: "mouse" })
      .move({ origin })
      .down()
      .move({ x: 60, y })
      .perform(true);
  };
  const letGo = () => window.browser.action("pointer", { id: "mouse" }).up().perform();
  await hold("tool_0", 400);
  await expect.poll(() => window.count("[data-drop]")).toBe(1);
  await window.press(Key.Escape);
  await letGo();
  expect(await order()).toEqual(names);
  await hold("tool_0", 820);
  await window.sees("[data-drop]", "tool_59");
  await letGo();
  await expect.poll(order).toEqual([...names.slice(1), "tool_0"]);
  await window.fill("Filter the tools", "9");
  await window.click("Move tool_19: drag, or press up or down");
  await window.press(Key.ArrowUp);
  await expect.poll(async () => (await order()).slice(7, 10)).toEqual(["tool_8", "tool_19", "tool_9"]);
});

test("the JSON tab is in step both ways, and text that is not JSON yet is kept", async () => {
  const window = await openWindow(file(tide));
  await window.click("Side by side");
  await window.fill("Description of port", "Where.");
  await window.sees(".design_json-tab .cm-content", '"description": "Where."');
  await window.fill("Schema as JSON", '{"type": "object", "properties": {"day": {"type": "strnig"}}');
  await window.sees(".design_json-tab .callout", "not applied yet");
  await window.click("System prompt");
  await window.click("get_tide", ".sidebar");
  await window.click("Schema as JSON");
  await window.press(Key.Control, Key.End);
  await window.type("}");
  await window.control("Name of day");
  await window.sees(".cm-lintRange-error", "strnig");
  await window.sees(".inspector", "Problems 1");

  await window.click("From a sample…");
  await window.fill("Sample arguments", '{"days": 3, "ports": ["Hull"]}');
  await window.click("Replace the schema");
  await window.sees(".design_json-tab .cm-content", '"ports"');
  expect((await window.schema()).properties).toEqual({
    days: { type: "integer", examples: [3] },
    ports: { type: "array", items: { type: "string", examples: ["Hull"] } },
  });
});

test("in the form, absent, null and empty are three states, and a number keeps its digits", async () => {
  const properties = { note: { type: "string" }, ledger_id: { type: "integer" } };
  const window = await openWindow(file({ name: "f", input_schema: { type: "object", properties } }));
  const asJson = async () => {
    await window.click("JSON", ".trial");
    const text = await window.text(".trial .cm-line");
    await window.click("Form", ".trial");
    return text;
  };
  await window.select("State of note", "value");
  expect(await asJson()).toBe('{"note": ""}');
  await window.select("State of note", "null");
  await window.sees(".trial .findings", "note");
  expect(await asJson()).toBe('{"note": null}');
  await window.select("State of note", "left out");
  await window.fill("ledger_id", "8123456789012345679");
  await window.sees(".trial", "matches schema");
  await window.advance("3 Execute");
  await window.sees("[data-call]", '{"ledger_id": 8123456789012345679}');
  await window.sees(".wire", '"ledger_id": 8123456789012345679');
});

test("tools are pasted, duplicated, switched off, filtered and deleted", async () => {
  const window = await openWindow();
  const tools = () => window.texts("[data-tool] .mono");
  await window.paste("{'name': oops");
  await window.sees(".notice.error", "line 1");
  await window.paste(
    JSON.stringify([{ type: "function", function: { name: "get_tide", parameters: tide.input_schema } }]),
  );
  await window.choose("Tool actions", "Duplicate");
  expect(await tools()).toEqual(["get_weather", "get_tide", "get_tide_2"]);
  await window.type(`get_tide${Key.Enter}`);
  await window.sees(".design_tool-title", "There is already a tool named get_tide");
  await window.press(Key.Escape);

  const before = await window.total();
  const own = Number(await window.text("[data-tool=get_tide] .tokens"));
  await window.click("Send get_tide");
  expect(await window.total()).toBe(before - own);
  await window.fill("Filter the tools", "TIDE");
  await window.choose("Tool actions", "Delete");
  expect(await tools()).toEqual(["get_tide"]);
  await window.click("Undo", ".notice");
  await expect.poll(tools).toEqual(["get_tide", "get_tide_2"]);
});

test("markup in a name or a description stays text", async () => {
  const markup = '<img src=x onerror="document.title=1"><b>bold</b>';
  const window = await openWindow(file({ ...tide, name: markup, description: markup }));
  await window.sees("[data-tool] .mono", markup);
  expect(await window.count("#root :is(img, b)")).toBe(0);
});

test("every real MCP tool opens in the visual editor, and opening changes nothing", async (context) => {
  const servers = [
    "github",
    "notion",
    "playwright",
    "filesystem",
    "git",
    "everything",
    "sequential-thinking",
  ];
  const tools = servers.flatMap(
    (name) => JSON.parse(readFileSync(outside(context, `tools/mcp-${name}.json`), "utf8")).tools,
  );
  const window = await openWindow(file({ tools }));
  const before = await window.saved();
  for (const { name, inputSchema } of tools) {
    await window.browser.execute((name) => {
      const button = document.querySelector(`[data-tool="${name}"] .list-row_open`);
      button.click();
      button.scrollIntoView();
    }, name);
    await expect.poll(() => window.text(".design_tool-title h1 input")).toBe(name);
    expect(await window.texts(".schema_schema-row .schema_name input")).toEqual(
      expect.arrayContaining(Object.keys(inputSchema.properties ?? {})),
    );
  }
  expect(await window.saved()).toBe(before);
});
