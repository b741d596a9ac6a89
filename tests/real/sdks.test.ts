// Every kind of request that Toolroom builds, held against the types of the providers' own SDKs.

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { connectedTo } from "../support/desktop";
import { DIALECTS, root, scratch, tide } from "../support/files";
import { provider } from "../support/provider";
import { reply } from "../support/replies";
import { pythonWithSdks } from "./installed";

let python = "";

beforeAll(() => {
  python = pythonWithSdks();
}, 600_000);

const tool = { name: tide.name, description: tide.description, schema: tide.input_schema };
const gallery = JSON.parse(readFileSync(join(root, "src-tauri/crates/model/data/gallery.json"), "utf8"));
const provided = ({ id, dialect, definition }) => ({ name: id, provided: { dialect, definition } });

const question = { message: { text: "Tides?" } };
const call = (id, more = {}) => ({ call: { id, name: "get_tide", arguments: '{"port": "A"}', ...more } });
const replied = (...blocks) => ({ reply: { blocks, stop: "calls" } });
const results = (...answers) => ({
  results: { results: answers.map((answer, index) => ({ call: `c${index}`, answer })) },
});
const image = { mediaType: "image/png", data: "iVBORw0KGgo=" };

/** By name: what the project has beside one tool, and the conversation's steps. */
function kinds(dialect) {
  const own = gallery.filter((offer) => offer.dialect === dialect);
  const named = (start) =>
    own
      .filter(({ id }) => id.startsWith(start))
      .slice(0, 1)
      .map(provided);
  const withOptions = (options, ...others) => ({ tools: [{ ...tool, options }, ...others] });
  const ownCalls = own.flatMap((offer) =>
    Object.entries(offer.calls ?? {})
      .slice(0, 1)
      .map((sample) => [offer, ...sample]),
  );
  return {
    bare: [{ tools: [], system: "" }],
    undescribed: [{ tools: [{ name: "f", schema: { type: "object" } }] }],
    round: [
      {},
      [
        replied({ text: "Looking." }, call("c0"), call("c1"), call("c2")),
        results(
          { text: '{"high": 7}' },
          { outcome: "error", text: "No port" },
          { outcome: "decline", text: "No" },
        ),
      ],
    ],
    "follow-up": [
      {},
      [replied(call("c0")), results({ text: "" }), { reply: { blocks: [{ text: "Seven." }] } }, question],
    ],
    malformed: [
      {},
      [replied(call("c0", { arguments: '{"port": ' })), results({ outcome: "error", text: "Malformed" })],
    ],
    "image-in-a-question": [{}, [{ message: { text: "This?", images: [image] } }]],
    "later-system-message": [{}, [{ system: { text: "Be brief." } }]],
    image: [
      {},
      [
        replied(call("c0"), call("c1")),
        results({ text: "A chart", images: [image] }, { text: "", images: [image] }),
      ],
    ],
    ...Object.fromEntries(
      ["any", "none", { tool: "get_tide" }].map((toolChoice, index) => [
        `choice-${index}`,
        [{ settings: { toolChoice, oneCall: true } }],
      ]),
    ),
    "thinking-budget": [{ settings: { thinking: { budget: 1024 } } }],
    "one-call": [{ settings: { oneCall: true } }],
    settings: [
      { settings: { outputLimit: 500, effort: "low", cacheSystem: true, cacheHistory: true } },
      [replied(call("c0")), results({ text: "7" })],
    ],
    "cached-question": [{ settings: { cacheHistory: true } }],
    strict: [withOptions({ strict: true, cache: true })],
    examples: [{ tools: [{ ...tool, examples: ['{"port": "A"}'] }] }],
    output: [{ output: { ...tool, options: { strict: true } } }],
    deferred: [
      withOptions({ defer: true }, ...named("tool_search")),
      [replied({ search: { query: "tide", found: ["get_tide"] } }, call("c0")), results({ text: "7" })],
    ],
    programmatic: [withOptions({ callers: "both" }, ...named("code_execution"), ...named("programmatic"))],
    added: [{}, [{ tools: { added: ["get_tide"], removed: [] } }]],
    removed: [{}, [{ tools: { added: [], removed: ["get_tide"] } }]],
    ...Object.fromEntries(own.map((offer) => [`gallery-${offer.id}`, [{ tools: [tool, provided(offer)] }]])),
    ...Object.fromEntries(
      ownCalls.map(([offer, full, sample]) => {
        const [name, toolset] = full.split(".").toReversed();
        const made = call("c0", {
          kind: "provider-defined",
          name,
          toolset,
          arguments: JSON.stringify(sample),
        });
        return [
          `call-${offer.id}`,
          [
            { tools: [provided(offer)] },
            [replied(made), results({ text: "Done", images: offer.id.includes("computer") ? [image] : [] })],
          ],
        ];
      }),
    ),
  };
}

