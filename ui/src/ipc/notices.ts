// Short messages at the foot of the window.

import { create } from "zustand";

export interface Notice {
  id: number;
  text: string;
  /** A lasting notice stays until it is dismissed. An undoable one offers Undo. */
  kind: "passing" | "undoable" | "error" | "lasting";
  /** The change that its Undo takes back. */
  change: number | null;
}

const SECONDS = { passing: 3, undoable: 8, error: 12 };

export const useNotices = create<{ all: Notice[] }>(() => ({ all: [] }));
let count = 0;

export function notify(text: string, kind: Notice["kind"] = "passing", change: Notice["change"] = null) {
  const id = ++count;
  useNotices.setState(({ all }) => ({
    all: [
      ...all.filter((shown) => shown.kind === "lasting" && shown.text !== text),
      { id, text, kind, change },
    ],
  }));
  // Several lines take longer to read than any timer allows.
  if (kind !== "lasting" && !text.includes("\n")) setTimeout(() => dismiss(id), SECONDS[kind] * 1000);
}

export const offerUndo = (text: string, change: Notice["change"]) => notify(text, "undoable", change);

export const dismissAll = () => useNotices.setState({ all: [] });

export function dismiss(id: number) {
  useNotices.setState(({ all }) => ({ all: all.filter((shown) => shown.id !== id) }));
}
