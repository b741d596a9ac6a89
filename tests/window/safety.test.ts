// Whatever happens to the program or its folder, nothing that was shown as saved is lost.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { desktop, openWindow } from "../support/desktop";
import { binary, file, project, readProject, seeded, smallDisk } from "../support/files";
import { Key } from "../support/window";

const description = (folder) => readProject(folder).tools[0].description;

// The engine's own tests kill its saving 200 times. KILLS=200 does the same with the whole window.
const KILLS = Number(process.env.KILLS ?? 5);

test("killed as it saves, the window opens again with every edit that it showed as saved", {
  timeout: KILLS * 30_000,
}, async () => {
  const [own, folder, random] = [await desktop(), project(), seeded()];
  let shown = "";
  for (let round = 0; round < KILLS; round++) {
    const window = await own.launch(folder);
    expect(await window.text("[aria-label=Description]")).toContain(shown);
    shown = `Round ${round}.`;
    await window.fill("Description", shown);
    await window.settled();
    await window.type(" More");
    await sleep(300 + random() * 150);
    await window.driver.end();
  }
  expect(description(folder)).toContain(shown);
});

test.for(["full", "read-only"])(
  "on a %s disk the edit is kept, and is saved once it can be",
  async (state, context) => {
    const disk = smallDisk(context);
    const [spoil, mend, cause] = disk[state];
    cpSync(project(), disk.folder, { recursive: true });
    const window = await openWindow(disk.folder);
    spoil();
    await window.fill("Description", "Mine.");
    await window.sees(".banner", cause);
    await window.press(Key.Control, "q");
    await window.sees(".dialog", "The project is not saved");
    await window.press(Key.Escape);
    mend();
    await window.click("Try again");
    await expect.poll(() => description(disk.folder)).toBe("Mine.");
  },
);

test("a deleted folder is written again, with its conversations", async () => {
  const window = await openWindow();
  const folder = await window.folder();
  rmSync(folder, { recursive: true });
  await window.sees(".banner", "deleted or moved");
  await window.click("Keep mine");
  await expect.poll(() => existsSync(join(folder, "conversations/two-cities-at-once.jsonl"))).toBe(true);
  expect(readProject(folder).tools[0].name).toBe("get_weather");
});

test("a checkout is taken in, and a merge conflict is named and not written over", async () => {
  const folder = project();
  const path = join(folder, "toolroom.json");
  const git = (words) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...words.split(" ")], {
      cwd: folder,
      stdio: "ignore",
    });
  const commit = (branch, text) => {
    writeFileSync(path, readFileSync(path, "utf8").replace(description(folder), text));
    for (const words of [`checkout -b ${branch}`, "add toolroom.json", "commit -m Edit"]) git(words);
  };
  git("init");
  commit("base", "Base.");
  commit("one", "One.");
  git("checkout base");
  commit("two", "Two.");
  const window = await openWindow(folder);
  git("checkout one");
  await window.sees(".notice", "changed outside and was reloaded");
  await window.sees("[aria-label=Description]", "One.");
  expect(() => git("merge two")).toThrow();
  await window.sees(".banner", "merge conflict at line 1");
  await window.fill("Description", "Mine.");
  await expect.poll(() => readFileSync(join(folder, "toolroom.unsaved.json"), "utf8")).toContain("Mine.");
  expect(readFileSync(path, "utf8")).toContain("<<<<<<<");
});

test("one window owns a project: a second launch brings it to the front, and the command line goes on working", async () => {
  const [own, folder] = [await desktop(), project()];
  const window = await own.launch(folder);
  await window.fill("Description", "First.");
  await window.settled();
  const second = spawnSync(binary("toolroom-desktop"), [folder], { env: own.env, encoding: "utf8" });
  expect([second.status, second.stderr]).toEqual([0, expect.stringContaining("is open in another window")]);
  const tool = file({ name: "get_wind", input_schema: { type: "object" } });
  expect((await toolroom(["import", tool, "-o", folder], { env: { TOOLROOM_HOME: own.home } })).code).toBe(0);
  await window.sees(".sidebar", "get_wind");
  expect(description(folder)).toBe("First.");
});

test("a notice offers Undo only for its own change, and goes with its project", async () => {
  const window = await openWindow();
  await window.click("get_weather", ".sidebar");
  await window.choose("Tool actions", "Duplicate");
  await window.choose("Tool actions", "Delete");
  await window.sees(".notice", "Undo");
  await window.fill("Description", "Later.");
  await window.settled();
  expect(await window.text(".notice_notices")).not.toContain("Undo");
  await window.choose("Tool actions", "Delete");
  await window.command("New project");
  expect(await window.count(".notice")).toBe(0);
});
