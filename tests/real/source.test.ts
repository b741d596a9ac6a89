// Tools in code, with each framework's real package: read, reword, write back, and read again.

import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { editProject, file, readProject, scratch } from "../support/files";
import { mismatches, rewordAll } from "../support/source";
import { cache, pythonFrameworks, scriptFrameworks } from "./installed";

const SAMPLES = join(import.meta.dirname, "frameworks");
const SLOW = { timeout: 300_000 };

beforeAll(() => {
  pythonFrameworks();
  scriptFrameworks();
}, 900_000);

/** A folder of code with its own environment and packages. */
function codeFolder() {
  const folder = scratch();
  symlinkSync(cache("frameworks"), join(folder, ".venv"));
  symlinkSync(cache("frameworks-node/node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  return folder;
}

async function read(input) {
  const folder = scratch();
  const { code, err } = await toolroom(["import", ...input, "-o", folder]);
  expect(code, err).toBe(0);
  return folder;
}

async function roundTrip(input, source, reword = rewordAll) {
  const project = await read(input);
  const before = readProject(project).tools;
  editProject(project, reword);
  const plan = (await toolroom(["apply", project, "--source", source, "--json"])).json();
  expect(
    mismatches(before, readProject(project).tools, plan.written, readProject(await read(input)).tools),
  ).toEqual([]);
  return plan;
}

test.for(readdirSync(SAMPLES))("every description of %s is written, and nothing else", SLOW, async (name) => {
  const folder = codeFolder();
  const path = join(folder, name);
  cpSync(join(SAMPLES, name), path);
  const { written, left } = await roundTrip([path, "--run"], folder);
  expect([left, written.length > 2]).toEqual([[], true]);
  // Without its strings, and the keyword that a decorator may have gained, the code is the same.
  const STRING = /"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`/gs;
  const code = (path) =>
    readFileSync(path, "utf8")
      .replace(STRING, "S")
      .replace(/(, )?description\w*=S( S)?/g, "")
      .replaceAll("()", "");
  expect(code(path)).toBe(code(join(SAMPLES, name)));
  expect(readFileSync(path, "utf8")).toContain(
    name.endsWith(".py") ? 'return "The next high tide."' : "import",
  );
});

const INDENTS = { tabs: ["\t", "\t\t", "\t\t\t"], mixed: ["    ", "\t", "\t    "] };
const PYTHON = readdirSync(SAMPLES).filter((name) => name.endsWith(".py"));

test.for(PYTHON.flatMap((name) => Object.keys(INDENTS).map((indents) => [name, indents])))(
  "paragraphs read back from %s with %s, beside an import of another framework",
  SLOW,
  async ([name, indents]) => {
    const folder = codeFolder();
    const path = join(folder, name);
    const code = readFileSync(join(SAMPLES, name), "utf8");
    const indented = code.replace(/^( {4})+/gm, (spaces) => INDENTS[indents][spaces.length / 4 - 1]);
    writeFileSync(path, `from agents import Runner\n${indented}`);
    const { left } = await roundTrip([path, "--run"], folder, ({ tools }) => {
      for (const tool of tools)
        tool.description = `About ${tool.name}.\n\nA second paragraph,\nin two lines.`;
    });
    expect(left).toEqual([]);
  },
);

test.for(["filesystem", "memory", "everything"])(
  "the published server-%s has none written wrongly",
  SLOW,
  async (name) => {
    const folder = codeFolder();
    const source = join(folder, "server");
    cpSync(cache(`frameworks-node/node_modules/@modelcontextprotocol/server-${name}`), source, {
      recursive: true,
    });
    const command = `node ${source}/dist/index.js ${name === "filesystem" ? folder : ""}`;
    const { written, left } = await roundTrip(["--mcp", command], source);
    console.log(
      `server-${name}: ${written.length} written, ${left.length} left`,
      new Set(left.map(({ why }) => why)),
    );
    expect(written.length).toBeGreaterThan(left.length);
  },
);

test.for([
  ["fastmcp", "py"],
  ["openai-agents", "py"],
  ["vercel-ai", "ts"],
  ["mcp-sdk", "ts"],
])("one tool as code for %s gives that tool", SLOW, async ([framework, extension]) => {
  const properties = {
    port: { type: "string", description: 'The "port".\n{x}' },
    days: { type: "integer", minimum: 1, default: 2, description: "Days." },
    ship: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
  };
  const tool = {
    name: "get-tide",
    description: 'Tide """ \\.\nArgs: none',
    input_schema: { type: "object", properties, required: ["port"] },
  };
  const path = join(codeFolder(), `pasted.${extension}`);
  writeFileSync(path, (await toolroom(["export", file([tool]), "--to", framework])).out);
  const { port, days } = properties;
  expect(readProject(await read([path, "--run"])).tools).toMatchObject([
    {
      name: tool.name,
      description: tool.description,
      schema: { properties: { port, days }, required: ["port"] },
    },
  ]);
});
