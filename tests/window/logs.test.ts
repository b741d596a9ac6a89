import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { desktop } from "../support/desktop";
import { project, root, tide } from "../support/files";
import { forms } from "../support/replies";

const sample = (name) => readFileSync(join(root, "tests/fixtures/logs", name), "utf8");

const tools = ["get_tide", "get_wind"].map((name) => ({ ...tide, name }));
const logged = (content, response) =>
  JSON.stringify({
    request: { model: "claude-sonnet-5", tools, messages: [{ role: "user", content }] },
    response,
  });
const calling = (name, port) => forms.anthropic({ calls: [["c1", name, { port }]] }).body;

test("a pasted log is filtered, and only what is shown and ticked is imported, as one change", async () => {
  const window = await (await desktop()).launch(project());
  await window.control("Tool name");
  await window.paste(
    [
      logged("Tide at Hull?", calling("get_tide", "Hull")),
      logged("Wind at pier 7?", calling("get_wind", 7)),
      logged("Anyone there?", { status: 529, body: "Overloaded" }),
    ].join("\n"),
  );
  await window.sees(".dialog", "with 3 conversations");
  const titles = () => window.texts(".previews_logged .checkbox span");
  await window.fill("Search the conversations", "PIER wind");
  await expect.poll(titles).toEqual(["Wind at pier 7?"]);
  await window.fill("Search the conversations", " ");
  await window.click("With an error");
  await expect.poll(titles).toEqual(["Anyone there?"]);
  await window.click("With an invalid call");
  await window.sees(".previews_logged", "No conversation passes");
  await window.click("With an error");
  await expect.poll(titles).toEqual(["Wind at pier 7?"]);
  await window.click("With an invalid call");
  await window.select("Calls the tool", "get_tide");
  await expect.poll(titles).toEqual(["Tide at Hull?"]);
  await window.click("Import 1 conversation");
  await window.sees(".notice", "Added 1 conversation and 1 tool.");
  await window.sees(".step_transcript", "Tide at Hull?");
  expect(await window.count(".dialog")).toBe(0);
  expect(await window.text(".sidebar")).not.toContain("Wind at pier 7?");
  await window.command("Undo");
  expect(JSON.parse(await window.saved()).tools).toHaveLength(1);
  expect(await window.text(".sidebar")).not.toContain("Tide at Hull?");

  await window.paste(sample("genai-no-content.jsonl"));
  await window.sees(".dialog", "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT");
});

test("a tool shows how a log used it, and a wrong reply becomes a check for the right call", async () => {
  const window = await (await desktop()).launch(project());
  await window.control("Tool name");
  await window.settled();
  expect(await window.count(".design_traffic")).toBe(0);
  await window.paste(sample("vercel.otlp.json"));
  await window.click("Import 1 conversation");
  await window.sees(".step_transcript", "High tide is at 06:12.");

  await window.click("Should have called…");
  await window.sees(".dialog footer", "Expects get_tide; valid");
  await window.select("The right tool", "No tool");
  await window.sees(".dialog footer", "Expects no call");
  await window.select("The right tool", "get_tide");
  await window.fill("port", "Hull", ".dialog");
  await window.sees(".dialog footer", 'get_tide(port = "Hull"); valid');
  await window.click("Make the check");
  await window.sees(".notice", "Made a check");
  expect(JSON.parse(await window.saved()).checks).toEqual([
    {
      system: "You are a harbour clerk.",
      prompt: "When is high tide at Hull?",
      expect: 'get_tide(port = "Hull"); valid',
      request: { dialect: "openai-responses", model: "gpt-5", tools: ["get_tide", "get_wind"] },
    },
  ]);

  await window.click("get_tide", ".sidebar");
  await window.sees(".design_traffic", "2 calls");
  expect(await window.text(".design_traffic")).toMatch(
    /In 3 replies from models:\s+2 calls\s+1 with invalid arguments\s+1 error\s+about \d+ tokens a result/,
  );
  await window.click("get_wind", ".sidebar");
  await window.sees(".design_traffic", "never called");
});
