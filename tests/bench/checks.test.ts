import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { project } from "../support/files";
import { steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { ms, report } from "./measure";

const DELAY = 200;

test("1,000 runs at concurrency 16, against a fixed delay", async () => {
  const answer = reply("anthropic", {
    text: "word ".repeat(2000),
    calls: [["c1", "get_tide", { port: "Hull" }]],
  });
  const megabytes = [];
  let pid = 0;
  const server = await steadyProvider(async (response, request) => {
    if ([200, 1000].includes(server.requests.length))
      megabytes.push(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024);
    await sleep(DELAY);
    answer(response, request);
  });
  const folder = project({
    checks: Array.from({ length: 100 }, (_, n) => ({ prompt: `Tide ${n}?`, expect: "get_tide; valid" })),
  });
  const start = performance.now();
  const running = toolroom([
    "check",
    folder,
    "--base-url",
    server.url,
    "--repeat",
    "10",
    "--concurrency",
    "16",
  ]);
  pid = running.child.pid;
  const ran = await running;
  const [took, ideal] = [performance.now() - start, Math.ceil(1000 / 16) * DELAY];
  report(
    "1,000 trials, as a whole process, and the ideal",
    `${ms(took)}, ${ms(ideal)}: ×${(took / ideal).toFixed(2)}`,
  );
  report(
    "its memory after 200 replies of 10 KB, after 1,000",
    megabytes.map((size) => `${size.toFixed(1)} MB`).join(", "),
  );
  expect(ran.code).toBe(0);
  expect.soft(took / ideal).toBeLessThan(1.15);
  expect.soft(megabytes[1] - megabytes[0]).toBeLessThan(2);
});
