import { focusSpot } from "../components/focus";
import type { View } from "../ipc/bindings";
import { step } from "../ipc/intents";
import { type Order, send } from "../ipc/queue";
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

export async function sendAndFocus(order: Order) {
  await send(order);
  if (currentView().step) focusComposer();
}

export const newConversation = () => sendAndFocus(step({ type: "newConversation" }));
