import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, type Ref, useEffect, useState } from "react";

/** What each `<tr>` must be given, so that its height is known. */
export interface Measured {
  ref: Ref<HTMLTableRowElement>;
  "data-index": number;
}

interface Props<T> {
  rows: T[];
  /** In pixels, for the rows that have not been drawn yet. */
  usualHeight: number;
  /** This is called when the last row comes into sight. */
  onEnd?: () => void;
  /** A row to scroll to. */
  wanted?: T;
  children: (row: T, measured: Measured) => ReactNode;
}

/** A table's body that draws only the rows near the visible part of the `.scroll` around it. */
export function RowsInSight<T extends { id: number | string }>({
  rows,
  usualHeight,
  onEnd,
  wanted,
  children,
}: Props<T>) {
  const [body, setBody] = useState<HTMLElement | null>(null);
  const scroller = body?.closest(".scroll") ?? null;
  const top = (element: Element | null) => element?.getBoundingClientRect().top ?? 0;
  const scrollMargin = Math.round(top(body) - top(scroller) + (scroller?.scrollTop ?? 0));
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller,
    initialOffset: () => scroller?.scrollTop ?? 0,
    estimateSize: () => usualHeight,
    overscan: 5,
    scrollMargin,
  });
  const items = list.getVirtualItems();
  const [first, last] = [items[0], items.at(-1)];
  const isAtEnd = last?.index === rows.length - 1;
  useEffect(() => void (isAtEnd && onEnd?.()), [isAtEnd, onEnd]);
  const position = scroller && wanted ? rows.indexOf(wanted) : -1;
  useEffect(
    () => void (position >= 0 && list.scrollToIndex(position, { align: "center" })),
    [list, position],
  );
  const gap = (height: number) => height > 0 && <tr style={{ height }} />;
  return (
    <tbody ref={setBody}>
      {gap(first ? first.start - scrollMargin : 0)}
      {items.map(({ index }) => {
        const row = rows[index];
        return row && children(row, { ref: list.measureElement, "data-index": index });
      })}
      {gap(list.getTotalSize() - (last ? last.end - scrollMargin : 0))}
    </tbody>
  );
}
