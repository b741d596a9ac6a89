// Moves the focus among the rows of the visual editor as in a spreadsheet.
//
// Tab goes from the name to the type, the description and the next row. Shift+Tab is left to the browser, so it
// still reaches every control in between.

import type { KeyboardEvent } from "react";
import * as css from "./schema.module.css";

const CELLS = [`.${css.name} input`, `.${css.type} button`, `.${css.about} textarea`];

/** `addRow` is called for Enter in the last row's description. */
export function moveBetweenCells(event: KeyboardEvent<HTMLElement>, addRow: () => unknown) {
  const { target, key, currentTarget: editor } = event;
  const hasModifier = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
  if (!(target instanceof HTMLElement) || hasModifier || event.nativeEvent.isComposing) return;
  const column = CELLS.find((cell) => target.matches(cell));
  if (!column) return;
  const beside = (selector: string, by: number) => {
    const cells = [...editor.querySelectorAll<HTMLElement>(selector)];
    return cells[cells.indexOf(target) + by];
  };
  const isDescription = target instanceof HTMLTextAreaElement;
  const rows = target instanceof HTMLInputElement ? { ArrowDown: 1, ArrowUp: -1 }[key] : undefined;
  const goesOn = key === "Tab" || (key === "Enter" && isDescription);
  const next = rows ? beside(column, rows) : goesOn ? beside(CELLS.join(), 1) : undefined;
  if (next) {
    next.focus();
    if (next instanceof HTMLInputElement) next.select();
  } else if (goesOn && key === "Enter") addRow();
  else return;
  event.preventDefault();
}
