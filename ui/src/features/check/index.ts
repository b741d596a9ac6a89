// The Check view: checks, their runs, drafting and improving.

export { findCheck, offerConversations, planDraft, planImprovement } from "./actions";
export { AddChecksDialog } from "./Checks";
export { CheckView } from "./CheckView";
export { useJobDialog } from "./JobDialog";
