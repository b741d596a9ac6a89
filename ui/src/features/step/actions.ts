import { focusSpot, sendThenFocus } from "../../components/focus";
import type { View } from "../../ipc/bindings";
import { step } from "../../ipc/intents";
import type { LazyIntent } from "../../ipc/queue";
import { currentView } from "../../ipc/store";

/** Whether the next press sends a request, rather than taking what the user wrote. */
export function asksModel({ step, repliesFrom }: View): boolean {
  return repliesFrom !== null && step?.composer.type === "reply" && !step.composer.byHand;
}

/** Puts the caret where the current step is written. At step 3 that is the result of `call`, or else the first missing one. */
export function focusComposer(call?: number) {
  const composer = currentView().step?.composer;
  if (!composer) return;
  const isWritingResults = composer.type === "results" && !composer.confirmed;
  if (!focusSpot(isWritingResults ? `result ${call ?? composer.lacking ?? 0}` : "composer"))
    focusSpot("primary");
}

export const sendAndFocus = (intent: LazyIntent, call?: number) =>
  sendThenFocus(intent, () => focusComposer(call));

export const stop = () => sendAndFocus(step({ type: "stop" }));

export const newConversation = () => sendAndFocus(step({ type: "newConversation" }));
