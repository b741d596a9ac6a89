// Where the tools will run, and how each of those places takes them.

export { GridDialog, Strip, Verdict } from "./Standings";
export { chooseTargets, labelOf, targetsInWords } from "./targets";
