// Times what a person sees in the real window.

import { spawn } from "node:child_process";
import { chmodSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { binary, file } from "../support/files";
import { descendants, pss } from "./measure";

/** From the program's start to the frame after its first page. */
export async function launched(own, rest, program, ...args) {
  const starter = file('#!/bin/bash\necho $EPOCHREALTIME > "$0.log"\nexec "$@"\n', "start");
  chmodSync(starter, 0o755);
  const { browser, driver } = await own.drive(starter, binary(program), ...args);
  await sleep(rest);
  const mark = (name) => performance.timeOrigin + performance.getEntriesByName(name)[0]?.startTime;
  const since = async (name) =>
    (await browser.execute(mark, name)) - parseFloat(readFileSync(`${starter}.log`, "utf8")) * 1000;
  const measured = {
    time: await since("usable"),
    counted: await since("counted"),
    memory: pss(descendants(driver.pid)),
  };
  await driver.end();
  return measured;
}

export const SENTENCE = "the,quick;brown,fox;jumps,over;lazy,dogs;";

/** Types with real key events. Gives the time from each to the first change of the element's pixels on the screen. */
export async function typing(window, css, keys = SENTENCE.repeat(2), pause = 130) {
  const box = await window.browser.execute((css) => {
    document.activeElement.style.caretColor = "transparent";
    const { left, right, top, bottom } = document.querySelector(css).getBoundingClientRect();
    return [left, right, top, Math.min(bottom, innerHeight), innerHeight].map(Math.round);
  }, css);
  const [WIDTH, HEIGHT] = [1440, 900];
  const screen = openSync(join(window.desktop.folder, "Xvfb_screen0"));
  const menus =
    Number(
      /HEIGHT=(\d+)/.exec(window.desktop.run("xdotool", "getwindowgeometry", "--shell", window.xid()))[1],
    ) - box[4];
  const band = Buffer.alloc((box[3] - box[2]) * WIDTH * 4);
  const look = () => {
    readSync(screen, band, 0, band.length, fstatSync(screen).size - (HEIGHT - box[2] - menus) * WIDTH * 4);
    return Array.from({ length: box[3] - box[2] }, (_, row) =>
      crc32(band.subarray((row * WIDTH + box[0]) * 4, (row * WIDTH + box[1]) * 4)),
    ).join();
  };
  const waits = [];
  window.realKeys();
  // One program sends all the keys, so that a time includes no start of a process and needs no clock but ours.
  const keyboard = spawn("xdotool", ["-"], { env: window.desktop.env, stdio: ["pipe", "ignore", "inherit"] });
  await sleep(1500);
  for (const key of keys) {
    const [before, pressed] = [look(), performance.now()];
    keyboard.stdin.write(`type --delay 0 ${key}\n`);
    while (look() === before && performance.now() < pressed + 2000) await sleep(1);
    waits.push(performance.now() - pressed);
    await sleep(pause);
  }
  keyboard.stdin.end();
  await window.driver.end();
  return waits;
}
