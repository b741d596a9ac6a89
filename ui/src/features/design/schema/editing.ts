// What the rows of the visual editor share.

import { createContext, useContext, useRef } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import { focusSpot, sendThenFocus } from "../../../components/focus";
import type { Finding, Intent, Row, SchemaEdit } from "../../../ipc/bindings";
import { editTool } from "../../../ipc/intents";
import { painted } from "../../../ipc/paint";
import { type LazyIntent, send } from "../../../ipc/queue";

/** Every row is drawn again when this changes, so it holds nothing that changes with each key. */
interface Editing {
  tool: number;
  findings: Finding[];
}

export const EditingContext = createContext<Editing>({ tool: 0, findings: [] });

const schemaIntent = (tool: number, edit: SchemaEdit): Intent => editTool(tool, { type: "schema", edit });

/** The pointer of the row that the user is being taken to, which is drawn even in the middle of a long list. */
export const useRevealed = create(() => "");

/** It lasts for one frame, after which the row is in sight. Later edits then do not scroll back to it. */
export function reveal(pointer: string | null) {
  flushSync(() => useRevealed.setState(pointer ?? "", true));
  void painted().then(() => useRevealed.setState((now) => (now === pointer ? "" : now), true));
}

/** Sends an edit that makes a row, and moves the focus to that row's name. */
export const addToSchema = (tool: number, edit: SchemaEdit) =>
  sendThenFocus(schemaIntent(tool, edit), ({ output }) => {
    if (output?.type !== "edited") return;
    reveal(output.pointer);
    focusSpot(`name ${output.pointer}`, true);
  });

/** An edit of one row, without the row's pointer. */
type RowEdit = SchemaEdit extends infer Edit
  ? Edit extends { at: string }
    ? Omit<Edit, "at">
    : never
  : never;

export function useRowEdits({ pointer }: Row) {
  const { tool } = useContext(EditingContext);
  // A rename that is still in the queue moves the row, so its pointer is read as late as possible.
  const at = useRef(pointer);
  at.current = pointer;
  const intent =
    (edit: RowEdit): LazyIntent =>
    () =>
      schemaIntent(tool, { ...edit, at: at.current });
  return { intent, change: (edit: RowEdit) => send(intent(edit)) };
}

export const isDefinition = ({ keyword }: Row) => keyword === "$defs" || keyword === "definitions";

/** Whether the row is known by its position, not by a name. */
export const isListed = ({ keyword }: Row) =>
  ["anyOf", "oneOf", "allOf", "prefixItems", "items"].includes(keyword);

export const isWithin = (pointer: string, row: Row) =>
  pointer === row.pointer || pointer.startsWith(`${row.pointer}/`);

/** The findings in `row` that none of the rows below it shows. */
export function ownFindings(findings: Finding[], row: Row, below: Row[]): Finding[] {
  // There may be a thousand findings and a thousand rows, so each finding looks up its own ancestors.
  const pointers = new Set(below.map(({ pointer }) => pointer));
  const isShownBelow = (pointer: string): boolean =>
    pointer !== row.pointer &&
    (pointers.has(pointer) || isShownBelow(pointer.slice(0, pointer.lastIndexOf("/"))));
  return findings.filter(({ pointer }) => isWithin(pointer, row) && !isShownBelow(pointer));
}
