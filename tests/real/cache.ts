import { homedir } from "node:os";
import { join } from "node:path";

/** What is downloaded for these tests is kept between runs. */
export const cache = (name) =>
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "toolroom-tests", name);
