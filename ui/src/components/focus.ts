import type { Update } from "../ipc/bindings";
import { painted } from "../ipc/paint";
import { type LazyIntent, send } from "../ipc/queue";
import * as css from "./type-ahead.module.css";

export const findSpot = (spot: string) =>
  document.querySelector<HTMLElement>(`[data-spot="${CSS.escape(spot)}"]`);

/** Moves the focus to the element with this `data-spot`, and says whether there is one. */
export function focusSpot(spot: string, select = false): boolean {
  const element = findSpot(spot);
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest" });
  if (select && element instanceof HTMLInputElement) element.select();
  return element !== null;
}

export function isTyping(): boolean {
  return document.activeElement?.matches("input:not([type=checkbox]), textarea, [contenteditable]") ?? false;
}

/** The last call of `sendThenFocus` that has not finished. */
let latest: { buffer: HTMLTextAreaElement; before: Element | null; finished: Promise<void> } | undefined;

/**
 * Sends an intent that brings up a field, and calls `focus` once the field is drawn. If that moves the focus
 * nowhere, it goes back to where it was.
 *
 * A fast typist begins before the engine has answered. Those keys would go to the field or button that is about
 * to disappear, so a hidden text area takes them meanwhile and hands them to the new field.
 */
export function sendThenFocus(intent: LazyIntent, focus: (update: Update) => unknown): Promise<void> {
  const earlier = latest;
  const before = earlier?.before ?? document.activeElement;
  const buffer = Object.assign(document.createElement("textarea"), {
    className: css.typeAhead,
    ariaLabel: "Waiting",
  });
  document.body.append(buffer);
  buffer.focus({ preventScroll: true });

  const handOver = async () => {
    // Text that was typed before this press must reach the engine before it does.
    if (earlier?.buffer.value) await earlier.finished;
    const update = await send(intent);
    while (document.querySelector("[data-loading]")) await painted();
    const active = document.activeElement;
    const ownsFocus = active === buffer || active === document.body;
    if (!ownsFocus && buffer.value === "") return;
    buffer.blur();
    focus(update);
    if (document.activeElement === document.body && before instanceof HTMLElement)
      before.focus({ preventScroll: true });
    if (buffer.value !== "" && isTyping()) document.execCommand("insertText", false, buffer.value);
    // The user has pressed or clicked something else since, and goes on there.
    if (!ownsFocus && active instanceof HTMLElement) active.focus({ preventScroll: true });
  };
  const finished = handOver().finally(() => {
    buffer.remove();
    if (latest?.buffer === buffer) latest = undefined;
  });
  latest = { buffer, before, finished };
  return finished;
}
