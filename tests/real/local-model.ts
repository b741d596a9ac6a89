// Granite 4.0 350M on llama.cpp.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { connectedTo, freePort } from "../support/desktop";
import { cache } from "./installed";

/** Serves it for the tests of one file or suite, which are skipped if it cannot be had. */
export function localModel() {
  const model = {
    url: "",
    connection: (dialect) =>
      connectedTo(model.url, dialect, { name: "llama.cpp", host: "llama-cpp", model: "granite" }),
  };
  let [server, log, ready] = [undefined, "", false];
  const running = () => server.exitCode === null && server.signalCode === null;
  beforeAll(async () => {
    const port = await freePort();
    server = spawn(join(import.meta.dirname, "serve-model.sh"), [cache("model"), String(port)], {
      detached: true,
      stdio: ["ignore", "ignore", "pipe"],
    });
    server.stderr.on("data", (chunk) => {
      log = (log + chunk).slice(-1000);
    });
    model.url = `http://127.0.0.1:${port}/v1`;
    const deadline = Date.now() + 600_000;
    while (!ready && running() && Date.now() < deadline) {
      await sleep(250);
      ready = (await fetch(`http://127.0.0.1:${port}/health`).catch(() => null))?.ok;
    }
    if (!ready) console.warn(`NOT TESTED: the local model cannot be had.\n${log}`);
  }, 660_000);
  afterAll(() => void (running() && process.kill(-server.pid, "SIGKILL")));
  beforeEach((context) => context.skip(!ready, "the local model cannot be had"));
  return model;
}
