// The Step view, which goes through a conversation one step at a time.

export { asksModel, focusComposer, newConversation, sendAndFocus } from "./actions";
export { SettingsDialog } from "./Settings";
export { StepView } from "./StepView";
