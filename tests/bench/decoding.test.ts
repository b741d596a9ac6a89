import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { DIALECTS, file } from "../support/files";
import { longStream, sse } from "../support/provider";
import { forms } from "../support/replies";
import { inTurns, median, RUNS, ratio } from "./measure";

/** The median time for each of the streams, which take turns. */
async function decoding(dialect, streams) {
  const once = (path) => async () => {
    const start = performance.now();
    expect((await toolroom(["decode", path, "--dialect", dialect])).code).toBe(0);
    return performance.now() - start;
  };
  const paths = streams.map((events) => file(sse(events)));
  return (await inTurns(RUNS, paths.map(once))).map(median);
}

test.for(DIALECTS)("decoding is linear in a stream's length: %s", async (dialect) => {
  const streams = [20_000, 200_000].map((deltas) => longStream(forms[dialect], deltas));
  ratio(`decode ${dialect}: 20,000 and 200,000 events`, await decoding(dialect, streams), 13);
});

test.for(DIALECTS)("decoding is linear in the number of calls: %s", async (dialect) => {
  const call = (_, index) => [`c${index}`, "get_tide", { port: "Hull" }];
  const streams = [2_000, 20_000].map(
    (length) => forms[dialect]({ calls: Array.from({ length }, call) }).events,
  );
  ratio(`decode ${dialect}: 2,000 and 20,000 calls`, await decoding(dialect, streams), 13);
});
