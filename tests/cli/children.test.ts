// The programs that Toolroom runs: their environment, their terminal, and their end.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { toolroom } from "../support/cli";
import { binary, file, project, scratch, tide } from "../support/files";
import { isAlive } from "../support/mcp";

/** A shell's words that start a grandchild, and a function that gives its id once it runs. */
function grandchild() {
  const path = join(scratch(), "pid");
  const read = () => (existsSync(path) ? readFileSync(path, "utf8").trim() : "");
  const pid = async () => {
    await expect.poll(read).not.toBe("");
    return read();
  };
  return { start: `sleep 600 & echo $! > ${path};`, pid };
}

/** Runs `record` on a terminal of its own, with a shell script as the agent. */
function onTerminal(script) {
  const command = `exec ${binary("toolroom")} record --offline -o ${project()} -- sh ${file(script, "agent.sh")}`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], {
    env: { ...process.env, SHELL: "/bin/sh", TOOLROOM_HOME: scratch() },
  });
  onTestFinished(() => terminal.kill("SIGKILL"));
  let shown = "";
  terminal.stdout.on("data", (text) => (shown += text));
  return { type: (text) => terminal.stdin.write(text), shown: () => shown, ended: once(terminal, "close") };
}

test("--command does not wait for what it started, and ends it", async () => {
  const { start, pid } = grandchild();
  const command = `sh -c "${start} cat ${file([tide])}"`;
  expect(await toolroom(["import", "--command", command, "-o", scratch()])).toMatchObject({ code: 0 });
  const id = await pid();
  await expect.poll(() => isAlive(id)).toBe(false);
});

test("what an AppImage has put in the environment reaches no child", async () => {
  const [image, seen] = [dirname(binary("toolroom")), join(scratch(), "seen")];
  const env = {
    APPDIR: image,
    APPIMAGE: "/opt/Toolroom.AppImage",
    PYTHONHOME: `${image}/usr/`,
    PYTHONPATH: `${image}/usr/share/pyshared/:`,
    XDG_DATA_DIRS: `${image}/usr/share/:/usr/share`,
    PATH: `${image}/usr/bin/:${process.env.PATH}`,
  };
  const code = `import json, os\njson.dump(dict(os.environ), open("${seen}", "w"))\nTOOLS = ${JSON.stringify([tide])}`;
  expect(await toolroom(["tokens", file(code, "tools.py"), "--run"], { env })).toMatchObject({ code: 0 });
  const got = JSON.parse(readFileSync(seen, "utf8"));
  expect(Object.keys(env).filter((name) => name in got)).toEqual(["XDG_DATA_DIRS", "PATH"]);
  expect([got.XDG_DATA_DIRS, got.PATH.includes(image)]).toEqual(["/usr/share", false]);
});

test.for([
  ["SIGTERM", 5],
  ["SIGKILL", "SIGKILL"],
])("with no terminal, %s to record ends the agent and what it started", async ([signal, outcome]) => {
  const { start, pid } = grandchild();
  const agent = ["sh", "-c", `trap 'exit 5' TERM; ${start} wait`];
  const running = spawn(binary("toolroom"), ["record", "--offline", "-o", project(), "--", ...agent], {
    env: { ...process.env, TOOLROOM_HOME: scratch() },
    detached: true,
    stdio: "ignore",
  });
  const [id, ended] = [await pid(), once(running, "exit")];
  running.kill(signal);
  expect(await ended).toContain(outcome);
  await expect.poll(() => isAlive(id)).toBe(false);
});

test("on a terminal, the agent reads it, gets Ctrl+C once, and gives its exit code", async () => {
  const { type, shown, ended } = onTerminal(`
    read name < /dev/tty
    trap 'echo interrupted; stop=1' INT
    echo "Hello, $name"
    while [ -z "$stop" ]; do sleep 0.1; done
    read code; exit $code`);
  type("Ada\n");
  await expect.poll(shown).toContain("Hello, Ada");
  type("\x03");
  await expect.poll(shown).toContain("interrupted");
  type("9\n");
  expect([(await ended)[0], shown().match(/interrupted/g).length]).toEqual([9, 1]);
  expect(shown()).toContain("No request for a model has arrived");
});

test("on a terminal, SIGTERM to record ends the agent and what it started", async () => {
  const { start, pid } = grandchild();
  // Otherwise the terminal's closing would end them.
  const { shown, ended } = onTerminal(`trap '' HUP; ${start} echo "record is $PPID."; wait`);
  await expect.poll(shown).toMatch(/record is \d+\./);
  process.kill(Number(shown().match(/record is (\d+)/)[1]), "SIGTERM");
  const id = await pid();
  expect((await ended)[0]).toBe(143);
  await expect.poll(() => isAlive(id)).toBe(false);
});
