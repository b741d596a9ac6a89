// What the user is typing, until the engine has it.

import { useLayoutEffect, useRef } from "react";
import { type Order, send } from "../ipc/queue";

/**
 * For a field that holds its own text, so that a key renders nothing. Gives the function that sends each key.
 * What was typed stays, even where the engine writes it another way; `show` replaces it when it is refused,
 * or when something else changes `value`.
 */
export function useDraft(value: string, intent: (text: string) => Order, show: (text: string) => void) {
  const field = useRef({ value, show, unanswered: 0 }).current;
  field.show = show;
  useLayoutEffect(() => {
    field.value = value;
    if (field.unanswered === 0) field.show(value);
  }, [field, value]);
  return async (text: string) => {
    field.unanswered++;
    const { refusal } = await send(intent(text), field);
    field.unanswered--;
    if (refusal && field.unanswered === 0) field.show(field.value);
  };
}

let uncommitted: (() => void) | undefined;

/** Registers the focused field that is sent only when it is left. */
export function holdDraft(commit: (() => void) | undefined) {
  uncommitted = commit;
}

/** Queues that field's text ahead of an undo, a send or a close. */
export function flushDraft() {
  uncommitted?.();
}
