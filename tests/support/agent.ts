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

/** The lines of each file in one of a project's folders, in the order of their names. */
function linesIn(folder, start = "") {
  const names = existsSync(folder) ? readdirSync(folder).toSorted() : [];
  return names
    .filter((name) => name.startsWith(start) && name.endsWith(".jsonl"))
    .map((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"));
}

/**
 * Each recording in a project, read as docs/format.md describes it. An exchange has its `request`, any `altered` body,
 * and its `responses` or a log's `reply`. Each `body` is the text that its parts make.
 */
export function recordings(folder) {
  return linesIn(join(folder, "recordings")).map((lines) => {
    const [parts, exchanges, whole] = [[null], new Map(), { summary: undefined }];
    const text = (piece) => (typeof piece === "string" ? piece : parts[piece]());
    const joined = (message) => ({ ...message, body: text(message.body) });
    for (const line of lines) {
      const { part, event, ...others } = JSON.parse(line);
      Object.assign(whole, others);
      if (part?.joined) parts.push(() => part.joined.map(text).join(""));
      else if (part) parts.push(() => part.base64 ?? line.slice('{"part":{"json":'.length, -2));
      if (event?.request)
        exchanges.set(event.request[0], { request: joined(event.request[1]), responses: [] });
      if (event?.altered) exchanges.get(event.altered[0]).altered = text(event.altered[1]);
      if (event?.response) exchanges.get(event.response[0]).responses.push(joined(event.response[1]));
      if (event?.reply) exchanges.get(event.reply[0]).reply = event.reply[1];
    }
    return { ...whole, exchanges: [...exchanges.values()] };
  });
}

/** The steps of each recorded conversation that is on show, or has the user's own steps. */
export const shownSteps = (folder) =>
  linesIn(join(folder, "conversations"), "recording.").map((lines) =>
    lines.flatMap((line) => JSON.parse(line).step ?? []),
  );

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
