import { execFile } from "node:child_process";
import { binary, scratch } from "./files";

/** Runs `toolroom` with settings of its own. */
export function toolroom(
  args,
  { input = "", env = {}, onOutput = (_text) => {}, onStart = (_child) => {} } = {},
) {
  return new Promise((done) => {
    const options = { env: { ...process.env, TOOLROOM_HOME: scratch(), ...env }, maxBuffer: 1 << 28 };
    const child = execFile(binary("toolroom"), args, options, (error, out, err) =>
      done({ code: error ? (error.code ?? error.signal) : 0, out, err, json: () => JSON.parse(out) }),
    );
    onStart(child);
    child.stdout.on("data", onOutput);
    child.stdin.on("error", () => {}).end(input);
  });
}
