// A real repository around a project, to ask git itself what it would commit.

import { execFileSync, spawnSync } from "node:child_process";

/** Makes `folder` a repository, and commits what is there. The user's own git settings play no part. */
export function repository(folder) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const options = { cwd: folder, env, encoding: "utf8" as const };
  const git = (...args) => execFileSync("git", args, options);
  const lines = (text) => text.split("\n").filter(Boolean);
  const commit = () => {
    git("add", "-A");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "All", "--allow-empty");
  };
  git("init", "-q");
  commit();
  return {
    commit,
    /** The files that are new or changed. */
    status: () => lines(git("status", "--porcelain", "-uall")).map((line) => line.slice(3)),
    /** The files that git sees and that hold `text`, in any case. */
    grep: (text) => lines(spawnSync("git", ["grep", "-ilF", "--untracked", text], options).stdout),
  };
}
