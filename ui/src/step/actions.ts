import { focusSpot } from "../components/focus";
import type { Intent, View } from "../ipc/bindings";
import { step } from "../ipc/intents";
import { send } from "../ipc/queue";
import { currentView } from "../ipc/store";

/** Whether the next press sends a request, rather than taking what the user wrote. */
export function asksModel({ step, repliesFrom }: View): boolean {
  return repliesFrom !== null && step?.composer.type === "reply" && !step.composer.byHand;
}

/** Puts the caret where the step in hand is written. */
export function focusComposer() {
  const composer = currentView().step?.composer;
  const waiting = composer?.type === "results" && !composer.confirmed ? (composer.lacking ?? 0) : null;
  if (!focusSpot(waiting === null ? "composer" : `result ${waiting}`)) focusSpot("primary");
}

export async function sendAndFocus(intent: Intent | (() => Intent)) {
  await send(intent);
  focusComposer();
}

/** One press. A step that cannot be taken says why, and the focus goes to what it lacks. */
export const advance = () =>
  sendAndFocus(() => (asksModel(currentView()) ? { type: "ask", targets: [] } : step({ type: "advance" })));

export const newConversation = () => sendAndFocus(step({ type: "newConversation" }));
