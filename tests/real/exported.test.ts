// Exported code, run as it is against a loopback provider, with the providers' own SDKs.

import { execFile, execFileSync, spawnSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { DIALECTS, file, outside, root, scratch } from "../support/files";
import { provider } from "../support/provider";
import { reply } from "../support/replies";
import { npm, pythonWithSdks } from "./installed";

// biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text in every language
const AWKWARD = 'It\'s """ \x27\x27\x27 `x` $(exit 9) ${y} \\ */ "# \n\u2028 é😀';
const port = { type: "string", description: AWKWARD, minLength: 1 };
const project = {
  format: 1,
  system: AWKWARD,
  tools: [
    {
      name: "get_tide",
      description: AWKWARD,
      schema: {
        type: "object",
        properties: { port, class: { enum: ["a", AWKWARD] }, "via-point": { $ref: "#/$defs/Stop" } },
        required: ["port"],
        $defs: { Stop: { type: "object", properties: { port, next: { $ref: "#/$defs/Stop" } } } },
      },
      results: [{ name: "High", answer: { text: `High at six. ${AWKWARD}` } }],
    },
    { name: "import", schema: { type: "object", properties: {} } },
  ],
};

let python = "";
let modules = "";
let crates = [];

/** The libraries that the exported Rust names, as this workspace has built them. */
function builtCrates() {
  const options = { cwd: root, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" };
  // These are the flags of `./x test`, so nothing is compiled again.
  const flags = ["--workspace", "--all-features", "--locked", "--bins", "--tests"];
  const built = execFileSync("cargo", ["build", ...flags, "--message-format=json"], options)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const copies = (name) =>
    built
      .filter((one) => one.target?.name === name)
      .flatMap((one) => one.filenames.filter((path) => path.endsWith(".rlib")));
  const linked = (name, path = copies(name)[0]) => ["--extern", `${name}=${path}`];
  const others = [
    "-L",
    `dependency=${dirname(copies("tokio")[0])}`,
    ...["jsonschema", "reqwest", "tokio"].flatMap((name) => linked(name)),
  ];
  // Build scripts have a serde_json of their own, which jsonschema does not take.
  const input = "pub fn f(schema: &serde_json::Value) -> bool { jsonschema::validator_for(schema).is_ok() }";
  const fits = (flags) =>
    spawnSync("rustc", ["--edition=2024", "--crate-type=lib", "--emit=metadata=-", ...flags, "-"], { input })
      .status === 0;
  return copies("serde_json")
    .map((path) => [...others, ...linked("serde_json", path)])
    .find(fits);
}

beforeAll(() => {
  python = pythonWithSdks();
  modules = join(
    npm("typescript", [
      "@anthropic-ai/sdk@1.25.0",
      "openai@7.79.0",
      "@google/genai@3.6.1",
      "@aws-sdk/client-bedrock-runtime@3.1197.0",
      "@smithy/node-http-handler@4.14.2",
      "zod@4.6.7",
      "@types/node@26.6.12",
    ]),
    "node_modules",
  );
  crates = builtCrates();
}, 900_000);

/** Each makes a file ready, and gives the command that runs it. */
const RUNNERS = {
  python: (folder) => [python, join(folder, "tools.py")],
  curl: (folder) => ["bash", join(folder, "tools.sh")],
  typescript: (folder) => {
    symlinkSync(modules, join(folder, "node_modules"));
    const flags = "--strict --skipLibCheck --module nodenext --target es2022 --types node tools.mts";
    execFileSync(join(root, "ui/node_modules/.bin/tsc"), flags.split(" "), { cwd: folder, stdio: "inherit" });
    return ["node", join(folder, "tools.mjs")];
  },
  rust: (folder) => {
    execFileSync(
      "rustc",
      ["--edition", "2024", "-D", "warnings", "-C", "strip=symbols", ...crates, "tools.rs"],
      { cwd: folder },
    );
    return [join(folder, "tools")];
  },
};
const FILES = { python: "tools.py", curl: "tools.sh", typescript: "tools.mts", rust: "tools.rs" };

async function exported(input, language, dialect) {
  const folder = scratch();
  writeFileSync(
    join(folder, FILES[language]),
    (await toolroom(["export", input, "--to", language, "--dialect", dialect])).out,
  );
  return RUNNERS[language](folder);
}

async function run([command, ...args], url) {
  const origin = new URL(url).origin;
  // botocore sends a bearer token only over HTTPS, so on loopback it signs with made-up credentials.
  const aws =
    command === python
      ? { AWS_ACCESS_KEY_ID: "k", AWS_SECRET_ACCESS_KEY: "k" }
      : { AWS_BEARER_TOKEN_BEDROCK: "k" };
  const keys = {
    ANTHROPIC_API_KEY: "k",
    OPENAI_API_KEY: "k",
    GEMINI_API_KEY: "k",
    ...aws,
  };
  const addresses = {
    BASE_URL: url,
    OPENAI_BASE_URL: url,
    ANTHROPIC_BASE_URL: origin,
    GOOGLE_GEMINI_BASE_URL: origin,
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: origin,
    AWS_REGION: "us-east-1",
    AWS_DEFAULT_REGION: "us-east-1",
    // Otherwise the AWS SDKs look for credentials at the address of an instance's metadata.
    AWS_EC2_METADATA_DISABLED: "true",
  };
  return (
    await promisify(execFile)(command, [...args, "Tides?"], {
      env: { PATH: process.env.PATH, ...keys, ...addresses },
    })
  ).stdout;
}

test.for(Object.keys(FILES).flatMap((language) => DIALECTS.map((dialect) => [language, dialect])))(
  "%s answers every call in %s",
  async ([language, dialect]) => {
    const calls = [
      ["c1", "get_tide", { port: "Hull", "via-point": { next: { port: "Goole" } } }],
      ["c2", "get_tide", { port: 7 }],
      ["c3", "import", {}],
      ["c4", "nope", {}],
    ];
    const server = await provider(reply(dialect, { calls }), reply(dialect, { text: "At six." }));
    expect(await run(await exported(file(project), language, dialect), server.url)).toBe("At six.\n");
    const [first, second] = server.requests.map(({ body }) => body);
    const read = async (input) =>
      (await toolroom(["export", "-", "--from", dialect, "--to", "mcp"], { input })).json();
    expect(await read(first)).toEqual((await toolroom(["export", file(project), "--to", "mcp"])).json());
    for (const result of [
      JSON.stringify(`High at six. ${AWKWARD}`),
      "Invalid arguments",
      "not written yet",
      "no tool named",
    ])
      expect(JSON.stringify(JSON.parse(second))).toContain(result);
    const judged = await toolroom(["lint", "-", "--from", dialect, "--for", dialect, "--model", "any"], {
      input: second,
    });
    expect(judged.code, judged.out).toBe(0);
  },
);

test.for(["python", "typescript"])("%s loads with the real MCP lists", async (language, context) => {
  for (const name of ["github", "notion"]) {
    const server = await provider(reply("anthropic", { text: "Fine." }));
    expect(
      await run(
        await exported(outside(context, `tools/mcp-${name}.json`), language, "anthropic"),
        server.url,
      ),
    ).toBe("Fine.\n");
  }
});
