// How writing to code grows with the number of files that are searched.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { editProject, scratch } from "../support/files";
import { pythonTools } from "../support/source";
import { inTurns, median, ratio } from "./measure";

/** Every file defines a tool, so that all of them are parsed. */
async function applying(count) {
  const [source, project] = [scratch(), scratch()];
  for (let n = 0; n < count; n++) {
    mkdirSync(join(source, `part_${n % 100}`), { recursive: true });
    writeFileSync(
      join(source, `part_${n % 100}/tools_${n}.py`),
      pythonTools().replace("get_tide", `tool_${n}`),
    );
  }
  await toolroom(["import", join(source, "part_0/tools_0.py"), "--run", "-o", project]);
  editProject(project, ({ tools }) => Object.assign(tools[0], { description: "New." }));
  return async () => {
    const start = performance.now();
    expect((await toolroom(["apply", project, "--source", source, "--dry-run"])).code).toBe(0);
    return performance.now() - start;
  };
}

test("apply", { timeout: 600_000 }, async () => {
  const times = await inTurns(5, [await applying(1000), await applying(10_000)]);
  ratio("apply among 1,000 files, 10,000", times.map(median), 12);
});

/** Data that lacks the tool’s name can only be scanned, so it is the measure for data that has it. */
test("apply beside a large data file", { timeout: 600_000 }, async () => {
  const beside = async (name) => {
    const [source, project] = [scratch(), scratch()];
    writeFileSync(join(source, "tools.py"), pythonTools().replace("get_tide", "search"));
    const rows = Array.from({ length: 1_000_000 }, (_, id) => ({ id, name, description: "A row." }));
    writeFileSync(join(source, "data.json"), JSON.stringify(rows));
    await toolroom(["import", join(source, "tools.py"), "--run", "-o", project]);
    editProject(project, ({ tools }) => Object.assign(tools[0], { description: "New." }));
    return async () => {
      const start = performance.now();
      expect((await toolroom(["apply", project, "--dry-run"])).code).toBe(0);
      return performance.now() - start;
    };
  };
  const times = await inTurns(5, [await beside("others"), await beside("search")]);
  ratio("apply beside 50 MB of data without the tool's name, with it in every row", times.map(median), 1.5);
});
