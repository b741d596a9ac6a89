// `toolroom record --offline`, and recordings that have a name.

import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent, post, recording } from "../support/agent";
import { toolroom } from "../support/cli";
import { project, root, scratch } from "../support/files";
import { repository } from "../support/git";
import { json, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";

/** Asks about a case with the system prompt that it is given, prints the reply, and exits as it is told. */
const AGENT = `
  const [system, id, code] = process.argv.slice(1);
  const messages = [{ role: "system", content: system }, { role: "user", content: "Open case " + id }];
  fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: JSON.stringify({ model: "gpt-5", messages }) })
    .then((response) => response.json())
    .then(({ choices }) => process.stdout.write(choices?.[0].message.content ?? "Refused", () => process.exit(Number(code))));`;

const run = (folder, flags, { system = "Be brief.", id = "K7Q2", code = 0 } = {}) =>
  toolroom(["record", "-o", folder, ...flags, "--", process.execPath, "-e", AGENT, system, id, `${code}`]);

const saying = async (text) => ["--upstream", (await steadyProvider(reply("openai-chat", { text }))).url];

test("git sees a named recording, which is replaced only by a command that succeeds, and alone answers to its name", async () => {
  const folder = project();
  const [git, named] = [repository(folder), ["--name", "cases"]];
  expect((await run(folder, [...named, ...(await saying("First"))])).err).toContain("git does not ignore");
  await run(folder, [...named, ...(await saying("Second"))]);
  const failed = await run(folder, [...named, ...(await saying("Third"))], { code: 3 });
  expect(failed).toMatchObject({ code: 3, err: expect.stringContaining("`cases` is left as it was") });
  expect(await toolroom(["record", "-o", folder, ...named, "--", "true"])).toMatchObject({ code: 2 });
  expect(git.grep("Open case")).toEqual(["recordings/cases.jsonl"]);
  const answer = async (...flags) => (await run(folder, ["--offline", ...flags])).out;
  expect([await answer(...named), await answer()]).toEqual(["Second", "Third"]);
  expect((await run(folder, ["--offline", "--name", "other"])).err).toContain("It has `cases`");
  for (const flags of [["--name", "../up"], ["--ignore", "("], ["--exact"]])
    expect(await run(folder, flags)).toMatchObject({ code: 2, out: "" });
});

test("a recording keeps what to ignore, and a rewording is listed, or refused with --exact", async () => {
  const folder = scratch();
  await run(folder, ["--name", "cases", "--ignore", "[A-Z]\\d[A-Z]\\d", ...(await saying("K7Q2 is open."))]);
  const changed = { system: "Be very brief.", id: "M4X9" };
  const { out, err } = await run(folder, ["--offline"], changed);
  expect(out).toBe("M4X9 is open.");
  expect(err).toContain("In 1 request, the system prompt had “Be brief.”, and now has “Be very brief.”");
  expect(await run(folder, ["--offline", "--exact"], changed)).toMatchObject({
    out: "Refused",
    err: expect.stringMatching(/- recorded: Be brief.\n.*Answered 0 requests offline, and refused 1/s),
  });
});

test("counts, embeddings, lists of models and uploads are recorded and replayed, each for its own provider", async () => {
  const server = await steadyProvider((response, { url, body }) =>
    json({ url, length: body.length })(response),
  );
  const upload = new FormData();
  upload.set("file", new Blob([new Uint8Array([255, 0, 10])]));
  const ask = ({ OPENAI_BASE_URL: openai, ANTHROPIC_BASE_URL: anthropic }) =>
    Promise.all(
      [
        fetch(`${openai}/models`),
        fetch(`${anthropic}/v1/models`),
        fetch(`${openai}/files`, { method: "POST", body: upload }),
        post(`${openai}/embeddings`, { model: "e", input: "Hull" }),
        post(`${anthropic}/v1/messages/count_tokens`, {
          model: "m",
          messages: [{ role: "user", content: "Hull" }],
        }),
      ].map(async (asked) => (await asked).text()),
    );
  const [folder, env] = [scratch(), { ANTHROPIC_BASE_URL: server.url.replace("/v1", "/claude") }];
  const online = await recording(["-o", folder, "--upstream", server.url], env);
  const answers = await ask(online.env);
  await online.stop();
  const offline = await recording(["-o", folder, "--offline"]);
  expect([await ask(offline.env), new Set(answers).size]).toEqual([answers, 5]);
  expect(
    (await post(`${offline.env.OPENAI_BASE_URL}/embeddings`, { model: "e", input: "Goole" })).status,
  ).toBe(400);
  expect((await offline.stop()).err).toContain("Answered 5 requests offline, and refused 1.");
});

test("a stored recording answers, one that is damaged is named, and no other command reads either", async () => {
  const folder = scratch();
  cpSync(join(root, "tests/fixtures/format-3/recorded"), folder, { recursive: true });
  const stored = readFileSync(join(folder, "recordings/tides.jsonl"), "utf8");
  writeFileSync(join(folder, "recordings/merged.jsonl"), stored.replace("\n", "\n<<<<<<< HEAD\n"));
  const offline = await recording(["-o", folder, "--offline"]);
  expect((await agent(offline.env)).at(-1).content).toBe("High tide is at six.");
  expect((await offline.stop()).err).toContain(
    "merged.jsonl: There is an unresolved merge conflict at line 2",
  );
  for (const command of ["lint", "tokens"])
    expect((await toolroom([command, folder])).err).not.toContain("merged");
  expect(readdirSync(folder).toSorted()).toEqual(["recordings", "toolroom.json"]);
});
