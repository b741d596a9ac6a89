import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { connectedTo, desktop } from "../support/desktop";
import { binary, file, filesHolding, project, scratch } from "../support/files";
import { agent, mcpServer, mcpTide } from "../support/mcp";
import { browserStandIn } from "../support/oauth";
import { provider } from "../support/provider";
import { reply } from "../support/replies";
import { beforeTheAnswer } from "../support/timing";
import { Key } from "../support/window";

const TOKEN = "tide-0123456789abcdef";
const calls = (port) => reply("anthropic", { calls: [[`c${port}`, "get_tide", { port }]] });

test("a server from a config runs only once it is allowed, and its secret stays in the keychain", async () => {
  const server = mcpServer({ tools: [{ ...mcpTide, annotations: { readOnlyHint: true } }], stubborn: true });
  const [command, ...args] = server.words;
  const model = await provider(calls("A"), calls("B"), reply("anthropic", { text: "Done." }));
  const own = await desktop({
    keyring: true,
    env: { ANTHROPIC_API_KEY: "provider-key" },
    ...connectedTo(model.url, "anthropic"),
  });
  const window = await own.launch(project({ tools: [] }));
  await window.command("MCP servers");
  await window.click("From a config file");
  await window.pickInDialog(
    "An MCP config",
    file({ mcpServers: { tides: { command, args, env: { TIDE_TOKEN: TOKEN } } } }),
  );
  await window.sees(".server-state", "The keychain holds 1 secret");
  await window.sees(".server-state pre", "mcp-server.mjs");
  expect(server.started()).toEqual([]);
  await window.click("Allow, and load its tools");
  await window.sees(".server-state", "lists 1 tool");
  await window.press(Key.Escape);
  await window.fill("Description", "Mine.");

  server.change({
    tools: [{ ...mcpTide, description: "Theirs.", annotations: { readOnlyHint: true } }],
    stubborn: true,
  });
  await window.choose("Tool actions", "Refresh from its server");
  await window.click("Refresh its tools");
  await window.sees(".dialog", "Both changed description");
  await window.press(Key.Escape);

  await window.click("Step", ".header");
  await window.fill("Question", "Tides?");
  await window.press(Key.Control, Key.Shift, Key.Enter);
  await window.sees("[data-news]", "no saved result answers");
  await window.sees(".step_result-editor", "The server says that it only reads");
  expect(server.log()).not.toContain("tools/call");
  await window.click("Run on the server");
  await window.sees(".step_result-editor .cm-content", "get_tide ran with [secret] and undefined");
  await window.click("Always allow");
  await window.click("Run on", ".action-bar");
  await window.sees(".step_transcript", "Done.");
  expect(server.log().match(/tools\/call/g)).toHaveLength(2);
  expect(model.requests[0].body).toContain("Mine.");

  await window.command("MCP servers");
  await window.fill("Command or address", `${server.command} --other`);
  await window.click("Save");
  await window.control("Allow, and load its tools");
  const folder = await window.folder();
  await window.quit();
  await expect.poll(server.alive).toEqual([]);
  expect([own.home, folder].flatMap((place) => filesHolding(place, TOKEN))).toEqual([]);
});

test("a server that hangs gives its standard error, and is ended", async () => {
  const server = mcpServer({ fault: "hang" });
  const window = await (await desktop()).launch();
  await window.command("MCP servers");
  await window.fill("Name", "tides");
  await window.fill("Command or address", server.command);
  await window.fill("Time-out in seconds", "3");
  await window.click("Save");
  await window.click("Allow, and load its tools");
  await window.sees(".server-state", "did not answer in 3 s");
  await window.sees(".server-state", "The database is not reachable");
  await expect.poll(server.alive).toEqual([]);
});

test("Run on uses the result that matches, and stops at a breakpoint and at the round limit", async () => {
  const results = [
    { name: "Any", answer: { text: "Unknown." } },
    { name: "A", when: { port: "A" }, answer: { text: "At six." } },
  ];
  const model = await provider(calls("A"), ...Array.from({ length: 12 }, (_, n) => calls(`B${n}`)));
  const folder = project({}, { results, breakpoint: true });
  const window = await (await desktop(connectedTo(model.url, "anthropic"))).launch(folder);
  await window.click("Step", ".header");
  await window.fill("Question", "Tides?");
  await window.click("Run on");
  await window.sees("[data-news]", "which is a breakpoint");
  await window.click("Design", ".header");
  await window.click("More");
  await window.click("Stop at every call");
  await window.click("Step", ".header");
  await window.click("Run on");
  await window.sees("[data-news]", "Stopped after 10 rounds");
  expect((await window.texts(".step_answer pre")).slice(0, 2)).toEqual(["At six.", "Unknown."]);
  expect(model.requests).toHaveLength(11);
});

test("Run on uses the result that was saved last, among those that match equally", async () => {
  const model = await provider(calls("A"), calls("A"), reply("anthropic", { text: "Done." }));
  const results = [{ name: "Old", when: { port: "A" }, answer: { text: "Old." } }];
  const window = await (await desktop(connectedTo(model.url, "anthropic"))).launch(project({}, { results }));
  await window.click("Step", ".header");
  await window.fill("Question", "Tides?");
  await window.advance("2 Call");
  await window.advance("3 Execute");
  await window.fill("Result of get_tide", "New.");
  await window.choose("Saved results", "Save this result");
  await window.click("Only for calls with these arguments");
  await window.click("Save", ".dialog");
  await window.click("Run on", ".action-bar");
  await window.sees(".step_transcript", "Done.");
  expect(await window.texts(".step_answer pre")).toEqual(["New.", "New."]);
});

