// A small agent that speaks OpenAI Chat, and the ways to point it at Toolroom.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { toolroom } from "./cli";
import { tide } from "./files";

export const KEY = "sk-planted-0123456789abcdef";

export const chatTools = [
  {
    type: "function",
    function: { name: tide.name, description: tide.description, parameters: tide.input_schema },
  },
];

export const variablesIn = (text) =>
  Object.fromEntries(
    [...text.matchAll(/^export (\w+)='?(.*?)'?$/gm)].map(([, name, value]) => [name, value]),
  );

/** Starts `toolroom record` with no command. `stop` presses Ctrl+C, and gives the outcome. */
export async function recording(args, env = {}) {
  let printed = "";
  const running = toolroom(["record", ...args], { env, onOutput: (text) => (printed += text) });
  let notes = "";
  running.child.stderr.on("data", (text) => (notes += text));
  onTestFinished(() => running.child.kill("SIGKILL"));
  await expect.poll(() => notes).toContain("Ctrl+C");
  await expect.poll(() => printed).toContain("GOOGLE_GEMINI_BASE_URL");
  const stop = () => running.child.kill("SIGINT") && running;
  return { env: variablesIn(printed), pid: running.child.pid, stop };
}

export const post = (url, body, { headers = {}, ...more } = {}) =>
  fetch(url, {
    method: "POST",
    body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    headers: { "content-type": "application/json", authorization: `Bearer ${KEY}`, ...headers },
    ...more,
  });

/** Goes through the cycle, answers every call with "At six.", and gives its whole history. */
export async function agent(env, question = "Tide at Hull?", options = {}) {
  const messages = [{ role: "user", content: question }];
  for (;;) {
    const body = { model: "gpt-5", tools: chatTools, messages };
    const response = await post(`${env.OPENAI_BASE_URL}/chat/completions`, body, options);
    if (response.status === 429) continue;
    const { choices, error } = await response.json();
    if (error) throw new Error(error.message);
    const [{ message }] = choices;
    messages.push(message);
    if (!message.tool_calls) return messages;
    for (const { id } of message.tool_calls)
      messages.push({ role: "tool", tool_call_id: id, content: "At six." });
  }
}

/** The steps of each recording in a project, oldest first. */
export function recordings(folder) {
  const conversations = join(folder, "conversations");
  const names = existsSync(conversations)
    ? readdirSync(conversations).filter((name) => name.startsWith("recording."))
    : [];
  const lines = (name) => readFileSync(join(conversations, name), "utf8").trim().split("\n").map(JSON.parse);
  return names.toSorted().map((name) => lines(name).flatMap(({ step }) => step ?? []));
}

/** Each step as its parent and its kind. */
export const shape = (steps) => steps.map(({ parent, is }) => `${parent} ${Object.keys(is)[0]}`);

/** Presses Connect an agent, names `upstream` for OpenAI's routes, and gives the variables. */
export async function connectAgent(window, upstream) {
  await window.click("Connect an agent", ".sidebar");
  await window.click("Send one provider's requests", ".dialog");
  await window.fill("Upstream address", upstream);
  await window.click("Use it");
  await window.settled();
  const env = variablesIn(await window.text(".agent_agent-variables"));
  await window.click("Done", ".dialog");
  return env;
}
