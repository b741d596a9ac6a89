import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { binary, file, outside, root } from "../support/files";
import { ms, report, timed } from "./measure";

test("toolroom tokens beside litellm and ai-tokenizer, as whole processes", async (context) => {
  const tools = outside(context, "tools/mcp-github.json");
  const chat = (await toolroom(["export", tools, "--to", "openai-chat", "--request", "--prompt", "Hi"])).out;
  const request = file(chat);
  const time = (command, args, input = "") =>
    timed(() => expect(execFileSync(command, args, { input, encoding: "utf8" })).toMatch(/\d{5}/), 9);
  const ours = await time(binary("toolroom"), [
    "tokens",
    tools,
    "--prompt",
    "Hi",
    "--model",
    "claude-sonnet-4-5",
  ]);
  const litellm = await time(join(process.env.PEERS, "python/bin/python"), [
    join(root, "tests/fit/peers.py"),
    request,
  ]);
  const aiTokenizer = await time(
    "node",
    [join(root, "tests/fit/ai-tokenizer.mjs")],
    `[["claude-sonnet-4-5", ${chat}]]`,
  );
  const beside = (time) => `${ms(time)}: ×${(time / ours).toFixed(1)}`;
  report(
    "117 tools as a whole process: toolroom, litellm, ai-tokenizer",
    `${ms(ours)}; ${beside(litellm)}; ${beside(aiTokenizer)}`,
  );
  expect.soft(litellm / ours).toBeGreaterThan(20);
  expect.soft(aiTokenizer / ours).toBeGreaterThan(3);
});
