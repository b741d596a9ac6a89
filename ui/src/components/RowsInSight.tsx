// Lists that draw only the rows near the visible part of the `.scroll` around them, because a thousand stall the window.

import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useEffect, useReducer, useState } from "react";

interface Row {
  id: number | string;
}

/** What each row's element must be given, so that its height is known. */
export interface Measured {
  ref: (element: Element | null) => void;
  "data-index": number;
}

interface Props<T> {
  rows: T[];
  /** In pixels, for the rows that have not been drawn yet. */
  usualHeight: number;
  /** A row to draw and to scroll to. */
  wanted?: T;
}

/** `kept` has the positions of rows that are drawn wherever they stand. */
function useRowsInSight<T extends Row>({ rows, usualHeight, wanted }: Props<T>, kept: number[] = []) {
  const [holder, ref] = useState<HTMLElement | null>(null);
  const scroller = holder?.closest(".scroll") ?? null;
  const top = (element: Element | null) => element?.getBoundingClientRect().top ?? 0;
  const scrollMargin = Math.round(top(holder) - top(scroller) + (scroller?.scrollTop ?? 0));
  const position = scroller && wanted ? rows.indexOf(wanted) : -1;
  const list = useVirtualizer({
    enabled: scroller !== null,
    count: rows.length,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => rows[index]?.id ?? index, [rows]),
    initialOffset: () => scroller?.scrollTop ?? 0,
    estimateSize: () => usualHeight,
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), ...kept, position])]
        .filter((index) => index >= 0)
        .sort((a, b) => a - b),
    overscan: 5,
    scrollMargin,
  });
  useEffect(() => {
    const { startIndex = 0, endIndex = -1 } = list.range ?? {};
    const isInSight = startIndex < position && position < endIndex;
    if (position >= 0 && !isInSight) list.scrollToIndex(position, { align: "center" });
  }, [list, position]);
  // Whatever grows or folds above the list brings other rows into sight.
  const [, redraw] = useReducer(() => ({}), {});
  useEffect(() => {
    const observer = new ResizeObserver(redraw);
    for (const content of scroller?.children ?? []) observer.observe(content);
    return () => observer.disconnect();
  }, [scroller]);

  const items = list.getVirtualItems();
  const draw = (drawRow: (row: T, measured: Measured) => ReactNode, Gap: "tr" | "div") => {
    const gap = (before: number, start: number) => {
      const height = start - (items[before - 1]?.end ?? scrollMargin);
      return height > 0 && <Gap key={`gap ${before}`} style={{ height }} />;
    };
    const drawn = items.flatMap(({ index, start }, place) => {
      const row = rows[index];
      return [gap(place, start), row && drawRow(row, { ref: list.measureElement, "data-index": index })];
    });
    return [...drawn, gap(items.length, scrollMargin + (list.getTotalSize() || rows.length * usualHeight))];
  };
  return { ref, draw, isAtEnd: items.at(-1)?.index === rows.length - 1 };
}

interface TableProps<T> extends Props<T> {
  /** This is called when the last row comes into sight. */
  onEnd?: () => void;
  children: (row: T, measured: Measured) => ReactNode;
}

/** A table's body. */
export function RowsInSight<T extends Row>({ onEnd, children, ...props }: TableProps<T>) {
  const { ref, draw, isAtEnd } = useRowsInSight(props);
  useEffect(() => void (isAtEnd && onEnd?.()), [isAtEnd, onEnd]);
  return <tbody ref={ref}>{draw(children, "tr")}</tbody>;
}

/** A list of up to this many editors is drawn whole. */
const WHOLE = 60;

interface EditorsProps<T> extends Props<T> {
  children: (row: T, index: number) => ReactNode;
}

/**
 * A list of editors. One that the user has been in stays drawn, so that it keeps its focus and its state. Its
 * neighbours stay too, so that the keyboard can always move on to them.
 */
export function EditorsInSight<T extends Row>({ children, ...props }: EditorsProps<T>) {
  const { rows } = props;
  const [used, setUsed] = useState<ReadonlySet<Row["id"]>>(new Set());
  const isUsed = (row: T | undefined) => row !== undefined && used.has(row.id);
  const kept = rows.flatMap((row, index) =>
    [rows[index - 1], row, rows[index + 1]].some(isUsed) ? index : [],
  );
  const { ref, draw } = useRowsInSight(props, kept);
  const editor = (row: T, index: number, measured?: Measured) => {
    const keep = () => measured && !isUsed(row) && setUsed(new Set(used).add(row.id));
    return (
      <div key={row.id} {...measured} onFocusCapture={keep} onPointerDownCapture={keep}>
        {children(row, index)}
      </div>
    );
  };
  if (rows.length <= WHOLE) return <div>{rows.map((row, index) => editor(row, index))}</div>;
  return <div ref={ref}>{draw((row, measured) => editor(row, measured["data-index"], measured), "div")}</div>;
}
