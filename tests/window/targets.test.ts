import { expect, test } from "vitest";
import { openWindow } from "../support/desktop";
import { file, tide } from "../support/files";
import { Key } from "../support/window";

const properties = {
  type: { type: "string", enum: ["image/png", "image/webp"] },
  zoom: { type: "integer", description: "How close to go.", minimum: 1 },
};
const chart = {
  name: "fetch_chart",
  description: "Fetch a sea chart.",
  input_schema: { type: "object", properties },
};

test("findings, the strip and the footer follow the project's targets", async () => {
  const window = await openWindow(file(chart));
  await window.sees(".targets_strip", "Anthropic, OpenAI, Google");
  expect(await window.count(".verdict")).toBe(0);
  await window.click("Targets…");
  for (const target of ["xAI", "Codex", "Anthropic"]) await window.click(target, ".targets");
  await window.press(Key.Escape);
  await window.sees(".footer .verdict", "Refused by xAI");
  expect(await window.texts(".targets_strip .badge")).toEqual(["xAI", "Anthropic, Codex"]);
  await window.click("Keywords that never reach the model");
  await window.sees("[data-rule=dropped-keywords]", "Codex drops minimum, in fetch_chart");
  expect(JSON.parse(await window.saved())).toMatchObject({
    format: 3,
    targets: ["anthropic", "xai", "codex"],
  });

  await window.click("Move enum into the description");
  await window.click("Apply");
  await window.sees(".footer .verdict", "Fine for 3 targets");
  for (let undone = 0; undone < 4; undone++) await window.press(Key.Control, "z");
  await expect.poll(async () => JSON.parse(await window.saved())).not.toHaveProperty("targets");
});

test("a tool shows as a client's model sees it, and follows each edit", async () => {
  const window = await openWindow(file(chart));
  await window.choose("Tool actions", "See it as an MCP client's model does");
  await window.sees(".as-client", "mcp__server__fetch_chart");
  await window.select("Client", "Codex");
  await window.sees(".as-client .notes", "Codex drops minimum");
  expect(await window.text("[aria-label='In Codex']")).toContain("zoom?: number;");
  await window.fill("Description", "A chart of the sea.");
  await window.sees("[aria-label='In Codex']", "A chart of the sea.");
  await window.click("Stop showing the client's view");
  await expect.poll(() => window.count(".as-client")).toBe(0);
});

test("a pasted request shows its faults, and the provider's error picks one out", async () => {
  const window = await openWindow(file(chart));
  const call = { type: "tool_use", id: "functions.get_tide:0", name: "get_tide", input: { port: "Hull" } };
  const messages = [
    { role: "user", content: "Tide at Hull?" },
    { role: "assistant", content: [{ type: "text", text: "" }, call] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "18:04" }] },
  ];
  await window.sees(".targets_strip", "Anthropic");
  await window.paste(JSON.stringify({ model: "claude-opus-5", tools: [tide], messages }));
  await window.sees(".problems_pasted [data-rule=empty-content]", "messages.1.content.0");
  await window.fill("The provider's error", "messages.1.content.1.tool_use.id: String should match pattern");
  await window.sees(".problems_pasted", "This explains the error.");
  expect(await window.texts(".problems_pasted .problems_finding-group")).toEqual([
    expect.stringContaining("functions.get_tide:0"),
  ]);
  await window.click("Dismiss the pasted request");
  await expect.poll(() => window.count(".problems_pasted")).toBe(0);
});

test("a request that is opened as a file is judged as it stands there", async () => {
  const window = await openWindow(
    file({ model: "claude-opus-5", tools: [tide], messages: [{ role: "user", content: "" }] }),
  );
  await window.sees(".problems_pasted", "This message has no content");
});

test("Step sends and counts the tools in a client's form, until that is switched off", async () => {
  const window = await openWindow(file(chart));
  const before = await window.total();
  await window.choose("Tool actions", "See it as an MCP client's model does");
  await window.click("Use this form in Step and checks");
  await window.sees(".design_sent-as", "Claude Code");
  await expect.poll(() => window.total()).toBeGreaterThan(before);
  await window.advance("3 Execute");
  await window.sees("[data-call]", "mcp__server__fetch_chart");
  expect(JSON.parse(await window.copied("Copy")).tools[0].name).toBe("mcp__server__fetch_chart");
  expect(JSON.parse(await window.saved())).toMatchObject({
    format: 3,
    sendAs: "claude-code",
    tools: [{ name: "fetch_chart" }],
  });
  await window.click("Send them as written");
  expect(JSON.parse(await window.saved())).not.toHaveProperty("sendAs");
});
