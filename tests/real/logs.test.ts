// The logs that real instrumentation writes today read the same as the samples in `fixtures/logs`.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { samples } from "../fixtures/logs/make/samples";
import { toolroom } from "../support/cli";
import { file, root, scratch } from "../support/files";

const sample = (name) => join(root, "tests/fixtures/logs", name);

async function conversationsIn(log) {
  const folder = scratch();
  expect((await toolroom(["import", log, "-o", folder])).code).toBe(0);
  const names = readdirSync(join(folder, "conversations")).filter((name) => name.endsWith(".jsonl"));
  return names.map((name) => readFileSync(join(folder, "conversations", name), "utf8"));
}

if (process.env.WRITE_SAMPLES) {
  test.for(Object.keys(samples))("write %s", async (name) => {
    writeFileSync(sample(name), await samples[name]());
  });
}

test.for(["genai.otlp.json", "vercel.otlp.json"])("a fresh %s reads as its sample does", async (name) => {
  const fresh = await conversationsIn(file(await samples[name](), name));
  expect(fresh.join()).toContain("High tide is at 06:12.");
  expect(fresh).toEqual(await conversationsIn(sample(name)));
});
