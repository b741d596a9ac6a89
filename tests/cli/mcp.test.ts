import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { filesHolding, project, readProject, root, scratch } from "../support/files";
import { agent, mcpServer, mcpTide } from "../support/mcp";
import { json, openStream, sse, steadyProvider } from "../support/provider";

const wind = { name: "get_wind", inputSchema: { type: "object" }, execution: { taskSupport: "forbidden" } };

test("a server's tools come in whole from all pages, and a refresh keeps the edits", async () => {
  const [server, folder, env] = [
    mcpServer({ tools: [mcpTide, wind], noise: "Listening!" }),
    scratch(),
    { TOOLROOM_HOME: scratch() },
  ];
  const first = await toolroom(["import", "--mcp", server.command, "-o", folder], { env });
  expect(first).toMatchObject({ code: 0, err: expect.stringContaining("Listening!") });
  expect((await toolroom(["export", folder, "--to", "mcp"])).json().tools).toEqual([mcpTide, wind]);
  expect(filesHolding(folder, "mcp-server.mjs")).toEqual([]);

  const edited = readProject(folder);
  edited.tools[0].description = "Mine.";
  writeFileSync(join(folder, "toolroom.json"), JSON.stringify(edited));
  server.change({ tools: [{ ...mcpTide, inputSchema: { ...mcpTide.inputSchema, required: [] } }, wind] });
  expect((await toolroom(["import", "--mcp", server.command, "-o", folder], { env })).err).toContain(
    "`port` is now optional",
  );
  expect(readProject(folder).tools).toMatchObject([
    { description: "Mine.", schema: { required: [] } },
    { name: "get_wind" },
  ]);
});

test.for([
  ["JSON", json],
  ["an event stream", (message) => (response) => openStream(response).end(sse([message]))],
])("over HTTP, a tool comes in whole from %s", async ([, send]) => {
  const own = {
    ...mcpTide,
    "x-cost": { cents: 2 },
    annotations: { readOnlyHint: true, sensitiveHint: true },
  };
  const server = await steadyProvider((response, { body }) => {
    const { id, method, params } = JSON.parse(body || "{}");
    if (id === undefined) return response.writeHead(body ? 202 : 405).end();
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "Tides", version: "1" } },
      "tools/list": params?.cursor ? { tools: [wind] } : { tools: [own], nextCursor: "2" },
    }[method];
    const outcome = result ? { result } : { error: { code: -32601, message: "Unknown" } };
    send({ jsonrpc: "2.0", id, ...outcome })(response);
  });
  const folder = scratch();
  expect(await toolroom(["import", "--mcp", server.url, "-o", folder])).toMatchObject({ code: 0 });
  expect((await toolroom(["export", folder, "--to", "mcp"])).json().tools).toEqual([own, wind]);
  expect(server.requests.filter(({ body }) => body.includes("tools/list"))).toHaveLength(2);
});

test("a redirect is followed within the server, and to no other", async () => {
  const other = await steadyProvider(json({}, 404));
  const server = await steadyProvider((response, { url, body }) => {
    if (url !== "/v1") return json({}, 307, { location: url === "/v1/" ? "/v1" : other.url })(response);
    const { id, method, params } = JSON.parse(body || "{}");
    if (id === undefined) return response.writeHead(body ? 202 : 405).end();
    const about = { ...params, capabilities: { tools: {} }, serverInfo: { name: "Tides", version: "1" } };
    const result = { initialize: about, "tools/list": { tools: [mcpTide] } }[method];
    json({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "Unknown" } }) })(
      response,
    );
  });
  const importing = (url) => toolroom(["import", "--mcp", url, "--header", "X-Team: tides", "-o", scratch()]);
  expect(await importing(`${server.url}/`)).toMatchObject({ code: 0 });
  expect(server.requests.every(({ headers }) => headers["x-team"] === "tides")).toBe(true);
  expect((await importing(`${server.url}/moved`)).err).toContain(`it redirects to ${other.url}`);
  expect(other.requests).toEqual([]);
});

test("a server that crashes, or is not there, is said to be so", async () => {
  const failure = async (command) =>
    (await toolroom(["import", "--mcp", command, "-o", scratch()], { env: { SHELL: "/bin/false" } })).err;
  expect(await failure(mcpServer({ fault: "crash" }).command)).toMatch(
    /exit status: 3[\s\S]*The database is not reachable/,
  );
  expect(await failure("no-such-program --x")).toContain("There is no program `no-such-program`");
});