test("the log's folder can be found from the window", async () => {
  const opener = browserStandIn();
  const own = await desktop({ env: opener.env });
  const window = await own.launch();
  await window.command("Show the log");
  await expect.poll(opener.opened).toEqual([join(own.home, "logs")]);
  await window.sees(".notice", join(own.home, "logs"));
  expect(filesHolding(join(own.home, "logs"), 'program="window"')).toHaveLength(1);
});

test("an agent's call waits in the window while Answer live is on", async () => {
  const own = await desktop();
  const window = await own.launch(project({}, { results: [{ name: "Any", answer: { text: "Saved." } }] }));
  await window.command("Serve this project");
  await window.sees(".dialog pre", "serve");
  const [{ args, ...how }] = Object.values(JSON.parse(await window.text(".dialog pre")).mcpServers);
  const request = await agent(args, how);
  const call = async () =>
    (await request("tools/call", { name: "get_tide", arguments: { port: "Hull" } })).result.content[0].text;
  expect(await call()).toBe("Saved.");
  await window.click("Answer live");
  await window.press(Key.Escape);
  await window.sees(".mcp_live", "No call is waiting");
  const waiting = call();
  await window.sees(".mcp_live", '{"port":"Hull"}');
  await window.fill("Live result", "By hand.");
  await window.click("Send the result");
  expect(await waiting).toBe("By hand.");
  const left = call();
  await window.sees(".mcp_live", "An agent is waiting");
  await window.click("Turn off");
  expect(await left).toBe("Saved.");
});

test("from an AppImage, the config for an agent starts the image, whose files are there only while it runs", async () => {
  const image = binary("toolroom-desktop");
  const own = await desktop({ env: { APPDIR: dirname(image), APPIMAGE: image } });
  const window = await own.launch(project());
  await window.command("Serve this project");
  await window.sees(".dialog pre", "serve");
  const [{ args, ...how }] = Object.values(JSON.parse(await window.text(".dialog pre")).mcpServers);
  expect([how.command, ...args.slice(0, 2)]).toEqual([image, "--command-line", "serve"]);
  expect((await (await agent(args, how))("tools/list")).result.tools).toMatchObject([{ name: "get_tide" }]);
});

/** A window that answers live, and a function that makes an agent's call to it. */
async function answeringLive(tool = {}) {
  const window = await (await desktop()).launch(project({}, tool));
  await window.command("Serve this project");
  await window.sees(".dialog pre", "serve");
  const [{ args, ...how }] = Object.values(JSON.parse(await window.text(".dialog pre")).mcpServers);
  await window.click("Answer live");
  await window.press(Key.Escape);
  await window.sees(".mcp_live", "No call is waiting");
  const start = async () => {
    const request = await agent(args, how);
    const call = async (port) =>
      (await request("tools/call", { name: "get_tide", arguments: { port } })).result;
    return Object.assign(call, { request });
  };
  return { window, start };
}

test("in Answer live, a double click answers one call, and Ctrl+Enter never reaches the view behind", async () => {
  const { window, start } = await answeringLive();
  const call = await start();
  const first = call("Hull");
  await window.sees(".mcp_live", "An agent is waiting");
  const second = call("Hove");
  await window.sees(".mcp_live", "2 calls are waiting");
  await window.fill("Live result", "One.");
  const button = await window.control("Send the result");
  await beforeTheAnswer(window, () => button.doubleClick());
  await window.sees(".mcp_live code", "Hove");
  await window.fill("Live result", "Two.");
  await window.press(Key.Control, Key.Enter);
  await window.sees(".mcp_live", "No call is waiting");
  await window.press(Key.Control, Key.Enter);
  await window.settled();
  expect([(await first).content[0].text, (await second).content[0].text]).toEqual(["One.", "Two."]);
  expect(await window.count(".step_transcript")).toBe(0);
});

test("in Answer live, text outlasts the agent's time-out, and must fit the outputSchema", async () => {
  const outputSchema = { type: "object", properties: { at: { type: "integer" } }, required: ["at"] };
  const { window, start } = await answeringLive({ extras: { mcp: { outputSchema } } });
  const impatient = await start();
  void impatient("Hull");
  await window.fill("Live result", '{"at": "six"}');
  impatient.request.child.kill("SIGKILL");
  await window.sees(".mcp_live", "The agent stopped waiting");
  const again = (await start())("Hull");
  await window.click("Send the result");
  await window.sees(".mcp_live", "does not fit the tool's outputSchema");
  expect(await window.text(".mcp_live textarea")).toBe('{"at": "six"}');
  await window.fill("Live result", '{"at": 6}');
  await window.click("Send the result");
  expect((await again).structuredContent).toEqual({ at: 6 });
});

test("an agent follows Save as, even with a call waiting", async () => {
  const { window, start } = await answeringLive();
  const call = await start();
  const waiting = call("Hull");
  await window.sees(".mcp_live", "An agent is waiting");
  await window.command("Save as");
  await window.pickInDialog("Name the project", join(scratch(), "moved"));
  await window.sees(".notice", "its config still names the old folder");
  await window.fill("Live result", "By hand.");
  await window.click("Send the result");
  expect((await waiting).content[0].text).toBe("By hand.");
  await window.fill("Description", "In the copy.");
  await window.settled();
  expect((await call.request("tools/list")).result.tools[0].description).toBe("In the copy.");
});
