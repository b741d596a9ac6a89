// The Problems pane.

export { DescribeDialog } from "./DescribeDialog";
export { FindingsPane, requestNotes } from "./FindingsPane";
