// The dialogs that show an import or a change before it is made.

export { Differences, Lines, ToolDiffs } from "./Comparisons";
export { usePreviews } from "./Previews";
