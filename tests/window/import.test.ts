import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openWindow } from "../support/desktop";

test("a pasted client config offers its servers, and none of it enters the project", async () => {
  const window = await openWindow();
  const mcpServers = {
    harbour: { command: "harbour-mcp", args: ["--api-key", "planted-0123456789"] },
    tides: { type: "http", url: "https://tides.example.com/mcp" },
    old: { type: "sse", url: "https://old.example.com/sse" },
  };
  await window.paste(JSON.stringify({ mcpServers }));
  await window.sees(".dialog", "Add the servers of this config");
  await window.sees(".dialog", "old is left out");
  expect(await window.text(".dialog")).not.toContain("planted");
  await window.click("harbour", ".previews_picks");
  await window.click("Add 1 server");
  await window.sees(".dialog .server-state", "https://tides.example.com/mcp");
  expect(await window.text(".dialog nav")).not.toContain("harbour");
  expect(readFileSync(join(await window.folder(), "toolroom.json"), "utf8")).not.toMatch(/harbour|tides/);
});
