// Launch and memory with 117 tools, beside an empty Tauri window and MCP Inspector.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { desktop, freePort } from "../support/desktop";
import { binary, outside, scratch } from "../support/files";
import { descendants, inTurns, medians, megabytes, ms, pss, REST, RUNS, ratio, report } from "./measure";
import { launched } from "./screen";

/** Single launches differ by a fifth, so the median of a few can be off by a tenth. */
const LAUNCHES = 61;

/** From its start to the list of tools, with the browser starting meanwhile and each press made at once. */
async function inspector(own, tools) {
  const peers = process.env.PEERS;
  const { chromium } = createRequire(join(peers, "inspector/index.js"))("playwright-core");
  const [port, start] = [await freePort(), performance.now()];
  const env = {
    HOME: own.home,
    HOST: "127.0.0.1",
    CLIENT_PORT: port,
    MCP_AUTO_OPEN_ENABLED: "false",
    MCP_INSPECTOR_API_TOKEN: "bench",
    MCP_INSPECTOR_SECRET_STORE: "memory",
  };
  const program = join(peers, "inspector/node_modules/.bin/mcp-inspector");
  const before = descendants(process.pid);
  const server = own.start(
    join(peers, "node/bin/node"),
    [program, "--web", binary("toolroom"), "serve", tools],
    env,
  );
  const offline = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const browser = await chromium.launch({
    executablePath: "/usr/bin/chromium",
    headless: false,
    env: own.env,
    args: offline,
  });
  const page = await browser.newPage({ viewport: { width: 1380, height: 860 } });
  const url = `http://127.0.0.1:${port}/?MCP_INSPECTOR_API_TOKEN=bench`;
  await expect.poll(async () => (await fetch(url)).ok).toBe(true);
  await page.goto(url);
  await page.getByRole("switch").first().dispatchEvent("click");
  await page.getByText("Tools", { exact: true }).first().dispatchEvent("click");
  await page.getByText("Tools (117)").waitFor();
  const time = performance.now() - start;
  await sleep(REST);
  const memory = pss(
    descendants(process.pid).filter((pid) => !before.includes(pid) && existsSync(`/proc/${pid}`)),
  );
  await browser.close();
  await server.end();
  return { time, memory };
}

/** Each one's medians, after one round to warm up. */
const launches = async (count, ...works) =>
  (await inTurns(count + 1, works)).map((runs) => medians(runs.slice(1)));

async function project(context) {
  const [tools, folder, own] = [outside(context, "tools/mcp-github.json"), scratch(), await desktop()];
  await toolroom(["import", tools, "-o", folder]);
  return { tools, folder, own };
}

test("launch with 117 tools, beside an empty window", { timeout: 600_000 }, async (context) => {
  const { folder, own } = await project(context);
  const [empty, ours] = await launches(
    LAUNCHES,
    () => launched(own, 700, "examples/empty"),
    () => launched(own, 700, "toolroom-desktop", folder),
  );
  ratio("launch to usable: an empty window, Toolroom", [empty.time, ours.time], 2);
  report("launch to the whole page, with counts and findings", ms(ours.counted));
});

test("memory with 117 tools, and launch beside Inspector", { timeout: 600_000 }, async (context) => {
  const { tools, folder, own } = await project(context);
  const [empty, ours, theirs] = await launches(
    RUNS,
    () => launched(own, REST, "examples/empty"),
    () => launched(own, REST, "toolroom-desktop", folder),
    () => inspector(own, tools),
  );
  ratio("launch to usable: Inspector, Toolroom", [theirs.time, ours.time], 1 / 3);
  ratio("memory: an empty window, Toolroom", [empty.memory, ours.memory], 1.6, megabytes);
  ratio("memory: Inspector with Chromium, Toolroom", [theirs.memory, ours.memory], 0.7, megabytes);
});
