// Other people's words stay out of git.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chatTools, post, recording } from "../support/agent";
import { toolroom } from "../support/cli";
import { file, filesHolding, project, readProject, scratch } from "../support/files";
import { repository } from "../support/git";
import { steadyProvider } from "../support/provider";
import { forms, reply } from "../support/replies";

const request = {
  model: "gpt-5",
  tools: chatTools,
  user: "alice-7",
  metadata: { customer: "alice" },
  prediction: { type: "content", content: "Dear Alice" },
  messages: [
    { role: "system", content: "You serve Alice." },
    { role: "user", content: "I am alice@example.com, where is my order?" },
  ],
};
const answer = { text: "It left Hull, Alice." };

async function record(folder) {
  const server = await steadyProvider(reply("openai-chat", answer));
  const proxy = await recording(["-o", folder, "--upstream", server.url]);
  await (await post(`${proxy.env.OPENAI_BASE_URL}/chat/completions`, request)).text();
  return proxy.stop();
}

const importLog = (folder) =>
  toolroom(["import", file({ request, response: forms["openai-chat"](answer).body }), "-o", folder]);

const ways = { record, importLog };
const places = {
  "a new folder": (root) => join(root, "tools"),
  "a folder with its own .gitignore": (root) => {
    writeFileSync(join(root, ".gitignore"), "build/");
    return root;
  },
  "an empty project with its own .gitignore": (root) => {
    writeFileSync(join(root, ".gitignore"), "build/");
    writeFileSync(join(root, "toolroom.json"), '{"format": 1}');
    return root;
  },
};

test.for(Object.keys(ways).flatMap((way) => Object.keys(places).map((place) => [way, place])))(
  "%s into %s gives git the tools, and none of the user's words",
  async ([way, place]) => {
    const root = scratch();
    const folder = places[place](root);
    const git = repository(root);
    const { code, err } = await ways[way](folder);
    expect([code, err]).toEqual([0, expect.stringMatching(/users' data.*making a check.*git tracks/)]);
    expect(filesHolding(folder, "You serve Alice.")).toContainEqual(expect.stringContaining("unnamed."));
    expect(git.grep("alice")).toEqual([]);
    expect(git.status().filter((name) => /alice|\.jsonl|workspace/.test(name))).toEqual([]);
    expect(git.grep("get_tide")).toContainEqual(expect.stringContaining("toolroom.json"));
    expect(readProject(folder).model).toBe("gpt-5");
    if (folder === root) expect(readFileSync(join(root, ".gitignore"), "utf8")).toMatch(/^build\/(\n|$)/);
    const next = await toolroom(["export", folder, "--to", "openai-chat", "--request", "--prompt", "Tide?"]);
    expect([next.code, next.out.match(/alice/i)]).toEqual([0, null]);
  },
);

test("a pasted request's user, metadata and thread are named, and go out with no later request", async () => {
  const pasted = {
    model: "claude-opus-5",
    max_tokens: 100,
    system: "Be brief.",
    metadata: { user_id: "alice-7" },
    thread: { type: "continue", previous_message_id: "msg_alice" },
    messages: [{ role: "user", content: "Tide?" }],
  };
  const folder = scratch();
  const { err } = await toolroom(["import", file(pasted), "-o", folder]);
  for (const field of ["`metadata`", "`thread`"]) expect(err).toContain(field);
  const next = await toolroom(["export", folder, "--to", "anthropic", "--request"]);
  expect([next.json().messages.length, next.out.match(/alice/), filesHolding(folder, "alice")]).toEqual([
    1,
    null,
    [],
  ]);
});

test("a .gitignore that already covers workspace.json is left as it is", async () => {
  const folder = project();
  writeFileSync(join(folder, ".gitignore"), "workspace*\n");
  const git = repository(folder);
  await toolroom(["import", file({ name: "added" }), "-o", folder]);
  expect(git.status().toSorted()).toEqual(["imported.json", "sources.json", "toolroom.json"]);
});
