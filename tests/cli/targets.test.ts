import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { file, tide } from "../support/files";

const chart = join(import.meta.dirname, "../fixtures/format-2/targets");
const serious = (ran) => ran.json().findings.filter(({ severity }) => severity !== "advice");

test("lint follows the project's targets, or those of --for, and each finding names its own", async () => {
  const own = await toolroom(["lint", chart, "--json"]);
  expect(own.code).toBe(1);
  expect(serious(own)).toMatchObject([
    { severity: "error", pointer: "/properties/type/enum", targets: ["xai"], dialects: [] },
  ]);
  expect(own.json().findings).toContainEqual(
    expect.objectContaining({ rule: "dropped-keywords", severity: "advice", targets: ["codex"] }),
  );
  expect((await toolroom(["lint", chart])).out).toMatch(/holds a slash \(xai\)\n {2}Source: .*2026/);
  expect(serious(await toolroom(["lint", chart, "--for", "mistral", "--json"]))).toEqual([]);
  const unknown = await toolroom(["lint", chart, "--for", "grok"]);
  expect(unknown).toMatchObject({ code: 2, err: expect.stringContaining("There is no target `grok`") });
});

test("Claude's hosts have its rules, in a project that silences a rule which is gone", async () => {
  const ran = await toolroom([
    "lint",
    join(import.meta.dirname, "../fixtures/format-3/claude-hosts"),
    "--json",
  ]);
  expect(serious(ran)).toMatchObject([{ rule: "tool-name", targets: ["vertex-claude", "foundry"] }]);
});

test("without targets, a finding is for the five makers' dialects", async () => {
  const [advice] = (await toolroom(["lint", file({ name: "search" }), "--json"])).json().findings;
  const five = ["anthropic", "openai-responses", "openai-chat", "google-interactions", "google-generate"];
  expect(advice).toMatchObject({ dialects: five, targets: five });
});

test("a pasted request is judged as pasted, and the provider's error leads to its finding", async () => {
  const call = { type: "tool_use", id: "functions.get_tide:0", name: "get_tide", input: { port: "Hull" } };
  const request = file({
    model: "claude-opus-5",
    tools: [tide],
    messages: [
      { role: "user", content: "Tide at Hull?" },
      { role: "assistant", content: [{ type: "text", text: "" }, call] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "18:04" }] },
    ],
  });
  const places = async (...flags) =>
    serious(await toolroom(["lint", request, "--json", ...flags])).map(({ place }) => place);
  expect(await places()).toEqual(["messages.1.content.0", "messages.1.content.1"]);
  expect(await places("--error", "text content blocks must be non-empty")).toEqual(["messages.1.content.0"]);
  expect((await toolroom(["lint", request, "--error", "Overloaded"])).err).toContain("No finding explains");
  expect((await toolroom(["lint", request, "--converted"])).code).toBe(0);
});

test("export --to a client prints what its model sees, and says what is lost", async () => {
  const ran = await toolroom(["export", chart, "--to", "codex", "--server", "sea-charts"]);
  const [{ name, inputSchema, declaration }] = ran.json().tools;
  expect(name).toBe("mcp__sea_charts__fetch_chart");
  expect(inputSchema.properties.zoom).toEqual({ type: "integer", description: "How close to go." });
  expect(declaration).toContain("  // How close to go.\n  zoom?: number;\n");
  expect(ran.err).toContain("Codex drops `minimum`");
  const long = await toolroom(["export", file({ ...tide, name: "n".repeat(120) }), "--to", "claude-code"]);
  expect([long.json().tools, long.err]).toEqual([[], expect.stringContaining("is left out")]);
  expect((await toolroom(["export", chart, "--to", "mcp", "--server", "a"])).code).toBe(2);
});
