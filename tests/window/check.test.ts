import { expect, test } from "vitest";
import { connectedTo, desktop } from "../support/desktop";
import { project } from "../support/files";
import { provider, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

const calls = reply("anthropic", { calls: [["c1", "get_tide", { port: "Hull" }]] });
const says = (text) => reply("anthropic", { text });

test("checks fail, a rewording is measured, and it is applied only by the user", async () => {
  const better = JSON.stringify({
    tool: "get_tide",
    name: "get_high_water",
    description: "Use it for high water.",
  });
  const server = await steadyProvider((response, request) => {
    const called = reply("anthropic", { calls: [["c1", "get_high_water", { port: "Hull" }]] });
    const chosen =
      request.body.includes("Use it for high water") && !request.body.includes("Hello")
        ? called
        : says("No idea.");
    (request.body.includes("Reword one tool") ? says(better) : chosen)(response, request);
  });
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(project());
  await window.press(Key.Control, "4");
  await window.click("Add checks");
  await window.fill(
    "Checks",
    ["High water? => get_tide(port = Hull)", "Flood? => get_tide", "Hello => no cal"].join(Key.Enter),
  );
  await window.click("Add", ".dialog");
  await window.sees(".dialog", "Line 3: Expected call");
  await window.click("Checks", ".dialog");
  await window.press(Key.Control, Key.End);
  await window.type("l");
  await window.click("Add", ".dialog");
  await window.sees(".forecast", "9 requests");
  await window.sees(".forecast", "about $");
  expect(server.requests).toEqual([]);
  await window.click("Run", ".action-bar");
  await window.sees(".scores", "3 of 9");
  await window.sees(".confusion .bad", "6");

  await window.click("Suggest a rewording");
  await window.sees(".suggestion .line-added", "Use it for high water.");
  await window.click("Measure it");
  await window.sees(".compared", "more than noise");
  await window.sees(".compared", "now passes Flood?");
  expect(await window.saved()).not.toContain("get_high_water");
  await window.click("Apply");
  expect(JSON.parse(await window.saved()).checks[0].expect).toBe('get_high_water(port = "Hull")');

  await window.click("✓ 3/3");
  await window.sees("[data-call]", "get_high_water");
  await window.click("Make this a check");
  expect(JSON.parse(await window.saved()).checks.at(-1)).toEqual({
    prompt: "High water?",
    expect: 'get_high_water(port = "Hull"); valid',
  });
});

test("a run is stopped, and is resumed after the window has been closed", async () => {
  const server = await provider(calls, calls, () => {}, calls);
  const own = await desktop(connectedTo(server.url, "anthropic"));
  const folder = project({ checks: [{ prompt: "Tide?", expect: "get_tide" }] });
  const window = await own.launch(folder);
  await window.click("Check", ".header");
  await window.click("Run", ".action-bar");
  await window.sees(".action-bar", "2 of 3");
  await window.click("Stop");
  await window.click("Pinned");
  await window.settled();
  await window.quit();
  const again = await own.launch(folder);
  await again.click("Resume");
  await again.sees(".scores", "3 of 3");
  expect([server.requests.length, await again.count(".results :checked:not(option)")]).toEqual([4, 1]);
});
