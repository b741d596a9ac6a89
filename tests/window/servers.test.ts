// MCP servers as they are deployed: renamed, restarted, changing their tools, and behind a sign-in.

import { expect, test } from "vitest";
import { desktop } from "../support/desktop";
import { filesHolding, project, scratch } from "../support/files";
import { mcpServer, mcpTide } from "../support/mcp";
import { browserStandIn, oauthServer } from "../support/oauth";
import { Key } from "../support/window";

async function addServer(own, target, fields = {}) {
  const window = await own.launch(project({ tools: [] }));
  await window.command("MCP servers");
  for (const [label, text] of Object.entries({ Name: "tides", "Command or address": target, ...fields }))
    await window.fill(label, text);
  await window.click("Save");
  await window.click("Allow, and load its tools");
  return window;
}

async function stepToCall(window) {
  await window.press(Key.Escape);
  await window.fill("port", "Hull");
  await window.advance("3 Execute");
}

test("a server keeps its tools through a rename, and an unsaved edit holds up a refresh", async () => {
  const server = mcpServer({ tools: [mcpTide] });
  const window = await addServer(await desktop(), server.command);
  await window.sees(".server-state", "1 came in");
  await window.fill("Name", "Harbour office");
  expect(await (await window.control("Refresh its tools")).isEnabled()).toBe(false);
  await window.click("Save");
  await window.sees(".dialog nav", "Harbour office");
  await window.click("Refresh its tools");
  await window.sees(".server-state", "0 came in");
  await stepToCall(window);
  await window.sees(".step_result-editor", "It really runs, on Harbour office");
  await window.click("Run on the server");
  await window.sees(".step_result-editor .cm-content", "get_tide ran");
});

test("a server that exited while idle is started again by the first press", async () => {
  const server = mcpServer({ tools: [mcpTide] });
  const window = await addServer(await desktop(), server.command);
  await window.sees(".server-state", "1 came in");
  await stepToCall(window);
  process.kill(Number(server.started()[0]), "SIGKILL");
  await expect.poll(server.alive).toEqual([]);
  await window.click("Run on the server");
  await window.sees(".step_result-editor .cm-content", "get_tide ran");
  expect([server.started().length, server.log().match(/tools\/call/g).length]).toEqual([2, 1]);
});

test("a server's folder, instructions, traffic and word of changed tools all reach the window", async () => {
  const [folder, instructions] = [scratch(), "Always name the port."];
  const server = mcpServer({ tools: [mcpTide], instructions, announcesChange: true, stderr: "Warming up" });
  const window = await addServer(await desktop(), server.command, { Folder: folder });
  await window.sees(".server-state", "1 came in");
  expect(server.log()).toContain(`in ${folder}`);
  const before = await window.total();
  await window.click("Its instructions");
  await window.click("Add to the system prompt");
  await window.sees(".mcp_instructions", "They are in the system prompt");
  expect(JSON.parse(await window.saved()).system).toBe(instructions);
  const [tokens] = (await window.text(".mcp_instructions summary")).match(/\d+/);
  expect(Math.abs((await window.total()) - before - Number(tokens))).toBeLessThanOrEqual(2);

  await window.click("Show its traffic");
  await window.sees('.mcp_traffic [data-kind="stderr"]', "Warming up");
  await window.fill("port", "Hull");
  await window.advance("3 Execute");
  await window.click("Wire", ".inspector");
  server.change({ tools: [mcpTide, { ...mcpTide, name: "get_wind" }] });
  await window.click("Run on the server");
  await window.sees('.mcp_traffic [data-kind="sent"]', '"arguments":{"port":"Hull"}');
  await window.sees('.mcp_traffic [data-kind="received"]', "get_tide ran");
  await window.click("Refresh them");
  await window.sees(".sidebar", "get_wind");
  expect(await window.count(".banner")).toBe(0);
});

test("signing in lasts through a restart and an expired token, and the tokens stay in the keychain", async () => {
  const [server, browser] = [await oauthServer(), browserStandIn()];
  const own = await desktop({ keyring: true, env: browser.env });
  let window = await addServer(own, server.url);
  await window.sees(".server-state", "asks you to sign in");
  const signIn = async () => {
    const { length } = browser.opened();
    await window.click("Sign in");
    await expect.poll(browser.opened).toHaveLength(length + 1);
    const page = browser.opened().at(-1);
    // A redirect from some earlier sign-in must not end this one.
    const stale = await fetch(`${new URL(page).searchParams.get("redirect_uri")}?code=c&state=earlier`);
    expect([stale.status, await (await fetch(page)).text()]).toEqual([
      404,
      expect.stringContaining("go back"),
    ]);
  };
  server.denies = true;
  await signIn();
  await window.sees(".server-state", "The sign-in was refused: Not today");
  server.denies = false;
  await signIn();
  await window.sees(".server-state", "1 came in");
  expect(server.scopes).toEqual(["tides:read", "tides:read"]);
  await stepToCall(window);
  const folder = await window.folder();
  await window.quit();

  server.valid.clear();
  window = await own.launch(folder);
  await window.click("Run on the server");
  await window.sees(".step_result-editor .cm-content", "Called with Bearer [secret]");
  expect(server.grants).toEqual(["authorization_code", "refresh_token"]);
  await window.command("MCP servers");
  await window.click("Show its traffic");
  await window.sees(".mcp_traffic", "Called with Bearer [secret]");
  for (const token of [...server.issued, server.secret])
    expect([own.folder, folder].flatMap((place) => filesHolding(place, token))).toEqual([]);

  const kept = () => own.run("secret-tool", "search", "service", "Toolroom");
  expect(kept()).toContain(server.issued.at(-1));
  server.needs = "tides:write";
  await window.click("Run on the server");
  await window.sees("body", "asks you to sign in");
  await window.command("MCP servers");
  await signIn();
  expect(server.scopes.at(-1)).toBe("tides:read tides:write");
  await window.click("Sign out");
  await expect.poll(kept).toBe("");
  await window.click("Refresh its tools");
  await window.sees(".server-state", "asks you to sign in");
});
