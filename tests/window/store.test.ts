// The window beside git and the command line, on one project.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chatTools, connectAgent, post } from "../support/agent";
import { toolroom } from "../support/cli";
import { openWindow } from "../support/desktop";
import { file, project, root, scratch, tide } from "../support/files";
import { repository } from "../support/git";
import { steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

test("opening changes no file, and what commands write meanwhile outlasts the window's next save", async () => {
  const top = scratch();
  cpSync(join(root, "tests/fixtures/format-2/source"), top, { recursive: true });
  const [folder, git] = [join(top, "project"), repository(top)];
  const window = await openWindow(folder);
  await window.control("Tool name");
  await window.settled();
  expect([git.status(), existsSync(join(folder, "workspace.json"))]).toEqual([[], false]);

  expect((await toolroom(["import", "--refresh", "-o", folder])).code).toBe(0);
  expect((await toolroom(["import", file({ name: "from_command" }, "more.json"), "-o", folder])).code).toBe(
    0,
  );
  await window.sees(".sidebar", "from_command");
  await window.paste(JSON.stringify({ name: "from_window" }));
  await window.sees(".sidebar", "from_window");
  expect(JSON.parse(await window.saved()).tools.map(({ name }) => name)).toEqual([
    "get_tide",
    "from_command",
    "from_window",
  ]);
  expect((await toolroom(["diff", folder])).out).toContain("Nothing differs");
});

test("a recording stays out of git until it is kept, and the window says when it is", async () => {
  const folder = project({ tools: [] });
  writeFileSync(join(folder, ".gitignore"), "build/\n");
  const [git, window] = [repository(folder), await openWindow(folder)];
  const env = await connectAgent(
    window,
    (await steadyProvider(reply("openai-chat", { text: "It left." }))).url,
  );
  const messages = [
    { role: "system", content: "You serve Alice." },
    { role: "user", content: "I am Alice" },
  ];
  await post(`${env.OPENAI_BASE_URL}/chat/completions`, {
    model: "gpt-5",
    user: "alice",
    tools: chatTools,
    messages,
  });
  await window.sees(".step_transcript", "It left.");
  await window.settled();
  expect(git.grep("alice")).toEqual([]);
  expect(git.status().toSorted()).toEqual([
    ".gitignore",
    "conversations/.gitignore",
    "imported.json",
    "recordings/.gitignore",
    "toolroom.json",
  ]);

  await window.choose("Actions for I am Alice", "Use its system prompt");
  await window.sees(".notice", "toolroom.json, which git tracks");
  await window.choose("Actions for I am Alice", "Keep for tests");
  await window.sees(".notice", "Look for your users' data in it");
  await window.settled();
  expect(git.grep("alice")).toEqual(["recordings/i-am-alice.jsonl", "toolroom.json"]);
});

test("typing goes on, and is saved, while a large import is still being read", async () => {
  const [folder, pipe] = [project(), join(scratch(), "tools.json")];
  execFileSync("mkfifo", [pipe]);
  const window = await openWindow(folder);
  const description = await window.control("Description");
  await window.press(Key.Control, "i");
  await window.click("Choose a file…");
  await window.pickInDialog("Import tools", pipe);
  // The usual helpers would wait until the import has ended.
  await expect.poll(() => window.textsNow(".header_saving, .dialog")).toEqual(["importing"]);
  await description.click();
  await window.type("Typed meanwhile.");
  await expect.poll(() => readFileSync(join(folder, "toolroom.json"), "utf8")).toContain("Typed meanwhile.");
  await writeFile(
    pipe,
    JSON.stringify(Array.from({ length: 2000 }, (_, n) => ({ ...tide, name: `tool_${n}` }))),
  );
  await window.click("Import 2,000 tools");
  expect(JSON.parse(await window.saved()).tools).toHaveLength(2001);
});
