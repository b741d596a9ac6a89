// Marks the page while figures are stale, so that the styles can dim them.

import type { AnalysisKind } from "./bindings";
import { engine } from "./store";

/** Most figures arrive within a frame or two, and dimming those would only flicker. */
const DELAY = 200;

export function markStaleFigures() {
  const marks = document.body.dataset;
  const [timers, overdue] = [new Map<AnalysisKind, number>(), new Set<AnalysisKind>()];
  const mark = () => {
    const figures = [...overdue].join(" ");
    if (figures === "") delete marks.stale;
    else if (marks.stale !== figures) marks.stale = figures;
  };
  const markLater = (figure: AnalysisKind) =>
    window.setTimeout(() => {
      overdue.add(figure);
      mark();
    }, DELAY);
  engine.subscribe(({ view }) => {
    const stale = view?.stale ?? [];
    for (const [figure, timer] of timers) {
      if (stale.includes(figure)) continue;
      clearTimeout(timer);
      timers.delete(figure);
      overdue.delete(figure);
    }
    for (const figure of stale) if (!timers.has(figure)) timers.set(figure, markLater(figure));
    mark();
  });
}
