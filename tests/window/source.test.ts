// A source file in the window: allowing it to run, writing an edit back, and taking in its changes.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { desktop } from "../support/desktop";
import { file } from "../support/files";
import { builtServer, pythonTools } from "../support/source";
import { Key } from "../support/window";

async function opened(text = pythonTools()) {
  const [own, path] = [await desktop(), file(text, "tools.py")];
  const window = await own.launch(path);
  await window.sees(".dialog", "python3 - ./tools.py");
  return { own, window, path, code: () => readFileSync(path, "utf8") };
}

async function imported() {
  const all = await opened();
  await all.window.click("Allow and run");
  await all.window.click("Import 1 tool");
  await all.window.sees(".sidebar", "tools.py");
  return all;
}

test("nothing runs until it is allowed, and a failure shows the program's own error", async () => {
  const { window, path } = await opened('open("ran", "w")\nimport no_such_package\n');
  expect(existsSync(join(dirname(path), "ran"))).toBe(false);
  await window.click("Allow and run");
  await window.sees(".dialog", "No module named 'no_such_package'");
  writeFileSync(path, pythonTools());
  await window.click("Try again");
  await window.sees(".dialog", "It holds 1 tool");
});

test("an edit is previewed, written, read again and undone, and a file that changed meanwhile is refused", async () => {
  const { window, path, code } = await imported();
  await window.fill("Description", "High tide.");
  await window.fill("Description of port", "Mine.");
  await window.choose("Source tools.py", "Write to code…");
  await window.sees(".previews_lines [data-change=added]", '"High tide.",  # The model reads this.');
  await window.sees(".dialog", "f-string or a template. tools.py:9");
  expect(await window.copied("Copy as a task")).toMatch(
    /Mine\.[\s\S]*toolroom diff .*tools\.py --run --exit-code/,
  );
  await window.click("Write 1 edit");
  await window.sees(".dialog", "Read again, 1 tool changed just as was written");
  expect(code()).toBe(pythonTools().replace("Tide.", "High tide."));
  await window.click("Undo the writing");
  await window.control("Write 1 edit");
  expect([code(), await window.count(".banner")]).toEqual([pythonTools(), 0]);
  writeFileSync(path, `${pythonTools()}# Later.\n`);
  await window.click("Write 1 edit");
  await window.sees(".notice", "tools.py has changed meanwhile");
  expect(code()).toBe(`${pythonTools()}# Later.\n`);
});

test("after a restart a change to the file is offered, and a conflict is shown for a choice", async () => {
  const { own, window: first, path } = await imported();
  await first.fill("Description", "My tide.");
  await first.settled();
  await first.quit();
  const window = await own.launch();
  await window.sees(".sidebar", "tools.py");
  writeFileSync(path, pythonTools().replace("Tide.", "Their tide.").replace('"port"\n', '"harbour"\n'));
  await window.click("Refresh", ".banner");
  await window.sees(".dialog ins", "harbour.");
  await window.sees(".dialog", "Both changed description. Yours stays.");
  await window.click("Take the source's");
  await window.sees(".dialog", "The source's is taken.");
  await window.settled();
  expect(JSON.parse(await window.saved()).tools).toMatchObject([
    { description: "Their tide.", schema: { properties: { port: { description: "A harbour." } } } },
  ]);
});

test("a repository offers its ways, any file of its tools is watched, and a write waits for its build", async () => {
  const [server, own] = [builtServer(), await desktop()];
  const window = await own.launch(server.folder);
  await window.sees(".dialog", "The MCP server tides-mcp, from package.json");
  await window.click("Allow and run");
  await window.sees(".dialog", "npm run build");
  server.build();
  await window.click("The MCP server");
  await window.click("Try again");
  await window.click("get_wind", ".dialog");
  await window.click("Import 1 tool");
  await window.choose("Source tides-mcp", "Add its other tools…");
  await window.click("Import 1 tool");

  const path = join(server.folder, "src/tools.js");
  const before = readFileSync(path, "utf8");
  await window.fill("Description", "Gusts.");
  await window.choose("Source tides-mcp", "Write to code…");
  await window.click("Write 1 edit");
  await window.sees(".dialog", "A build is needed");
  await window.click("Done");
  await window.sees(".sidebar", "unchecked");
  await window.press(Key.Control, "z");
  await window.sees(".notice", "Put 1 file back");
  expect([readFileSync(path, "utf8"), await window.count(".banner")]).toEqual([before, 0]);

  await window.settled();
  writeFileSync(path, before.replace("high tide", "low tide"));
  server.build();
  await window.click("Refresh", ".banner");
  await window.sees(".dialog ins", "low");
});
