import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooser, harbour, WRITERS } from "../support/chooser";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { project } from "../support/files";
import { Key } from "../support/window";

const described = async (window) =>
  JSON.parse(await window.saved()).tools.map(({ description }) => description ?? "");

test("an improvement is stopped, resumed after a restart, accepted by tool and undone at once", async () => {
  const server = await chooser(WRITERS.learns);
  const [answer, own, folder] = [
    server.answers.shift(),
    await desktop(connectedTo(server.url, "anthropic")),
    harbour({ blank: true }),
  ];
  server.answers.shift = () => (server.requests.length > 10 ? () => {} : answer);
  let window = await own.launch(folder);
  await window.command("Improve descriptions");
  await window.sees(".dialog", "it takes 140 requests");
  await window.sees(".dialog", "It costs at most $");
  await window.sees(".dialog", "16 are held out");
  expect(server.requests).toEqual([]);
  await window.click("Improve", ".dialog footer");
  await window.sees(".action-bar", "10 of 24");
  await window.click("Stop");
  await window.sees(".improvement", "has stopped");
  await window.quit();

  server.answers.shift = () => answer;
  window = await own.launch(folder);
  await window.click("Resume");
  await window.sees(".improvement .check_judged", "Better, by about 100 points");
  await window.sees(".check_proposed", "Use it for tides.");
  expect(await described(window)).toEqual(["", "", "", ""]);
  await window.sees(".check_rounds", "Rewritten from the failures");
  for (const name of ["gamma", "delta"]) await window.click(`Accept ${name}`);
  await window.click("Design", ".header");
  await window.quit();

  window = await own.launch(folder);
  await window.sees(".header [data-waiting]", "Check");
  await window.click("Check", ".header");
  await window.click("Accept 2 tools");
  await window.control("Write to code…", ".improvement");
  expect(await described(window)).toEqual(["Use it for tides.", "Use it for berths.", "", ""]);
  await window.press(Key.Control, "z");
  await expect.poll(() => described(window)).toEqual(["", "", "", ""]);
  await window.click("Close", ".improvement");
  await expect.poll(() => window.count(".improvement")).toBe(0);
  await window.click("Show improvement 1");
  await window.control("Accept 2 tools");
});

test("a round that was dropped says why, and can be judged all the same", async () => {
  const server = await chooser(WRITERS.harms);
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(harbour());
  await window.command("Improve descriptions");
  await window.click("Tokens", ".dialog");
  await window.fill("Instructions for the writer", "Say harbour, never port.");
  await window.click("Improve", ".dialog footer");
  await window.sees(".check_rounds", "Dropped. It lost 100.0 points");
  expect(server.written.every((request) => request.includes("Say harbour, never port."))).toBe(true);
  await window.click("Judge round 2");
  await window.sees(".improvement .check_judged", "Worse");
  await window.control("Accept 0 tools");
});

test("drafts that have arrived survive a crash, and the rest are resumed", async () => {
  const server = await chooser(WRITERS.drafts);
  const [answer, folder] = [server.answers.shift(), harbour({ perTool: 0 })];
  const own = await desktop(connectedTo(server.url, "anthropic"));
  server.answers.shift = () => (server.requests.length > 2 ? () => {} : answer);
  let window = await own.launch(folder);
  await window.command("Draft checks");
  await window.click("Draft", ".dialog footer");
  await window.sees(".action-bar", "2 of 4");
  await window.sees(".check_offered h2", "checks to review");
  await window.settled();
  await window.driver.end();
  // As if the crash had come before the drafts were saved for review.
  writeFileSync(join(folder, "workspace.json"), JSON.stringify({ writerWork: { drafting: [1, 0] } }));

  server.answers.shift = () => answer;
  window = await own.launch(folder);
  await window.click("Check", ".header");
  await window.sees(".callout", "2 of 4 tools to go");
  await window.click("Resume drafting");
  await window.sees(".check_offered h2", "14 checks to review");
  await window.press(Key.Control, "z");
  await window.sees(".check_offered h2", "14 checks to review");
  expect(server.requests).toHaveLength(6);
});

test("drafted checks are kept, edited and dropped from the keyboard", async () => {
  const server = await chooser(WRITERS.drafts);
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(harbour({ perTool: 0 }));
  await window.command("Draft checks");
  await window.sees(".dialog", "4 requests");
  await window.click("Draft", ".dialog footer");
  await window.sees(".check_offered h2", "14 checks to review");
  await window.click("Keep offered check 1");
  await window.sees(".check_offered h2", "13 checks");
  await window.focusIs("Keep offered check 1");
  await window.press(Key.Delete);
  await window.sees(".check_offered h2", "12 checks");
  await window.press("e");
  await window.focusIs("Prompt of offered check 1");
  await window.press(Key.Control, "a");
  await window.type(`In my own words?${Key.Escape}`);
  await window.press(Key.Enter);
  await window.sees(".check_offered h2", "11 checks");
  await window.click("Drop all");
  expect(JSON.parse(await window.saved()).checks).toMatchObject([
    { prompt: expect.stringContaining("What about"), writtenBy: "claude-opus-5" },
    { prompt: "In my own words?", writtenBy: "claude-opus-5" },
  ]);
  await window.sees(".check_checks .badge", "model-written");
  await window.sees(".check_uncovered", "No check covers 3 tools");
});

test("a real model's replies are offered as checks", async () => {
  const server = await chooser(WRITERS.drafts);
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(harbour({ perTool: 0 }));
  await window.click("Step", ".header");
  await window.fill("Question", "Any berths?");
  await window.advance("2 Call");
  await window.advance("3 Execute");
  await window.command("Make checks from conversations");
  await window.click("Keep all");
  expect(JSON.parse(await window.saved()).checks).toMatchObject([
    { prompt: "Any berths?", expect: expect.stringContaining("beta") },
  ]);
});

test("the table of many tools sorts, filters and switches off, and says which checks that breaks", async () => {
  const sentence = "Call this only after the user has signed in to the harbour office.";
  const tools = Array.from({ length: 40 }, (_, n) => ({
    name: `${n % 2 ? "read" : "write"}_${n}`,
    description: `${"Word ".repeat(n + 1)}end. ${sentence} ${sentence}`,
    schema: { type: "object" },
  }));
  const window = await openWindow(project({ tools, checks: [{ prompt: "Go.", expect: "write_0" }] }));
  await window.click("Budget", ".header");
  const first = async () => (await window.texts(".budget_tool-table tbody th .mono"))[0];
  await expect.poll(first).toBe("read_39");
  await window.sees(".budget_slices", "Largest");
  await window.sees(".budget_parts", "read_39");
  await window.sees(".budget_savings", "repeat");
  expect(await window.count(".budget_charges")).toBe(0);
  await window.click("Tokens", ".budget_tool-table thead");
  await expect.poll(first).toBe("write_0");
  await window.fill("Filter the table", "write");
  await window.click("Tick every listed tool");
  await window.click("Switch off", ".budget_tool-table header");
  await window.sees(".notice", "Switched off 20 tools");
  await window.sees(".notice", "write_0");
  expect(JSON.parse(await window.saved()).tools.filter(({ off }) => off)).toHaveLength(20);
});
