// An exit code gives the verdict, also when nobody reads the output any more.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooser, harbour, WRITERS } from "../support/chooser";
import { toolroom } from "../support/cli";
import { file, project, readProject, scratch, tide } from "../support/files";
import { provider, steadyProvider } from "../support/provider";
import { reply } from "../support/replies";

const call = { calls: [["c1", "get_tide", { port: "Hull" }]] };

test.each([[["stdout"]], [["stderr"]], [["stdout", "stderr"]]])(
  "every command finishes its work and gives its verdict with %s closed",
  async (closed) => {
    const exitCode = async (...args) => {
      const running = toolroom(args);
      for (const stream of closed) running.child[stream].destroy();
      return (await running).code;
    };
    const faulty = file({ name: "no good", input_schema: { type: "object" } });
    const failing = project({ checks: [{ prompt: "Hi", expect: "no call" }] });
    const calling = await steadyProvider(reply("anthropic", call));
    const junit = join(scratch(), "checks.xml");
    for (const [code, ...args] of [
      [1, "lint", faulty],
      [1, "lint", faulty, "--json"],
      [0, "lint", file(tide)],
      [1, "diff", file(tide), faulty, "--fail-on-breaking"],
      [1, "tokens", file(tide), "--max", "1"],
      [1, "validate", file(tide), "--tool", "get_tide", file({})],
      [1, "check", failing, "--base-url", calling.url, "--junit", junit],
      [0, "export", file(tide), "--to", "mcp"],
      [0, "completions", "bash"],
      [2, "lint", join(scratch(), "missing.json")],
      [2, "no-such-command"],
    ])
      expect(await exitCode(...args), args.join(" ")).toBe(code);
    expect(existsSync(junit)).toBe(true);

    const cycle = await provider(
      reply("anthropic", { text: "Wait.", ...call }),
      reply("anthropic", { text: "Six." }),
    );
    const flags = ["--prompt", "Tide?", "--result", "get_tide=6", "--base-url", cycle.url];
    expect([await exitCode("run", file(tide), ...flags), cycle.requests.length]).toEqual([0, 2]);

    const folder = harbour({ blank: true });
    expect(
      await exitCode("improve", folder, "--base-url", (await chooser(WRITERS.learns)).url, "--apply"),
    ).toBe(0);
    expect(readProject(folder).tools[0].description).toBe("Use it for tides.");
  },
);