function project(folder, fields, steps = []) {
  mkdirSync(join(folder, "conversations"), { recursive: true });
  writeFileSync(
    join(folder, "toolroom.json"),
    JSON.stringify({ format: 1, system: "Be brief.", tools: [tool], ...fields }),
  );
  const lines = [
    { system: "" },
    { setup: { request: { provider: { dialect: "anthropic" }, model: "any" }, system: 1, tools: [] } },
    ...[question, ...steps].map((is, parent) => ({
      step: { id: parent + 1, parent, setup: is.reply && 2, is },
    })),
  ];
  writeFileSync(
    join(folder, "conversations/one.jsonl"),
    lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
  );
  return folder;
}

function expectAccepted(dialect, bodies, ...flags) {
  const folder = scratch();
  for (const [name, body] of Object.entries(bodies)) writeFileSync(join(folder, name), body);
  const checker = dialect === "bedrock-converse" ? ["check_converse.py"] : ["check_request.py", dialect];
  const checked = spawnSync(
    python,
    [join(import.meta.dirname, checker[0]), ...checker.slice(1), ...Object.keys(bodies), ...flags],
    { cwd: folder, encoding: "utf8" },
  );
  expect(checked.status, checked.stdout + checked.stderr).toBe(0);
}

test.for(DIALECTS)("%s: every kind of request", async (dialect) => {
  const [folder, bodies] = [scratch(), {}];
  for (const [name, [fields, steps]] of Object.entries(kinds(dialect))) {
    const exported = await toolroom([
      "export",
      project(join(folder, name), fields, steps),
      "--to",
      dialect,
      "--request",
    ]);
    expect([name, exported.code, exported.err.includes("not shown")]).toEqual([name, 0, false]);
    bodies[name] = exported.out;
  }
  const server = await provider(
    reply(dialect, { text: "Looking.", calls: [["c1", "get_tide", { port: "A" }]] }),
    reply(dialect, { text: "Seven." }),
  );
  await toolroom([
    "run",
    join(folder, "round"),
    "--prompt",
    "Tides?",
    "--result",
    "get_tide=7",
    "--dialect",
    dialect,
    "--base-url",
    server.url,
  ]);
  expectAccepted(dialect, {
    ...bodies,
    streaming: server.requests[0].body,
    "own-reply-sent-back": server.requests[1].body,
  });
});

test("Gemini on Vertex AI", async () => {
  const server = await provider(reply("google-generate", { text: "Seven." }));
  const home = scratch();
  writeFileSync(
    join(home, "settings.json"),
    JSON.stringify(connectedTo(server.url, "google-generate", { host: "vertex-gemini" }).settings),
  );
  const folder = project(join(home, "project"), ...kinds("google-generate").round);
  await toolroom(["run", folder, "--connection", "Test"], { env: { TOOLROOM_HOME: home } });
  expectAccepted("google-generate", { round: server.requests[0].body }, "--vertex");
});

test("the types that a pasted request is held to are those of the SDKs", () => {
  const generated = spawnSync(python, ["-B", join(import.meta.dirname, "sdk_types.py")], {
    encoding: "utf8",
  });
  const committed = readFileSync(join(root, "src-tauri/crates/lint/data/sdk_types.jsonl"), "utf8");
  expect(generated.stdout.split("\n"), generated.stderr).toEqual(committed.split("\n"));
});
