// What the user is typing, until the engine has it.

import { useRef, useState } from "react";
import { type Order, send } from "../ipc/queue";

interface Draft {
  text: string;
  settled: boolean;
  /** How the engine writes that text, which for JSON may be another way. */
  echo?: string;
}

/** A field whose every key is sent. It shows what was typed until something else changes `value`. */
export function useDraft(value: string, intent: (text: string) => Order): [string, (text: string) => void] {
  const [draft, setDraft] = useState<Draft>();
  const field = useRef(null);
  if (draft?.settled && draft.echo !== value) {
    setDraft(draft.echo === undefined ? { ...draft, echo: value } : undefined);
  }
  const type = (text: string) => {
    const typed = { text, settled: false };
    setDraft(typed);
    void send(intent(text), field).then(({ refusal }) => {
      const settled = refusal ? undefined : { text, settled: true };
      setDraft((latest) => (latest === typed ? settled : latest));
    });
  };
  return [draft?.text ?? value, type];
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
