import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "vitest";

export const RUNS = 7;
/** How long a program rests before its memory is read. */
export const REST = 3000;

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)];

/** The median time of `work` in milliseconds, after one run to warm up. */
export async function timed(work, runs = RUNS) {
  const times = [];
  for (let run = 0; run <= runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return quantile(times.slice(1), 0.5);
}

export const report = (what, figure) => process.stdout.write(`| ${what} | ${figure} |\n`);

export const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;

export const megabytes = (size) => `${size.toFixed(0)} MB`;

export const median = (values) => quantile(values, 0.5);

/** Each work's results. They are taken in turns, since the machine's speed drifts. */
export async function inTurns(count, works) {
  const runs = works.map(() => []);
  for (let round = 0; round < count; round++)
    for (const [index, work] of works.entries()) runs[index].push(await work());
  return runs;
}

/** The median of each figure that these runs have. */
export const medians = (runs) =>
  Object.fromEntries(Object.keys(runs[0]).map((figure) => [figure, median(runs.map((run) => run[figure]))]));

/** Reports the second figure against the first, and holds their ratio to `most`. */
export function ratio(what, [base, ours], most, unit = ms) {
  expect.soft(base, `${what}: the first figure is lost in the noise`).toBeGreaterThan(0);
  const missed = base <= 0 || ours / base > most ? ", MISSED" : "";
  report(
    what,
    `${unit(base)}, ${unit(ours)}: ×${(ours / base).toFixed(2)} (target ${most.toFixed(2)}${missed})`,
  );
  expect.soft(ours / base, what).toBeLessThanOrEqual(most);
}

export function descendants(pid) {
  const rows = execFileSync("ps", ["-eo", "pid=,ppid="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent) => rows.filter(([, of]) => of === parent).flatMap(([own]) => [own, ...below(own)]);
  return below(pid);
}

/** The proportional set size of these processes together, in MB. */
export const pss = (pids) =>
  pids.reduce(
    (sum, pid) =>
      sum + Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0),
    0,
  ) / 1024;
