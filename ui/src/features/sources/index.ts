// The code that tools came from: reading it, and writing back to it.

export { writeToCode } from "./actions";
export { useSourceDialogs } from "./SourceDialogs";
export { ChangedSource, SourceRows } from "./Sources";
