// The Problems pane.

export { FindingsPane, requestNotes } from "./FindingsPane";
