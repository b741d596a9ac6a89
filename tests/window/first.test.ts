// The first ten minutes, as someone who has never seen a tool call.

import { expect, test } from "vitest";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { file, project, tide } from "../support/files";
import { json, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

test("the main button alone goes through all five steps, and nothing turns red", async () => {
  const window = await openWindow();
  await window.advance("2 Call");
  await window.sees(".step_lesson", "You are the model now");
  await window.sees(".step_suggested", 'get_weather {"city": "Lisbon"}');
  await window.advance("3 Execute");
  await window.sees(".step_suggested", "saved as “Rain”");
  await window.sees(".wire .notes", "Next");
  expect(await window.count(".badge.bad")).toBe(0);
  await window.advance("4 Send results");
  await window.sees(".step_cycle li:nth-child(3)", "+");
  await window.advance("5 Answer");
  await window.advance("done");
  await window.sees(".step_transcript", "Here is what I found");
});

test("a suggestion can be edited, and gives way to anything that is typed", async () => {
  const window = await openWindow(file(tide));
  await window.advance("3 Execute");
  await window.sees("[data-call]", '{"port": "example"}');
  await window.sees(".step_suggested", "made up");
  await window.click("Edit it");
  await window.sees(".cm-content", '"status"');
  expect(await window.count(".step_suggested")).toBe(0);
  await window.press(Key.Control, "z");
  await window.sees(".step_suggested", "made up");
});

test("parameters are typed one after another, as in a spreadsheet", async () => {
  const window = await openWindow(
    project({}, { schema: { type: "object", title: "Arguments", properties: {} } }),
  );
  await window.click("Add a parameter");
  await window.focusIs("Name of parameter");
  await window.type(`port${Key.Tab}${Key.Tab}Where.${Key.Enter}`);
  await window.focusIs("Name of parameter");
  await window.type(`days${Key.Tab}i${Key.Tab}How many.`);
  await expect
    .poll(() => window.schema())
    .toMatchObject({
      properties: {
        port: { type: "string", description: "Where." },
        days: { type: "integer", description: "How many." },
      },
    });
  await window.click("Description of port");
  await window.press(Key.Tab);
  await window.focusIs("Name of days");
  await window.press(Key.ArrowUp);
  await window.focusIs("Name of port");
  expect(await window.count(".schema_chip")).toBe(0);
  await window.click("Show 1 title");
  await window.sees(".schema_chip input", "Arguments");
});

test("a sample's values become the arguments to try", async () => {
  const window = await openWindow(file(tide));
  await window.click("From a sample…");
  await window.fill("Sample arguments", '{"day": "2026-03-01"}');
  await window.click("Replace the schema");
  expect((await window.schema()).properties.day.format).toBe("date");
  await window.advance("3 Execute");
  await window.sees("[data-call]", '{"day": "2026-03-01"}');
});

test("a local server's models are listed, and its reply bears the name of its own model", async () => {
  const models = json({ data: [{ id: "tiny-embed" }, { id: "tiny-chat" }] });
  const server = await steadyProvider((response, request) =>
    (request.url.endsWith("/models") ? models : reply("openai-chat", { text: "Yes." }))(response, request),
  );
  const window = await (
    await desktop(connectedTo(server.url, "openai-chat", { host: "lm-studio" }))
  ).launch();
  await window.advance("2 Call");
  await window.press(Key.Control, Key.Enter);
  await window.sees(".notice", "has no model yet");
  await window.click("Model:");
  await window.sees(".connections_models", "tiny-embed");
  await window.press(Key.Escape);
  await window.advance("done");
  await window.sees(".step_reply .badge", "tiny-chat");
  await window.click("Replies from");
  expect(await window.text(".menu")).toMatch(/Ollama.*llama\.cpp/s);
});
