// Applies the engine's changes to the page's copy of the view. What did not change keeps its identity.

import { applyPatches, enablePatches, type Patch, setAutoFreeze } from "immer";
import type { PatchOperation, View } from "./bindings";

enablePatches();
setAutoFreeze(false);

/** Throws if the patch was not made for this view. */
export function patched(view: View | undefined, patch: PatchOperation[]): View {
  const [first] = patch;
  // The first view arrives whole.
  if (first?.op === "replace" && first.path === "") return first.value as View;
  if (!view) throw new Error("There is no view to patch");
  const forImmer = (change: PatchOperation): Patch => {
    const path = keys(change.path);
    if (change.op !== "splice") return { ...change, path };
    const known = path.reduce<unknown>((parent, key) => (parent as Record<string, unknown>)[key], view);
    if (typeof known !== "string") throw new Error(`The view has no text at ${change.path}`);
    const value = known.slice(0, change.head) + change.text + known.slice(known.length - change.tail);
    return { op: "replace", path, value };
  };
  return applyPatches(view, patch.map(forImmer));
}

function keys(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}
