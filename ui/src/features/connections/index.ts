// Connections to models, and the pickers that choose one.

export { AskSeveralDialog } from "./AskSeveralDialog";
export { ConnectionsDialog } from "./ConnectionsDialog";
export { ModelDialog } from "./ModelDialog";
export { ModelPicker } from "./ModelPicker";
export { ReplierPicker } from "./ReplierPicker";
export { Targets } from "./Targets";
