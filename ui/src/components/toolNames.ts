// What the names of the project's tools have in common, which decides how they are drawn in a list.

import { useMemo } from "react";
import { useView } from "../ipc/store";
import { FOLDED } from "./Name";

/** The width of a character of `.mono`, in pixels. */
export const MONO_WIDTH = 7.2;

/** The length of the whole words that both names start with, if that is worth folding. Each keeps a word of its own. */
function sharedStart(one: string, other: string): number {
  // Most names part early, and WebKit is slow to match the pattern below.
  if (!other.startsWith(one.slice(0, FOLDED + 1))) return 0;
  let shared = 0;
  for (const { index } of one.matchAll(/(?<=[_.:/-])[^_.:/-]|(?<=[a-z])[A-Z]/g)) {
    if (index >= other.length || !other.startsWith(one.slice(0, index))) break;
    shared = index;
  }
  return shared > FOLDED ? shared : 0;
}

function measure(names: string[]) {
  const sorted = names.toSorted();
  const withNeighbour = (name: string, at: number) =>
    [name, Math.max(...[at - 1, at + 1].map((beside) => sharedStart(name, sorted[beside] ?? "")))] as const;
  const sharedByAll = sorted.length > 1 ? sharedStart(sorted[0] ?? "", sorted.at(-1) ?? "") : 0;
  const longest = names.reduce((most, { length }) => Math.max(most, length), 0);
  return {
    /** By the name, how many characters at its start it shares with another. */
    shared: new Map(sorted.map(withNeighbour)),
    /** How many characters a list needs in order to fold nothing but the start that all share. */
    longest: longest - Math.max(sharedByAll - FOLDED, 0),
  };
}

export function useToolNames() {
  // As one text, the names are the same from one view to the next.
  const names = useView(({ sidebar }) => sidebar.tools.map(({ name }) => name).join("\n"));
  return useMemo(() => measure(names.split("\n")), [names]);
}
