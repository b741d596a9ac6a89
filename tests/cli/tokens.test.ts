// Captured requests, budgets and exact counts.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { DIALECTS, file, scratch, tide } from "../support/files";
import { countEndpoint, json, provider } from "../support/provider";

const other = { ...tide, name: "get_wind" };
const captured = {
  model: "claude-opus-5",
  system: "Be brief.",
  tools: [tide],
  messages: [
    { role: "user", content: "Tide?" },
    {
      role: "assistant",
      content: [{ type: "tool_use", id: "a", name: "get_tide", input: { port: "Hull" } }],
    },
    {
      role: "user",
      content: [
        { type: "tool_result", tool_use_id: "a", content: '{"high": 7, "log": "a long line of words"}' },
      ],
    },
  ],
};

test.for(DIALECTS)("a captured %s request is counted as a conversation with its tools", async (dialect) => {
  const body = (await toolroom(["export", file(captured), "--to", dialect, "--request", "--model", "gpt-5"]))
    .out;
  const { components } = (
    await toolroom(["tokens", "-", "--from", dialect, "--model", "gpt-5", "--json"], { input: body })
  ).json();
  expect(components.map(({ kind }) => kind).toSorted()).toEqual([
    "call",
    "framing",
    "message",
    "preamble",
    "result",
    "system",
    "tool",
  ]);
  expect(components.find(({ kind }) => kind === "result").children.map(({ name }) => name)).toEqual([
    "high",
    "log",
    "the rest",
  ]);
});

test("Claude's thinking mode in a captured request is kept and counted", async () => {
  const thinking = { type: "enabled", budget_tokens: 2000 };
  const [plain, thoughtful] = [{}, { thinking }].map((more) =>
    file({ ...captured, model: "claude-haiku-4-5", ...more }),
  );
  expect((await toolroom(["export", thoughtful, "--to", "anthropic", "--request"])).json().thinking).toEqual(
    thinking,
  );
  const total = async (path) => (await toolroom(["tokens", path, "--json"])).json().total;
  expect((await total(thoughtful)) - (await total(plain))).toBeGreaterThan(20);
});

test("a request in Russian is counted at its size, and states a wider error", async () => {
  const count = async (description) =>
    (await toolroom(["tokens", file({ ...captured, tools: [{ ...tide, description }] }), "--json"])).json();
  const sentence = "Возвращает информацию о пользователе организации и его правах доступа. ";
  const [none, russian] = [await count(""), await count(sentence.repeat(10))];
  // ctok counts the ten sentences as about 230 tokens.
  expect(Math.abs(russian.total - none.total - 230)).toBeLessThan(25);
  expect(russian.accuracy.error[1]).toBeGreaterThan(none.accuracy.error[1] + 1);
  expect(russian.accuracy.note).toContain(`within ${russian.accuracy.error[1]}%`);
});

test("a total that leaves out a part of the request says at least, and names the part", async () => {
  const document = { type: "document", source: { type: "url", url: "https://example.com/tides.pdf" } };
  const content = [document, { type: "text", text: "Tide?" }];
  expect(
    await toolroom(["tokens", file({ ...captured, messages: [{ role: "user", content }] })]),
  ).toMatchObject({
    code: 0,
    out: expect.stringContaining("at least, for claude-opus-5"),
    err: expect.stringContaining("Not counted: a part of type `document`."),
  });
  expect((await toolroom(["tokens", file(captured)])).out).toContain("in all, for claude-opus-5");
});

test("a project's budgets are enforced", async () => {
  const project = scratch();
  const withBudgets = (budgets) => {
    const tools = [{ name: tide.name, schema: tide.input_schema }];
    writeFileSync(join(project, "toolroom.json"), JSON.stringify({ format: 1, budgets, tools }));
    return toolroom(["tokens", project]);
  };
  await toolroom(["import", file(captured), "-o", project]);
  expect(await withBudgets({ tools: 500, result: 500 })).toMatchObject({ code: 0 });
  expect(await withBudgets({ tools: 5 })).toMatchObject({
    code: 1,
    err: expect.stringContaining("The tools take"),
  });
  expect(await withBudgets({ result: 5 })).toMatchObject({
    code: 1,
    err: expect.stringContaining("A result of `get_tide`"),
  });
});

test.for([
  ["anthropic", "/v1/messages/count_tokens"],
  ["openai-responses", "/v1/responses/input_tokens"],
  ["google-generate", "/v1/models/gemini-4-neon:countTokens"],
  ["google-interactions", "/v1/models/gemini-4-neon:countTokens"],
])("--exact on %s counts the preamble once, and asks for nothing twice", async ([dialect, path]) => {
  const server = await provider(...Array(20).fill(countEndpoint({ get_tide: 100, get_wind: 140 })));
  const env = { TOOLROOM_HOME: scratch() };
  const exact = async (tools) =>
    (
      await toolroom(
        [
          "tokens",
          file(tools),
          "--prompt",
          "hi",
          "--exact",
          "--json",
          "--dialect",
          dialect,
          "--base-url",
          server.url,
        ],
        { env },
      )
    ).json();
  const count = await exact([tide, other]);
  expect(count).toMatchObject({ total: 550, exact: true });
  expect(
    count.components.filter(({ kind }) => kind === "preamble" || kind === "tool").map(({ tokens }) => tokens),
  ).toEqual([300, 100, 140]);
  expect(server.requests.map(({ url }) => url)).toEqual(Array(5).fill(path));
  for (const { body } of server.requests) expect(body).not.toMatch(/"(stream|store|max_tokens)"/);
  expect(await exact([tide, other])).toEqual(count);
  expect(server.requests).toHaveLength(5);
});

test("--exact says why it cannot count, and prints no estimate in its place", async () => {
  const server = await provider(...Array(4).fill(json({ error: { message: "No such model" } }, 404)));
  const exact = (...flags) => toolroom(["tokens", file(tide), "--exact", ...flags]);
  expect(await exact()).toMatchObject({ code: 2, out: "", err: expect.stringContaining("--connection") });
  expect(await exact("--base-url", server.url, "--dialect", "openai-chat")).toMatchObject({
    code: 2,
    err: expect.stringContaining("no count endpoint"),
  });
  expect(await exact("--base-url", server.url)).toMatchObject({
    code: 2,
    out: "",
    err: expect.stringContaining("No such model"),
  });
});
