// Connections to the user's own servers, and telling two connections apart.

import { expect, test } from "vitest";
import { connectedTo, desktop } from "../support/desktop";
import { project } from "../support/files";
import { json, provider, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

async function addingOllama(server) {
  const window = await (await desktop()).launch(project());
  await window.command("Connections");
  await window.select("Server", "Ollama");
  await window.fill("Address", server.url);
  return window;
}

test("a new local connection starts on a model that its server lists", async () => {
  const window = await addingOllama(
    await provider(json({ data: [{ id: "nomic-embed-text" }, { id: "granite" }] })),
  );
  await window.click("Save and use");
  await window.sees(".dialog [role=status]", "It starts on granite");
  await window.sees('.dialog [aria-label="Model"]', "granite");
  await window.click("Close", ".dialog");
  await window.sees(".header", "granite");
});

test("Save and test works on a server that has no list of models", async () => {
  const server = await provider(json({}, 404), reply("openai-chat", { text: "Hello." }));
  const window = await addingOllama(server);
  await window.fill("Model", "granite");
  await window.click("Save and test");
  await window.sees(".dialog [role=status]", "It works");
  expect(server.requests.map(({ url }) => url)).toEqual(["/v1/models", "/v1/chat/completions"]);
});

test("a run tells one model on two connections apart, and resumes after one is renamed", async () => {
  const calls = reply("anthropic", { calls: [["c1", "get_tide", { port: "Hull" }]] });
  const [near, far] = [await steadyProvider(calls), await provider(json({}, 401), calls)];
  const { settings } = connectedTo(near.url, "anthropic", { name: "Near" });
  settings.connections.unshift({ ...settings.connections[0], id: "far", name: "Far", baseUrl: far.url });
  settings.checking = {
    repeats: 1,
    targets: ["test", "far"].map((connection) => ({ connection, model: "m" })),
  };
  const window = await (await desktop({ settings })).launch(
    project({ checks: [{ prompt: "Tide?", expect: "get_tide" }] }),
  );
  await window.press(Key.Control, "4");
  await window.click("Run", ".action-bar");
  await window.sees(".check_scores", "m on Far");
  await window.control("Resume");
  await window.command("Connections");
  await window.click("Far", ".dialog nav");
  await window.fill("Name", "Distant");
  await window.fill("Model", "m");
  await window.click("Save and use");
  await window.click("Resume");
  await expect
    .poll(() => window.text(".check_scores"))
    .toMatch(/m on Near[\s\S]*1 of 1[\s\S]*m on Distant[\s\S]*1 of 1/);
});
