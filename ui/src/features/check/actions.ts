import { improving, offering } from "../../ipc/intents";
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
