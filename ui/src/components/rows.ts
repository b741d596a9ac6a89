import { useCallback, useLayoutEffect, useRef } from "react";
import type { RowId } from "../ipc/bindings";
import type { LazyIntent } from "../ipc/queue";

/** Makes an intent from the index that a row has when the intent is sent. If the row is gone, nothing is sent. */
export type AtRow = (id: RowId, intent: (index: number) => LazyIntent) => LazyIntent;

/** Intents name a row by its index, which goes out of date if an earlier row is removed while they wait. */
export function useAtRow(rows: readonly { id: RowId }[]): AtRow {
  const latest = useRef(rows);
  useLayoutEffect(() => {
    latest.current = rows;
  });
  return useCallback(
    (id, intent) => () => {
      const index = latest.current.findIndex((row) => row.id === id);
      return index < 0 ? { refusal: null } : intent(index);
    },
    [],
  );
}
