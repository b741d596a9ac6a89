// Real SDKs and frameworks as the agent, unchanged but for the variables.

import { execFile } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { chatTools, connectAgent, recordings } from "../support/agent";
import { toolroom } from "../support/cli";
import { openWindow } from "../support/desktop";
import { binary, file, project, scratch } from "../support/files";
import { deadEnd, provider, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";
import { npm, pythonAgent, vercelAgent } from "./installed";

const SLOW = { timeout: 900_000 };
const ANSWER = "High tide is at six.";
const both = (...names) => names.flatMap((name) => [name, `${name}-stream`]);

const AGENTS = [
  [
    "the Python SDKs and OpenAI Agents",
    pythonAgent,
    both("chat", "responses", "anthropic", "runner", "generate", "interactions", "agents"),
    3,
  ],
  ["Vercel AI", vercelAgent, both("responses", "chat", "anthropic"), 2],
];

/** A project with one conversation, written by hand, that every agent here follows. */
async function script() {
  const call = {
    id: "call_1",
    type: "function",
    function: { name: "get_tide", arguments: '{"port":"Hull"}' },
  };
  const messages = [
    { role: "user", content: "When is high tide at Hull?" },
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "call_1", content: "At six in Hull." },
    { role: "assistant", content: ANSWER },
  ];
  const folder = scratch();
  await toolroom(["import", file({ tools: chatTools, messages }), "-o", folder]);
  return folder;
}

test.for(AGENTS)(
  "%s: recorded, with an offline Toolroom as the provider",
  SLOW,
  async ([, make, modes, models]) => {
    const [{ command, env }, folder] = [make(), scratch()];
    const recorder = [binary("toolroom"), "record", "-o", folder, "--", ...command, ...modes];
    const { code, out, err } = await toolroom(
      ["record", "--offline", "-o", await script(), "--", ...recorder],
      { env },
    );
    expect([code, out], err).toEqual([0, `${ANSWER}\n`.repeat(modes.length)]);
    // They all ask the same, so each later one is a retry of the first to its model.
    expect(recordings(folder)).toMatchObject([
      { summary: { requests: 2 * modes.length, conversations: models } },
    ]);
  },
);

test("offline, OpenAI Agents uploads no trace", SLOW, async () => {
  const [{ command }, outside] = [pythonAgent(), await deadEnd()];
  const offline = ["record", "--offline", "-o", await script(), "--", ...command, "agents"];
  const { code, out, err } = await toolroom(offline, { env: outside.env });
  expect([code, out, outside.asked], err).toEqual([0, `${ANSWER}\n`, []]);
});

const clouds = () => pythonAgent("clouds.py");
const awsForNode = () => ({
  command: [process.execPath, join(import.meta.dirname, "agents/bedrock.mjs")],
  env: { PACKAGES: npm("typescript", ["@aws-sdk/client-bedrock-runtime@3.1197.0"]) },
});
const AZURE = {
  AZURE_OPENAI_ENDPOINT: "https://r.test",
  AZURE_OPENAI_API_KEY: "own",
  OPENAI_API_VERSION: "1",
};
const FOUNDRY = { ANTHROPIC_FOUNDRY_RESOURCE: "r", ANTHROPIC_FOUNDRY_API_KEY: "own" };

test.for([
  ["no key", clouds, {}, ["module", "bedrock", "mantle", "vertex", "boto3"]],
  [
    "keys for Bedrock and Foundry",
    clouds,
    { ...FOUNDRY, AWS_BEARER_TOKEN_BEDROCK: "own" },
    ["bedrock", "boto3", "foundry"],
  ],
  ["Azure's variables", clouds, AZURE, ["module", "langchain_azure"]],
  ["no key, in Node", awsForNode, {}, ["bedrock"]],
])("offline, the clouds' clients are answered with %s", SLOW, async ([, make, variables, clients]) => {
  const [{ command, env }, outside] = [make(), await deadEnd()];
  const aws = {
    HOME: scratch(),
    AWS_REGION: "us-east-1",
    AWS_DEFAULT_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  const offline = ["record", "--offline", "-o", await script(), "--", ...command, ...clients];
  const { out, err } = await toolroom(offline, { env: { ...env, ...aws, ...variables, ...outside.env } });
  expect([out, outside.asked], err).toEqual(["get_tide\n".repeat(clients.length), []]);
});

test("npm's AzureOpenAI reaches its own endpoint, beside a client of OpenAI's", SLOW, async () => {
  const program = join(npm("azure", ["openai@6.49.0"]), "azure.mjs");
  copyFileSync(join(import.meta.dirname, "agents/azure.mjs"), program);
  const answering = (text) => steadyProvider(reply("openai-chat", { text }));
  const [azure, openai] = [await answering("Azure"), await answering("OpenAI")];
  const { origin } = new URL(azure.url);
  const run = async (env, ...words) => {
    const command = ["record", "-o", scratch(), "--upstream", openai.url, "--", ...words];
    const { out, err } = await toolroom(command, { env: { OPENAI_BASE_URL: "", ...env } });
    return [out.trim().split("\n"), err.match(/Recorded (\d+)/)?.[1] ?? err];
  };
  const [node, endpoint] = [[process.execPath, program], { AZURE_OPENAI_ENDPOINT: origin }];
  expect(await run(endpoint, ...node, "variable", "passed", "openai")).toEqual([
    ["Azure", "Azure", "OpenAI"],
    "3",
  ]);
  expect(await run({ WRITTEN_ENDPOINT: origin }, ...node, "written", "openai")).toEqual([
    ["Azure", "OpenAI"],
    "1",
  ]);
  // As in a runtime that does not load Toolroom's script.
  expect(await run(endpoint, "env", "NODE_OPTIONS=", ...node, "variable")).toEqual([["Azure"], "1"]);
  expect(new Set(azure.requests.map(({ url, headers }) => `${url} ${headers["api-key"]}`))).toEqual(
    new Set(["/openai/deployments/gpt-5/chat/completions?api-version=2024-10-21 azure-key-0123456789"]),
  );
  expect(JSON.stringify(openai.requests)).not.toContain("azure-key");
});

test.for(AGENTS)("%s: answered by hand in the window", SLOW, async ([, make, all]) => {
  const [{ command, env }, modes] = [make(), all.filter((mode) => mode.endsWith("-stream"))];
  const [window, unused] = [await openWindow(project()), await provider()];
  const variables = await connectAgent(window, unused.url);
  await window.click("Play the model");
  await window.settled();
  const keys = { OPENAI_API_KEY: "none", ANTHROPIC_API_KEY: "none", GEMINI_API_KEY: "none" };
  const running = promisify(execFile)(command[0], [...command.slice(1), ...modes], {
    env: { ...process.env, ...env, ...keys, ...variables, OPENAI_AGENTS_DISABLE_TRACING: "1" },
  });
  for (const [index, mode] of modes.entries()) {
    await expect
      .poll(() => window.text(".agent_agent-bar"), { timeout: 120_000 })
      .toContain(`${2 * index + 1} request`);
    // After the first agent, the draft starts as the reply that was given before.
    if ((await window.count(".step_composer [aria-label=port]")) === 0) await window.click("Call get_tide");
    await window.fill("port", "Hull", ".step_composer");
    await window.press(Key.Control, Key.Enter);
    await window.sees(".agent_agent-bar", `${2 * index + 2} requests`);
    await window.fill("The model's text", `Answer for ${mode}.`);
    await window.press(Key.Control, Key.Enter);
  }
  expect((await running).stdout).toBe(modes.map((mode) => `Answer for ${mode}.\n`).join(""));
});
