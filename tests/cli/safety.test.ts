// Nothing is lost, and input past a limit is refused at once.

import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { binary, file, project, readProject, root, scratch, seeded, smallDisk, tide } from "../support/files";
import { openStream, provider } from "../support/provider";

test("killed 200 times while it saves, the project opens with all that was said to be added", async () => {
  const [folder, random, added] = [project({ dialect: "anthropic" }), seeded(), []];
  let killed = 0;
  for (let round = 0; killed < 200; round++) {
    const input = JSON.stringify({
      tools: [{ ...tide, name: `tool_${round}` }],
      messages: [{ role: "user", content: `Tide ${round}?` }],
    });
    const running = toolroom(["import", "-", "-o", folder], { input });
    // At one of the first changes in the folder, or now and then not at all.
    let changes = round % 10 === 0 ? -1 : Math.floor(random() * 12);
    const watcher = watch(folder, () => changes-- === 0 && running.child.kill("SIGKILL"));
    const { code, out, err } = await running;
    watcher.close();
    expect([code === 0 || code === "SIGKILL", err]).toEqual([true, ""]);
    if (code !== 0) killed++;
    if (out.includes("Added")) added.push(`tool_${round}`);
    expect(readProject(folder).tools.map(({ name }) => name)).toEqual(expect.arrayContaining(added));
  }
  expect(added.length).toBeGreaterThan(20);
  expect(await toolroom(["export", folder, "--to", "mcp"])).toMatchObject({ code: 0, err: "" });
});

test.for(["full", "read-only"])(
  "on a %s disk it says why, and the project is as it was",
  async (state, context) => {
    const disk = smallDisk(context);
    const [spoil, , cause] = disk[state];
    cpSync(project(), disk.folder, { recursive: true });
    const before = readProject(disk.folder);
    spoil();
    const ran = await toolroom(["import", file({ name: "f" }), "-o", disk.folder]);
    expect([ran.code, ran.err, readProject(disk.folder)]).toEqual([
      2,
      expect.stringContaining(cause),
      before,
    ]);
  },
);

test("a project in format 1 opens whole, and is written back in format 3", async () => {
  const [fixture, folder] = [join(root, "tests/fixtures/format-1"), scratch()];
  cpSync(fixture, folder, { recursive: true });
  const request = await toolroom(["export", folder, "--to", "anthropic", "--request"]);
  for (const kept of ["8123456789012345679", '"signature": "c2ln"', "6:00", "And tomorrow"])
    expect(request.out).toContain(kept);
  expect((await toolroom(["diff", folder])).out).toContain("Nothing differs");
  const resumed = await toolroom([
    "check",
    folder,
    "--resume",
    "--base-url",
    (await provider()).url,
    "--json",
  ]);
  expect(resumed.json()).toMatchObject({ run: 1, models: [{ passed: 1, failed: 1 }] });
  await toolroom(["import", file({ name: "added" }), "-o", folder]);
  const saved = readProject(folder);
  expect(saved.tools.flatMap(({ link }) => link ?? [])).toContainEqual({ source: "tides", name: "tide" });
  expect({ ...saved, tools: saved.tools.slice(0, -1).map(({ link: _, ...tool }) => tool) }).toEqual({
    ...readProject(fixture),
    format: 3,
  });
  expect(readFileSync(join(folder, "conversations/tides.jsonl"))).toEqual(
    readFileSync(join(fixture, "conversations/tides.jsonl")),
  );
});

/** With 2 GB of address space and 20 s of processor time, which runaway growth would pass. */
function capped(...args) {
  const env = { ...process.env, TOOLROOM_HOME: scratch(), MALLOC_ARENA_MAX: "2" };
  return spawnSync("prlimit", ["--as=2000000000", "--cpu=20", binary("toolroom"), ...args], {
    env,
    encoding: "utf8",
  });
}

const doubling = (prefix) =>
  Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [
      `d${n}`,
      n === 39 ? { type: "string" } : { allOf: Array(2).fill({ $ref: `${prefix}/d${n + 1}` }) },
    ]),
  );
const aliases = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
const body = { content: { "application/json": { schema: { $ref: "#/c/d0" } } } };

test.for([
  ["a large file", () => " ".repeat(65 << 20), "limit of 64 MiB"],
  ["many tools", () => Array.from({ length: 10_001 }, (_, n) => ({ name: `t${n}` })), "limit of 10,000"],
  [
    "many tools inside one",
    () => ({ functionDeclarations: Array.from({ length: 10_001 }, (_, n) => ({ name: `t${n}` })) }),
    "limit of 10,000",
  ],
  ["deep JSON", () => "[".repeat(1_000_000), "limit of 100 levels"],
  ["deep YAML", () => `a: ${"[".repeat(100_000)}`, "limit of 100 levels"],
  ["YAML that is just too deep", () => `a: ${"[".repeat(101)}${"]".repeat(101)}`, "limit of 100 levels"],
  [
    "doubling references",
    () => ({ name: "f", input_schema: { $ref: "#/$defs/d0", $defs: doubling("#/$defs") } }),
    "limit of 100,000",
  ],
  [
    "the same in OpenAPI",
    () => ({ openapi: "3.1.0", paths: { "/a": { post: { requestBody: body } } }, c: doubling("#/c") }),
    "limit of 100,000",
  ],
  ["doubling YAML aliases", () => ["a0: &a0 x", ...aliases].join("\n"), "aliases"],
  [
    "a large result",
    () => ({
      format: 1,
      tools: [{ name: "f", results: [{ name: "r", answer: { text: "x".repeat(17 << 20) } }] }],
    }),
    "limit of 16 MiB",
  ],
])("%s is refused by its limit", ([, content, limit]) => {
  expect(capped("lint", file(content()))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(limit),
  });
});

test("a project with doubling references, or a slow pattern, still opens and gives a finding", () => {
  const schema = { type: "object", $ref: "#/$defs/d0", $defs: doubling("#/$defs") };
  expect(capped("lint", project({}, { schema }), "--strict")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("limit of 100,000"),
  });
  for (const command of [["tokens"], ["export", "--to", "python"]])
    expect(capped(...command, project({}, { schema })).status).toBe(0);
  for (const pattern of ["^(a+)+$", "^(?=a)(a|a?)+(a+)+\\1$"]) {
    const slow = project({}, { schema: { type: "object", properties: { port: { pattern } } } });
    expect(
      capped("validate", slow, "--tool", "get_tide", file({ port: `${"a".repeat(5000)}!` })).status,
    ).toBe(1);
  }
});

test("a reply that never ends is refused at 64 MiB", async () => {
  const padding = `: ${"x".repeat(1 << 20)}\n\n`;
  const server = await provider((response) => {
    const more = () => response.write(padding);
    openStream(response).on("drain", more);
    more();
  });
  expect(await toolroom(["run", project(), "--prompt", "Hi", "--base-url", server.url])).toMatchObject({
    code: 2,
    err: expect.stringContaining("limit of 64 MiB"),
  });
});
