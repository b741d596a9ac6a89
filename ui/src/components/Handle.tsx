// Reorders a list by dragging, or with the arrow keys. Its rows are siblings, each with its index as `data-place`.
// Nothing is set up before a drag begins: a library's work on every row took an eighth of the page's start.

import type { KeyboardEvent, PointerEvent as Press } from "react";

const ARROWS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };
/** A drag this close to the top or the bottom scrolls the list. */
const EDGE = 28;

interface Props {
  name: string;
  /** Names it for `focusSpot`. */
  spot: string;
  place: number;
  /** From the arrow keys, it may get a place past either end. */
  moveTo: (place: number) => void;
}

export function Handle({ name, spot, place, moveTo }: Props) {
  const label = `Move ${name}: drag, or press up or down`;
  const onKeyDown = (event: KeyboardEvent) => {
    const by = ARROWS[event.key];
    if (!by) return;
    event.preventDefault();
    moveTo(place + by);
  };
  return (
    <button
      type="button"
      className="icon handle"
      aria-label={label}
      title={label}
      data-spot={spot}
      onKeyDown={onKeyDown}
      onPointerDown={(press) => press.button === 0 && drag(press, place, moveTo)}
    />
  );
}

function drag({ currentTarget, clientY }: Press, from: number, moveTo: Props["moveTo"]) {
  const row = currentTarget.closest<HTMLElement>("[data-place]");
  const [list, scroller] = [row?.parentElement, row?.closest(".scroll")];
  if (!row || !list || !scroller) return;
  const [start, dragging] = [clientY + scroller.scrollTop, new AbortController()];
  let [y, target] = [clientY, row];

  const follow = () => {
    if (dragging.signal.aborted) return;
    const { top, bottom } = scroller.getBoundingClientRect();
    if (y !== clientY)
      scroller.scrollTop += (Math.max(y - bottom + EDGE, 0) + Math.min(y - top - EDGE, 0)) / 3;
    row.style.translate = "";
    const rows = [...list.querySelectorAll<HTMLElement>(":scope > [data-place]")];
    delete target.dataset.drop;
    target = rows.findLast((other) => other.getBoundingClientRect().top <= y) ?? rows[0] ?? row;
    if (target !== row) target.dataset.drop = Number(target.dataset.place) < from ? "before" : "after";
    row.style.translate = `0 ${y + scroller.scrollTop - start}px`;
    requestAnimationFrame(follow);
  };
  const end = (dropped: boolean) => {
    dragging.abort();
    row.style.translate = "";
    delete row.dataset.dragging;
    delete target.dataset.drop;
    if (dropped && Number(target.dataset.place) !== from) moveTo(Number(target.dataset.place));
  };
  const move = (event: PointerEvent) => {
    y = event.clientY;
    row.dataset.dragging = "";
  };

  const { signal } = dragging;
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", () => end(true), { signal });
  addEventListener("pointercancel", () => end(false), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && end(false), { signal });
  follow();
}
