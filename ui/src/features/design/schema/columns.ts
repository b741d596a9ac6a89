// Sizes the visual editor's columns to the names in it.

import { type CSSProperties, useCallback, useMemo } from "react";
import { MONO_WIDTH } from "../../../components/toolNames";
import type { Row } from "../../../ipc/bindings";

// These are in pixels.
const NARROWEST_NAMES = 130;
/** The drag handle, and a field's own padding. */
const AROUND_A_NAME = 30;
/** The other columns, with the least room in which a description is still easy to read. */
const BESIDE_THE_NAMES = 540;

/** The widest name below `row`, with its indent and its button for folding. */
const widestName = (row: Row, depth = 0): number =>
  row.children.reduce((widest, child) => {
    const own = Math.min(depth, 6) * 14 + (child.name?.length ?? 0) * MONO_WIDTH;
    return Math.max(widest, own + (child.children.length > 0 ? 18 : 0), widestName(child, depth + 1));
  }, 0);

/** Gives the editor's props. Where the names leave too little room, each description moves to a line of its own. */
export function useColumns(outline: Row) {
  const names = useMemo(
    () => Math.max(Math.ceil(widestName(outline)) + AROUND_A_NAME, NARROWEST_NAMES),
    [outline],
  );
  const ref = useCallback(
    (editor: HTMLElement | null) => {
      if (!editor) return;
      const observer = new ResizeObserver(() =>
        editor.toggleAttribute("data-stacked", editor.clientWidth < names + BESIDE_THE_NAMES),
      );
      // The editor's own height changes with the attribute, which would call the observer again.
      if (editor.lastElementChild) observer.observe(editor.lastElementChild);
      return () => observer.disconnect();
    },
    [names],
  );
  return { ref, style: { "--names": `${names}px` } as CSSProperties };
}
