// An outside agent in the window: recorded, paused, and answered by hand.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent, connectAgent, KEY, post, shape, shownSteps, variablesIn } from "../support/agent";
import { desktop } from "../support/desktop";
import { filesHolding, project } from "../support/files";
import { deadEnd, provider } from "../support/provider";
import { reply } from "../support/replies";
import { Key } from "../support/window";

const call = (id, port) => reply("openai-chat", { calls: [[id, "get_tide", { port }]] });
const answer = reply("openai-chat", { text: "High tide is at six." });

async function connected(server, folder = project({ tools: [] })) {
  const own = await desktop();
  const window = await own.launch(folder);
  return { own, window, folder, env: await connectAgent(window, server.url) };
}

async function goOn(window, from) {
  await window.sees(".action-bar", from);
  await window.settled();
  await window.press(Key.Control, Key.Enter);
}

test("an agent's conversation appears with its tools and usage, outlasts undo, and can be kept for tests", async () => {
  const { own, window, folder, env } = await connected(await provider(call("c1", 5), answer));
  await window.sees(".agent_agent-bar", "Nothing has arrived yet.");
  await agent(env);
  await window.sees(".step_transcript", "High tide is at six.");
  await window.sees(".step_transcript .findings", "port must be");
  await window.sees(".step_transcript", "412");
  await window.sees(".sidebar", "get_tide");
  await window.click("Undo", ".header");
  await window.click("Tide at Hull?", ".sidebar");
  await window.sees(".step_transcript", "High tide is at six.");
  await window.settled();
  expect(shownSteps(folder).map(shape)).toEqual([["0 message", "1 reply", "2 results", "3 reply"]]);
  await window.choose("Actions for Tide at Hull?", "Keep for tests");
  expect(readdirSync(join(folder, "recordings")).toSorted()).toEqual([".gitignore", "tide-at-hull.jsonl"]);
  expect([...filesHolding(folder, KEY), ...filesHolding(own.home, KEY)]).toEqual([]);
  await window.click("Disconnect");
  await window.settled();
  await expect(agent(env)).rejects.toThrow();
});

test("a paused call and result are edited, the originals stay, and the result is sent again in later requests", async () => {
  const server = await provider(call("c1", "Hull"), call("c2", "Leith"), answer);
  const { window, folder, env } = await connected(server);
  await window.select("Pause", "Pause at every step");
  const running = agent(env);
  await goOn(window, "Paused before the request");
  await window.sees(".action-bar", "Paused before the reply");
  await window.fill("port", "Goole", ".step_composer");
  await goOn(window, "Paused before the reply");
  await window.sees(".action-bar", "Paused before the request");
  await window.fill("Result of get_tide", "At nine.");
  await window.select("Pause", "Never pause");
  await goOn(window, "Paused before the request");
  const history = await running;
  expect(history[1].tool_calls).toMatchObject([
    { id: "c1", function: { arguments: expect.stringContaining("Goole") } },
  ]);
  const results = server.requests.map(({ body }) =>
    JSON.parse(body).messages.flatMap((one) => (one.role === "tool" ? one.content : [])),
  );
  expect(results).toEqual([[], ["At nine."], ["At nine.", "At six."]]);
  await window.sees(".step_transcript", "High tide is at six.");
  expect((await window.texts(".step_reply .badge.warn")).join()).toBe("sent your result,sent your result");
  await window.settled();
  expect(shownSteps(folder).map(shape)).toEqual([
    ["0 message", "1 reply", "1 reply", "3 results", "3 results", "5 reply", "6 results", "7 reply"],
  ]);
});

test("the user plays the model, provokes a 429 and a bad call, and keeps what was typed when the agent gives up", async () => {
  const server = await provider();
  const { window, env } = await connected(server);
  await window.click("Play the model");
  await window.settled();
  const leaving = new AbortController();
  const impatient = agent(env, undefined, { signal: leaving.signal }).catch(() => "gave up");
  await window.sees(".action-bar", "You are the model. The agent has waited");
  await window.click("Call get_tide");
  await window.fill("port", "Hull", ".step_composer");
  await window.settled();
  leaving.abort();
  expect(await impatient).toBe("gave up");
  await window.sees(".notice", "What you wrote is kept");

  const running = agent(env);
  await window.sees(".agent_agent-bar", "2 requests");
  await window.choose("Provoke", "A 429");
  await window.sees(".agent_agent-bar", "3 requests");
  for (const fault of ["Parallel calls", "Malformed arguments", "An unknown tool"])
    await window.choose("Provoke", fault);
  await goOn(window, "You are the model.");
  await window.sees(".agent_agent-bar", "4 requests");
  await window.fill("The model's text", "At six, I think.");
  await goOn(window, "You are the model.");
  const history = await running;
  expect(
    history[1].tool_calls.map(({ function: { name, arguments: text } }) => name + text.replace(/\s/g, "")),
  ).toEqual(['get_tide{"port":"Hull"', 'get_tide{"port":"Hull"}', "unknown_tool{}"]);
  expect([history.at(-1).content, server.requests]).toEqual(["At six, I think.", []]);
});

