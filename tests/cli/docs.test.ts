// Runs every `toolroom` command that the docs show, page by page, in one folder.

import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { binary, root, scratch } from "../support/files";
import { mcpServer, mcpTide } from "../support/mcp";
import { steadyProvider } from "../support/provider";
import { reply } from "../support/replies";

const read = (page) => readFileSync(join(root, page), "utf8");
const pages = [
  "README.md",
  ...new Set(
    ["cli.md", ...readdirSync(join(root, "docs"))]
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ),
];

test("the commands in the docs run", async () => {
  const model = await steadyProvider((response, request) => {
    const { role, content } = JSON.parse(request.body).messages.at(-1);
    const calls = role === "user" && /tide/i.test(content);
    reply("openai-chat", calls ? { calls: [["c1", "get_tide", { port: "Hull" }]] } : { text: "At six." })(
      response,
      request,
    );
  });
  const cwd = scratch();
  writeFileSync(
    join(cwd, "mcp-server-time"),
    `#!/bin/sh\nexec ${mcpServer({ tools: [mcpTide] }).command}\n`,
    { mode: 0o755 },
  );
  const env = {
    TOOLROOM_HOME: scratch(),
    PATH: [dirname(binary("toolroom")), cwd, process.env.PATH].join(":"),
  };
  const blocks = pages
    .flatMap((page) => [...read(page).matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block))
    .filter((block) => /^toolroom /m.test(block));
  for (const block of blocks)
    await promisify(execFile)("bash", ["-ec", block.replaceAll("http://localhost:8080/v1", model.url)], {
      cwd,
      env,
    });
  expect(blocks.length).toBeGreaterThan(5);
});

test("every command is in the manual, and every link leads somewhere", async () => {
  const commands = [...(await toolroom(["--help"])).out.matchAll(/^ {2}([a-z]+) {2}/gm)].map(
    ([, name]) => name,
  );
  expect(commands.filter((name) => !read("docs/cli.md").includes(`| \`${name} `))).toEqual(["help"]);
  const broken = (page) =>
    [...read(page).matchAll(/\]\(([\w./-]+)/g)]
      .map(([, path]) => join(root, dirname(page), path))
      .filter((path) => !existsSync(path));
  expect(pages.flatMap(broken)).toEqual([]);
});
