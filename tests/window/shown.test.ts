// What is sent, copied or deleted is what the screen showed, and the screen says what it is.

import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { file, filesHolding, project, tide } from "../support/files";
import { heldStream, provider } from "../support/provider";
import { forms, reply } from "../support/replies";
import { Key } from "../support/window";

const KEY = "sk-planted-0123456789abcdef";

test("an abandoned edit shows only in the branch where it was made", async () => {
  const window = await openWindow(file(tide));
  await window.click("Step", ".header");
  await window.fill("Question", "One");
  await window.advance("2 Call");
  await window.click("Edit this question");
  await window.fill("Question", "Two");
  await window.advance("2 Call");
  await window.click("Edit this question");
  await window.fill("Question", "Two, half edi");
  for (const question of ["One", "Two, half edi"]) {
    await window.click("Next branch");
    await window.click("Back");
    await expect.poll(() => window.text(".step_composer textarea")).toBe(question);
  }
});

test("an earlier request in another dialect is called a preview", async () => {
  const window = await openWindow();
  await window.click("Two cities at once");
  await window.click("Request", ".step_reply");
  await window.sees(".wire > .callout", "An earlier request, and not the next");
  await window.select("Dialect on show", "OpenAI Responses");
  await window.sees(".wire > .callout", "This was never sent");
  await window.select("Dialect on show", "Anthropic Messages");
  await window.sees(".wire > .callout", "An earlier request, and not the next");
});

test("a copied export comes with the notes on its conversion", async () => {
  const window = await openWindow(file({ ...tide, input_examples: [{ port: "Hull" }] }));
  await window.choose("Export", "OpenAI Responses");
  await window.sees(".notice", "Copied, with these notes");
  expect(await window.text(".notice")).toMatch(/example.*get_tide/is);
  await window.choose("Export", "Anthropic Messages");
  await expect.poll(() => window.text(".notice p")).toBe("Copied.");
});

test("deleting a connection removes its key, and Undo brings both back", async () => {
  const machine = await desktop({ keyring: true });
  const window = await machine.launch();
  const search = ["lookup", "service", "Toolroom", "username", "anthropic"];
  const storedKey = () => spawnSync("secret-tool", search, { env: machine.env, encoding: "utf8" }).stdout;
  await window.command("Connections");
  await window.fill("Address", (await provider()).url);
  await window.fill("Key", KEY);
  await window.click("Save and use");
  await expect.poll(storedKey).toBe(KEY);
  await window.settled();
  const settings = () => readFileSync(join(machine.home, "settings.json"), "utf8");
  const before = settings();
  await window.click("Delete", ".dialog");
  await expect.poll(storedKey).toBe("");
  expect(JSON.parse(settings()).connections).toEqual([]);
  await window.click("Undo", ".dialog");
  await expect.poll(storedKey).toBe(KEY);
  expect([settings(), await window.count(".deleted")]).toEqual([before, 0]);
});

const call = { calls: [["c1", tide.name, { port: "Hull" }]] };

/** A window at step 1, with a question written and a saved result for the tide tool. */
async function readyToRunOn(server) {
  const folder = project({}, { results: [{ name: "Any", answer: { text: "At six." } }] });
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(folder);
  await window.click("Step", ".header");
  await window.fill("Question", "Tides?");
  return window;
}

test("Run on does not send an edit that was begun while it waited", async () => {
  const held = heldStream([], forms.anthropic({ text: "Six." }).events);
  const server = await provider(reply("anthropic", call), held.answer);
  const window = await readyToRunOn(server);
  await window.click("Run on");
  await expect.poll(() => server.requests.length).toBe(2);
  await window.click("Edit the results");
  await window.fill("Result of get_tide", "At sev");
  await window.sees("[data-news]", "Run on has stopped");
  held.release();
  await expect.poll(async () => filesHolding(await window.folder(), "Six.")).not.toEqual([]);
  await window.settled();
  await window.isAt("3 Execute");
  expect([await window.text(".step_result-editor .cm-line"), server.requests.length]).toEqual(["At sev", 2]);
});

test("Run on judges a call as its tick does, after the tool has changed", async () => {
  const server = await provider(reply("anthropic", call), reply("anthropic", { text: "Six." }));
  const window = await readyToRunOn(server);
  await window.advance("2 Call");
  await window.advance("3 Execute");
  await window.click("get_tide", ".sidebar");
  await window.choose("Type of port", "integer");
  await window.click("Step", ".header");
  await window.sees("[data-call]", "matches schema");
  await window.click("Run on");
  await window.isAt("done");
  expect(server.requests[1].body).toContain("At six.");
  expect(server.requests[1].body).not.toContain("Invalid call");
  await window.press(Key.Control, Key.Shift, Key.Enter);
  await window.sees(".notice", "The cycle is complete");
});

test("the Code pane's program goes to the connection's address, with its key variable", async () => {
  const server = await provider(reply("anthropic", { text: "Six." }));
  const key = { in: "environment", variable: "TIDE_KEY" };
  const url = `${server.url.replace("/v1", "")}/$HOME/v1`;
  const window = await (await desktop(connectedTo(url, "anthropic", { key }))).launch(file(tide));
  await window.click("Code");
  for (const language of ["Python loop", "TypeScript loop", "Rust loop", "curl"]) {
    await window.select("Language", language);
    await window.sees(".wire_program", url.replace("/v1", ""));
    await window.sees(".wire_program", "TIDE_KEY");
  }
  const script = file(await window.copied("Copy"), "tools.sh");
  const ran = await promisify(execFile)("bash", [script], { env: { PATH: process.env.PATH, TIDE_KEY: KEY } });
  expect(ran.stdout).toContain("Six.");
  expect(server.requests).toMatchObject([{ url: "/$HOME/v1/messages", headers: { "x-api-key": KEY } }]);
});

test("the Code pane says so when an SDK cannot reach the connection's address", async () => {
  const { url } = await provider();
  const window = await (await desktop(connectedTo(`${url}/gateway`, "anthropic"))).launch(file(tide));
  await window.click("Code");
  await window.select("Language", "Python loop");
  await expect
    .poll(() => window.text(".wire_program > pre"))
    .toMatch(/^Anthropic's SDK reaches only .* Rust or curl\s*$/);
  await window.select("Language", "curl");
  await window.sees(".wire_program", `${url}/gateway`);
  expect(await window.text(".wire_program")).not.toContain("x-api-key");
});
