// Short messages at the foot of the window.

import { create } from "zustand";

export interface Notice {
  id: number;
  text: string;
  /** A lasting notice stays until it is dismissed, or until the user has gone on. An undoable one offers Undo. */
  kind: "passing" | "undoable" | "error" | "lasting";
  /** The change that its Undo takes back. */
  change: number | null;
  shownAt: number;
}

const SECONDS = { passing: 3, undoable: 8, error: 12, lasting: 8 };

export const useNotices = create<{ all: Notice[] }>(() => ({ all: [] }));
let count = 0;

export function notify(text: string, kind: Notice["kind"] = "passing", change: Notice["change"] = null) {
  const id = ++count;
  useNotices.setState(({ all }) => ({
    all: [
      ...all.filter((shown) => shown.kind === "lasting" && shown.text !== text),
      { id, text, kind, change, shownAt: performance.now() },
    ],
  }));
  // Several lines take longer to read than any timer allows.
  if (kind !== "lasting" && !text.includes("\n")) setTimeout(() => dismiss(id), SECONDS[kind] * 1000);
}

/** For a lazy intent: sends nothing, and tells the user why the press had no effect. */
export function explain(why: string) {
  notify(why);
  return { refusal: null };
}

/**
 * The user has changed something or gone elsewhere. A refusal or a hint is over then, and so is whatever was said of a change that
 * is `undone`. A line that came by itself gets time to be read, and a list stays, since one works through it.
 */
export function goOn(undone: Notice["change"]) {
  for (const { id, text, kind, change, shownAt } of useNotices.getState().all) {
    if (kind === "error" || kind === "passing" || (change !== null && change === undone)) dismiss(id);
    else if (kind === "lasting" && !text.includes("\n"))
      setTimeout(() => dismiss(id), shownAt + SECONDS.lasting * 1000 - performance.now());
  }
}

export const offerUndo = (text: string, change: Notice["change"]) => notify(text, "undoable", change);

export const dismissAll = () => useNotices.setState({ all: [] });

export function dismiss(id: number) {
  useNotices.setState(({ all }) => ({ all: all.filter((shown) => shown.id !== id) }));
}
