// Undo and redo, which show what they have changed.

import { useDialog } from "../components/Dialog";
import { findSpot, isTyping } from "../components/focus";
import { findCheck } from "../features/check";
import { findRow } from "../features/design";
import type { Place } from "../ipc/bindings";
import { explain, notify } from "../ipc/notices";
import { send } from "../ipc/queue";
import { currentView } from "../ipc/store";

/** While a dialog is open, undo and redo belong to its focused field. */
export async function undoOrRedo(type: "undo" | "redo") {
  if (useDialog.getState().open) return void (isTyping() && document.execCommand(type));
  const { output } = await send(() =>
    currentView().project[type === "undo" ? "canUndo" : "canRedo"]
      ? { type }
      : explain(`There is nothing to ${type}.`),
  );
  if (output?.type !== "undone" && output?.type !== "redone") return;
  const element = output.place && (await find(output.place));
  element?.scrollIntoView({ block: "nearest" });
  // Someone who takes back their typing is looking at it already.
  if (element?.contains(document.activeElement)) return;
  const ring = `0 0 0 3px ${getComputedStyle(document.body).getPropertyValue("--accent")}`;
  element?.animate({ boxShadow: [ring, ring, "0 0 0 3px transparent"] }, 1400);
  notify(`${type === "undo" ? "Undid" : "Redid"} the change to ${output.subject}.`);
}

function find(place: Place) {
  switch (place.type) {
    case "system":
      return findSpot("system");
    case "toolName":
      return findSpot("tool name");
    case "toolDescription":
      return findSpot("tool description");
    case "parameter":
      return findRow(place.pointer) ?? findSpot("json");
    case "check":
      return findCheck(place.index);
    case "composer":
      return (
        document.activeElement?.closest('[data-spot^="result "], [data-draft-call]') ?? findSpot("composer")
      );
  }
}