test("an old server that dies on the probe is started again with the handshake", async () => {
  const [server, folder] = [mcpServer({ tools: [mcpTide], fault: "probe" }), scratch()];
  expect((await toolroom(["import", "--mcp", server.command, "-o", folder])).code).toBe(0);
  expect([readProject(folder).tools[0].name, server.started().length]).toEqual(["get_tide", 2]);
});

test("a server may take longer than its time-out to start", async () => {
  const [server, home] = [mcpServer({ tools: [mcpTide], startsAfter: 4000 }), scratch()];
  const known = {
    id: "slow",
    target: server.command,
    variables: "",
    timeoutSeconds: 3,
    allowed: null,
    trusted: [],
  };
  writeFileSync(join(home, "settings.json"), JSON.stringify({ servers: [known] }));
  const folder = scratch();
  await toolroom(["import", "--mcp", server.command, "-o", folder], { env: { TOOLROOM_HOME: home } });
  expect(readProject(folder).tools).toMatchObject([{ remote: { server: "slow" } }]);
});

test("a server runs in the folder that --cwd gives, and its instructions are counted", async () => {
  const [server, cwd] = [mcpServer({ tools: [mcpTide], instructions: "Always name the port." }), scratch()];
  const inFolder = (cwd) => toolroom(["import", "--mcp", server.command, "--cwd", cwd, "-o", scratch()]);
  expect((await inFolder(cwd)).err).toMatch(/an estimated \d+ tokens:\nAlways name the port\./);
  expect(server.log()).toContain(`in ${cwd}`);
  expect(await inFolder(join(cwd, "gone"))).toMatchObject({
    code: 2,
    err: expect.stringContaining("There is no folder"),
  });
});

test("no child outlives Toolroom, even one that will not end and even after a kill", async () => {
  const server = mcpServer({ fault: "hang", stubborn: true });
  const ran = toolroom(["import", "--mcp", server.command, "-o", scratch()]);
  await expect.poll(server.log).toContain("tools/list");
  expect(server.alive()).toHaveLength(2);
  ran.child.kill("SIGKILL");
  await ran;
  await expect.poll(server.alive).toEqual([]);
});

test("an address gets its headers, and an error does not give a secret away", async () => {
  const token = "tok-0123456789abcdef";
  const server = await steadyProvider(json({ error: `${token} has expired` }, 403));
  const env = { TOOLROOM_HOME: scratch() };
  const ran = await toolroom(
    ["import", "--mcp", server.url, "--header", `Authorization: Bearer ${token}`, "-o", scratch()],
    { env },
  );
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${token}`);
  expect(ran).toMatchObject({ code: 2, err: expect.stringContaining("403") });
  expect([ran.err.includes(token), filesHolding(env.TOOLROOM_HOME, token)]).toEqual([false, []]);
});

test("serve answers from the result that matches, and follows edits", async () => {
  const results = [
    { name: "Any", answer: { outcome: "error", text: "No such port." } },
    { name: "Hull", when: { port: "Hull" }, answer: { text: "At six." } },
  ];
  const folder = project({}, { results });
  const request = await agent(["serve", folder]);
  const call = (given, name = "get_tide") => request("tools/call", { name, arguments: given });
  expect((await request("tools/list")).result.tools).toEqual([mcpTide]);
  expect((await call({ port: "Hull" })).result).toMatchObject({
    isError: false,
    content: [{ text: "At six." }],
  });
  expect((await call({ port: "Hove" })).result).toMatchObject({
    isError: true,
    content: [{ text: "No such port." }],
  });
  expect((await call({ port: 7 })).result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("`port`") }],
  });
  expect((await call({}, "nope")).error.code).toBe(-32602);
  expect(request.notifications).toEqual([]);
  writeFileSync(join(folder, "toolroom.json"), JSON.stringify({ format: 1, tools: [] }));
  await expect.poll(() => request.notifications).toEqual(["notifications/tools/list_changed"]);
  expect((await request("tools/list")).result.tools).toEqual([]);
  request.child.stdin.end();
  await expect.poll(() => request.child.exitCode).toBe(0);
});

test("serve gives a saved result's structured content, and an error for one that a client would throw away", async () => {
  const request = await agent(["serve", join(root, "tests/fixtures/format-3/structured")]);
  const call = async (port) =>
    (await request("tools/call", { name: "get_tide", arguments: { port } })).result;
  expect(await call("Hull")).toMatchObject({ content: [{ text: "At six." }], structuredContent: { at: 6 } });
  expect(await call("Hove")).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("must be a JSON object") }],
  });
});
