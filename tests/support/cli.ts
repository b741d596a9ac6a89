import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { binary, scratch } from "./files";

/** Runs `toolroom` with settings of its own. The promise has the process as `child`. */
export function toolroom(args, { input = "", env = {}, cwd = undefined, onOutput = (_text) => {} } = {}) {
  const options = { cwd, env: { ...process.env, TOOLROOM_HOME: scratch(), ...env }, maxBuffer: 1 << 28 };
  const running = promisify(execFile)(binary("toolroom"), args, options);
  running.child.stdout.on("data", onOutput);
  running.child.stdin.on("error", () => {}).end(input);
  const outcome = ({ code = 0, signal, stdout: out, stderr: err }) => ({
    code: code ?? signal,
    out,
    err,
    json: () => JSON.parse(out),
  });
  return Object.assign(running.then(outcome, outcome), { child: running.child });
}
