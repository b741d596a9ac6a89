// The rarer parts of the protocol, in the window.

import { expect, test } from "vitest";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { file } from "../support/files";
import { json, provider } from "../support/provider";
import { forms, reply } from "../support/replies";
import { Key } from "../support/window";

const body = async (window) => {
  await window.click("Wire");
  return JSON.parse(await window.copied("Copy"));
};

async function addFromGallery(window, label) {
  await window.command("provider's tool");
  await window.click(label, ".dialog");
  await window.sees("main h2", label);
}

test("a server call asks for no result, a pause goes on, and a provider-defined call is answered by hand", async () => {
  const search = { type: "server_tool_use", id: "s1", name: "web_search", input: { query: "rain" } };
  const server = await provider(
    json({ type: "message", content: [search], stop_reason: "pause_turn" }),
    reply("anthropic", { calls: [["b1", "bash", { command: "date" }]] }),
  );
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch();
  await addFromGallery(window, "Web search");
  await window.fill("max_uses", "3");
  await addFromGallery(window, "Bash");
  await window.click("Step", ".header");
  await window.advance("2 Call");
  await window.advance("2 Call");
  await window.sees(".step_reply", "run by the provider");
  await window.sees(".step_reply", "Paused");
  await window.advance("3 Execute");
  await window.sees("[data-call]", "provider-defined");
  expect(await window.count(".step_result-editor")).toBe(1);
  const sent = JSON.parse(server.requests[1].body);
  expect(sent.tools.slice(1)).toMatchObject([{ name: "web_search", max_uses: 3 }, { name: "bash" }]);
  expect(sent.messages.at(-1).content).toEqual([search]);
});

test("structured output is edited like a tool and checked on arrival", async () => {
  const server = await provider(reply("openai-responses", { text: '{"verdict": 5}' }));
  const window = await (await desktop(connectedTo(server.url, "openai-responses"))).launch();
  await window.command("Structured output");
  await window.click("Add a field");
  await window.focusIs("Name of parameter");
  await window.type(`verdict${Key.Enter}`);
  await window.click("Step", ".header");
  await window.advance("2 Call");
  await window.advance("done");
  await window.sees(".step_reply .findings", "verdict must be");
  expect(JSON.parse(server.requests[0].body).text.format.schema.properties).toEqual({
    verdict: { type: "string" },
  });
});

test("playing the model finds a deferred tool, and a result can be an image", async () => {
  const window = await openWindow();
  await window.click("get_weather", ".sidebar");
  await window.click("More", "main");
  await window.click("Defer until a tool search finds it");
  await addFromGallery(window, "Tool search");
  await window.click("Step", ".header");
  await window.advance("2 Call");
  expect(await window.text(".step_composer")).not.toContain("get_weather");
  await window.fill("Search the deferred tools", `weather${Key.Enter}`);
  await window.click("Call get_weather");
  await window.advance("3 Execute");
  const pixel =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  await window.click("From file…");
  await window.pickInDialog("A text or an image", file(Buffer.from(pixel, "base64"), "map.png"));
  await window.control("Remove the image");
  const { tools, messages } = await body(window);
  expect(tools[0].defer_loading).toBe(true);
  expect(messages.at(-1).content[0].content).toEqual([
    { type: "image", source: { type: "base64", media_type: "image/png", data: pixel } },
  ]);
});

test("a setting that the model refuses is marked and sent anyway; a tool edit leaves stale thinking out", async () => {
  const { body: called } = forms.anthropic({ calls: [["c1", "get_weather", { city: "Lisbon" }]] });
  const server = await provider(
    json({
      ...called,
      content: [{ type: "thinking", thinking: "Hmm.", signature: "SIGNED" }, ...called.content],
    }),
  );
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch();
  await window.click("Model: claude-opus-5");
  await window.click("claude-opus-5-6", ".menu");
  await window.click("More settings…");
  await window.fill("Output limit", `300${Key.Enter}`);
  await window.select("Thinking effort", "low");
  await window.click("A breakpoint after the system prompt");
  await window.click("Close", ".dialog");
  await window.choose("Tool choice", "any");
  await window.advance("2 Call");
  await window.sees(".step_composer", "refuses a tool choice that forces a call");
  await window.click("Send anyway");
  await window.isAt("3 Execute");
  expect(JSON.parse(server.requests[0].body)).toMatchObject({
    model: "claude-opus-5-6",
    max_tokens: 300,
    tool_choice: { type: "any" },
    output_config: { effort: "low" },
    system: [{ cache_control: { type: "ephemeral" } }],
  });
  await window.sees(".wire", "SIGNED");
  await window.click("get_weather", ".sidebar");
  await window.fill("Description", "Edited.");
  await window.sees(".inspector", "thinking");
  expect(JSON.stringify(await body(window))).not.toContain("SIGNED");
});

test("a tool is removed as a step, and the user's row lies over the model table", async () => {
  const window = await openWindow();
  await window.advance("2 Call");
  await window.choose("Add or remove tools as a step", "get_weather");
  await window.sees(".step_transcript", "− get_weather");
  await window.sees(".wire", "tool_removal");
  await window.command("Model details");
  await window.fill("Most input", "100");
  await window.click("Save", ".dialog");
  await window.sees(".footer", "Over the window of 100");
});
