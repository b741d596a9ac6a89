// Connecting an outside agent, and the bars that control it.

export { AgentBar } from "./AgentBar";
export { connectAgent } from "./AgentDialog";
export { AgentSetup } from "./AgentSetup";
export { shownRequest } from "./actions";
export { WaitingBar } from "./WaitingBar";
