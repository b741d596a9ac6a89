// What recording adds to an agent's time and to Toolroom's memory.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { agent, recording, recordings } from "../support/agent";
import { scratch } from "../support/files";
import { longStream, openStream, sse, steadyProvider } from "../support/provider";
import { forms, reply } from "../support/replies";
import { inTurns, median, megabytes, pss, RUNS, ratio } from "./measure";

/** A reader in a process of its own that parses each event, as an SDK does. It prints how long it took. */
const READER = `
  const start = performance.now();
  const body = JSON.stringify({ model: "gpt-5", stream: true, messages: [{ role: "user", content: "Go on." }] });
  require("node:http").request(process.argv[1] + "/chat/completions", { method: "POST" }, (response) => {
    const lines = require("node:readline").createInterface(response);
    lines.on("line", (line) => line.startsWith("data: {") && JSON.parse(line.slice(6)));
    lines.on("close", () => console.log(performance.now() - start));
  }).end(body);`;

/** A relay in a process of its own that only copies bytes. It prints its port. */
const RELAY = `
  const net = require("node:net");
  const server = net.createServer({ noDelay: true }, (client) => {
    const upstream = net.connect({ port: Number(process.argv[1]), host: "127.0.0.1", noDelay: true });
    client.on("error", () => {}).pipe(upstream).on("error", () => {}).pipe(client);
  });
  server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));`;

test("a stream of 100,000 events, through a plain TCP relay and through the proxy", async () => {
  const events = longStream(forms["openai-chat"], 100_000);
  const server = await steadyProvider(async (response) => {
    openStream(response);
    for (const event of events) if (!response.write(sse([event]))) await once(response, "drain");
    response.end();
  });
  const proxy = await recording(["-o", scratch(), "--upstream", server.url]);
  const relay = spawn(process.execPath, ["-e", RELAY, new URL(server.url).port]);
  onTestFinished(() => relay.kill());
  const relayed = `http://127.0.0.1:${Number((await once(relay.stdout, "data"))[0])}/v1`;
  const read = (url) => async () => {
    const [printed] = await once(spawn(process.execPath, ["-e", READER, url]).stdout, "data");
    // The proxy reads its copy after the stream has ended, which would slow the next turn.
    await sleep(1000);
    return Number(printed);
  };
  const times = await inTurns(RUNS, [read(relayed), read(proxy.env.OPENAI_BASE_URL)]);
  ratio("a stream of 100,000 events: through a TCP relay, through the proxy", times.map(median), 1.25);
});

test("the memory of a recording", async () => {
  const call = { calls: [["c1", "get_tide", { port: "Hull" }]] };
  const server = await steadyProvider((response, sent) =>
    reply("openai-chat", sent.body.includes("At six.") ? { text: "At six." } : call)(response, sent),
  );
  const folder = scratch();
  const proxy = await recording(["-o", folder, "--upstream", server.url]);
  const sizes = [];
  for (let number = 1; number <= 1000; number++) {
    await agent(proxy.env, `Question ${number}: ${"When is high tide? ".repeat(200)}`);
    if (number === 100 || number === 1000) sizes.push(pss([proxy.pid]));
  }
  await proxy.stop();
  expect(recordings(folder)[0].summary.conversations).toBe(1000);
  ratio("the memory of toolroom record: after 200 requests, after 2,000", sizes, 1.5, megabytes);
});
