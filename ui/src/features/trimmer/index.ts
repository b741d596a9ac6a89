// The dialog that trims a result, for both Step and Budget.

export { openTrimmer } from "./Trimmer";
