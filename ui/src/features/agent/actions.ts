import type { View } from "../../ipc/bindings";

/** The request that the agent is waiting on in the conversation on show. */
export const shownRequest = ({ agent, selection }: View) =>
  agent?.waiting.find(
    ({ conversation }) => selection.view === "step" && conversation === selection.conversation,
  );
