// Wherever the tools came from: reading it, and writing back to it.

export { readRepository, writeToCode } from "./actions";
export { useSourceDialogs } from "./dialogs";
export { ChangedSource, SourceRows } from "./Sources";
