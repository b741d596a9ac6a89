import { create } from "zustand";
import { findSpot } from "../../components/focus";
import { improving, offering } from "../../ipc/intents";
import { painted } from "../../ipc/paint";
import { send } from "../../ipc/queue";
import { catalog } from "../../ipc/store";

export const planDraft = (onlyUncovered = false) =>
  send(improving({ type: "plan", job: { type: "draft", perTool: catalog().checksPerTool, onlyUncovered } }));

export const planImprovement = () =>
  send(
    improving({
      type: "plan",
      job: { type: "improve", request: { goal: "accuracy", includeUncovered: false } },
    }),
  );

export const offerConversations = () => send(offering({ type: "fromConversations" }));

/** The position of the check that the list is scrolling to. */
export const useWantedCheck = create<number | null>(() => null);

/** The list scrolls by estimated heights, and takes a few frames to correct them. */
const MOST_FRAMES = 10;

/** Gives the row of the check at `index`, which is first drawn if it is out of sight. */
export async function findCheck(index: number) {
  const row = () => findSpot(`prompt of check ${index + 1}`)?.closest("tr");
  if (row()) return row();
  useWantedCheck.setState(index, true);
  for (let frames = 0; frames < MOST_FRAMES && !row(); frames++) await painted();
  useWantedCheck.setState(null, true);
  return row();
}
