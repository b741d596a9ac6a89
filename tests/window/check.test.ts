import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { connectedTo, desktop } from "../support/desktop";
import { editProject, project, root, scratch } from "../support/files";
import { provider, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

const calls = reply("anthropic", { calls: [["c1", "get_tide", { port: "Hull" }]] });
const says = (text) => reply("anthropic", { text });

test("checks fail, and pass after an edit, which is too few to tell", async () => {
  const server = await steadyProvider((response, request) => {
    const isCalled = request.body.includes("Use it for high water") && !request.body.includes("Hello");
    (isCalled ? calls : says("No idea."))(response, request);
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
  await window.sees(".check_forecast", "9 requests");
  await window.sees(".check_forecast", "about $");
  expect(server.requests).toEqual([]);
  await window.click("Run", ".action-bar");
  await window.sees(".check_scores", "3 of 9");
  await window.sees(".check_confused tbody", "get_tide\tno call\t6");

  await window.click("get_tide", ".sidebar");
  await window.fill("Description", "Use it for high water.");
  await window.click("Check", ".header");
  await window.click("Run", ".action-bar");
  await window.sees(".check_compared", "Too few checks to tell. It needs about");
  await window.sees(".check_compared", "now passes Flood?");
  expect(await window.text(".check_compared")).not.toContain("p =");

  await window.click("✓ 3/3");
  await window.sees("[data-call]", "get_tide");
  await window.click("Make this a check");
  expect(JSON.parse(await window.saved()).checks.at(-1)).toEqual({
    prompt: "High water?",
    expect: 'get_tide(port = "Hull"); valid',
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
  await again.sees(".check_scores", "3 of 3");
  expect([server.requests.length, await again.count(".results :checked:not(option)")]).toEqual([4, 1]);
});

test("a second click where Run was does not stop it", async () => {
  const server = await steadyProvider(() => {});
  const folder = project({ checks: [{ prompt: "Tide?", expect: "get_tide" }] });
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(folder);
  await window.click("Check", ".header");
  const run = await window.control("Run", ".action-bar");
  const [{ x, y }, { width, height }] = [await run.getLocation(), await run.getSize()];
  await run.click();
  await window.sees(".action-bar", "0 of 3");
  const buttonAt = (x, y) => document.elementFromPoint(x, y).closest("button")?.textContent ?? null;
  for (const share of [0.1, 0.5, 0.9])
    expect(await window.browser.execute(buttonAt, x + width * share, y + height / 2)).toBe(null);
});

test("a comparison follows a rename, and names the checks that it leaves out", async () => {
  const server = await steadyProvider(calls);
  const asking = (prompt, expect = "get_tide(port = Hull)") => ({ prompt, expect });
  const kept = Array.from({ length: 6 }, (_, n) => asking(`When is high water number ${n + 1} at Hull?`));
  const folder = project({ checks: [...kept, asking("Is it ebbing?"), asking("Say hello.", "no call")] });
  await toolroom(["check", folder, "--base-url", server.url]);
  editProject(folder, (edited) => {
    edited.checks.splice(-2, 2, asking("Is it ebbing?", "get_tide"), asking("And at Goole?", "get_tide"));
    Object.assign(edited, JSON.parse(JSON.stringify(edited).replace(/\bport\b/g, "harbour")));
  });
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(folder);
  await window.click("Check", ".header");
  await window.click("Run", ".action-bar");
  await window.sees(".check_compared", "from 100% to 0% on 6 checks");
  await window.sees(".check_compared", "port to harbour in get_tide");
  await window.sees(".check_compared", "1 check edited between the runs");
  expect(await window.texts(".check_left-out li")).toEqual(["Is it ebbing?", "And at Goole?", "Say hello."]);
});

test("checks that are half typed survive a restart and an undo, and are marked", async () => {
  const [own, folder] = [await desktop(), scratch()];
  cpSync(join(root, "tests/fixtures/format-3/half-written"), folder, { recursive: true });
  let window = await own.launch(folder);
  await window.sees(".notice", "No tool is named get_flood any more");
  await window.fill("Description", "Tides.");
  await window.command("Add checks");
  await window.sees(".dialog textarea", "When is high water? =>");
  await window.fill("Checks", `Hello. => no${Key.Escape}`);
  await window.press(Key.Control, "z");
  await window.settled();
  await window.quit();

  window = await own.launch(folder);
  const marks = () => window.count('.header [title*="Checks are half written"]');
  expect(await marks()).toBe(1);
  await window.command("Add checks");
  await window.click("Checks", ".dialog");
  await window.type(" call");
  await window.click("Add", ".dialog footer");
  expect(JSON.parse(await window.saved()).checks).toEqual([{ prompt: "Hello.", expect: "no call" }]);
  expect(await marks()).toBe(0);
});