test("Use my edits sends the project's descriptions and marks the reply, and a pause at a tool waits only there", async () => {
  const server = await provider(answer, call("c1", "Hull"), answer);
  const { window, env } = await connected(server, project({}, { description: "Mine." }));
  await window.select("Pause", "Pause at get_tide");
  await agent(env, "First?");
  await window.click("Use my edits");
  await window.click("get_tide", ".sidebar");
  const running = agent(env, "Second?");
  await window.click("Show what is waiting");
  await goOn(window, "Paused before the reply");
  await goOn(window, "Paused before the request");
  await running;
  const descriptions = server.requests.map(({ body }) => JSON.parse(body).tools[0].function.description);
  expect(descriptions).toEqual(["The next high tide at a port.", "Mine.", "Mine."]);
  await window.sees(".step_reply", "sent your descriptions");
});

test("a key that is not the provider's is refused until the upstream is named, and an edit keeps what was blanked", async () => {
  const [outside, server] = [await deadEnd(), await provider(answer)];
  const own = await desktop({ env: outside.env });
  const window = await own.launch(project({}, { description: "Mine." }));
  await window.click("Connect an agent", ".sidebar");
  await window.sees(".agent_agent-variables", "OPENAI_BASE_URL");
  await expect(agent(variablesIn(await window.text(".agent_agent-variables")))).rejects.toThrow(
    "not recognisably OpenAI's",
  );
  await window.sees(".dialog .warn", "Send one provider's requests to another server");
  await window.click("Done", ".dialog");
  await window.sees(".step_reply", "did not send this request to OpenAI");
  expect(outside.asked).toEqual([]);

  const env = await connectAgent(window, server.url);
  await window.click("Use my edits");
  await window.settled();
  await agent(env, `Is ${KEY} mine?`);
  expect(JSON.parse(server.requests[0].body)).toMatchObject({
    tools: [{ function: { description: "Mine." } }],
    messages: [{ content: `Is ${KEY} mine?` }],
  });
  await window.sees("body", "Is [key] mine?");
});

test("Budget names what the agent changed between two requests", async () => {
  const { window, env } = await connected(await provider(answer, answer));
  const ask = async (system, history) => {
    const messages = [{ role: "system", content: system }, ...history];
    return (await post(`${env.OPENAI_BASE_URL}/chat/completions`, { model: "gpt-5", messages })).json();
  };
  const question = { role: "user", content: "Tide?" };
  const { choices } = await ask("It is noon.", [question]);
  await ask("It is one.", [question, choices[0].message, question]);
  await window.sees(".agent_agent-bar", "2 requests");
  await window.click("Budget", ".header");
  await window.sees("main", "Before request 2: The system prompt was edited");
});

test("while the agent waits only the held step can be edited, and the agent gets it as it is shown", async () => {
  const server = await provider(call("c1", "Hull"), call("c2", "Leith"));
  const { window, env } = await connected(server);
  await window.select("Pause", "Pause at every step");
  const running = agent(env);
  await goOn(window, "Paused before the request");
  await goOn(window, "Paused before the reply");
  await goOn(window, "Paused before the request");
  await window.sees(".action-bar", "Paused before the reply");
  const editors = ".step_transcript :is([aria-label^='Edit'], [aria-label^='Retry'], [aria-label^='Add or'])";
  expect(await window.count(editors)).toBe(0);
  await window.command("Step back");
  await window.sees(".notice", "only the step that it waits for can be changed");

  await window.click("Remove the call to get_tide");
  await goOn(window, "Paused before the reply");
  await window.sees(".notice", "Write the model's text, or add a call");
  await window.fill("The model's text", "One port is enough.");
  await goOn(window, "Paused before the reply");
  const last = (await running).at(-1);
  expect([last.content, last.tool_calls, server.requests.length]).toEqual([
    "One port is enough.",
    undefined,
    2,
  ]);
  await expect.poll(() => window.count(editors)).toBeGreaterThan(0);
});

test("an edit to a paused reply is on show again when the agent retries, and is what it gets", async () => {
  const server = await provider(answer);
  const { window, env } = await connected(server);
  await window.select("Pause", "Pause at every step");
  const leaving = new AbortController();
  const impatient = agent(env, undefined, { signal: leaving.signal }).catch(() => "gave up");
  await goOn(window, "Paused before the request");
  await window.sees(".action-bar", "Paused before the reply");
  await window.fill("The model's text", "At nine.");
  await window.settled();
  leaving.abort();
  expect(await impatient).toBe("gave up");
  await window.sees(".notice", "What you wrote is kept");

  const running = agent(env);
  await window.sees(".action-bar", "You are the model.");
  expect(await (await window.control("The model's text")).getValue()).toBe("At nine.");
  await goOn(window, "You are the model.");
  expect([(await running).at(-1).content, server.requests.length]).toEqual(["At nine.", 1]);
});

test("a reply that is too large to hold passes on while a pause is set", async () => {
  const large = "Oversized ".repeat(7 << 20);
  const { window, env } = await connected(await provider(reply("openai-chat", { text: large })));
  await window.select("Pause", "Pause at every step");
  const running = agent(env);
  await goOn(window, "Paused before the request");
  expect((await running).at(-1).content === large).toBe(true);
  await window.sees("body", "over the limit of 64 MiB");
});
