import { focusSpot, sendThenFocus } from "../../components/focus";
import { editProject } from "../../ipc/intents";
import { notify } from "../../ipc/notices";
import { send } from "../../ipc/queue";
import { currentView } from "../../ipc/store";
import { reveal } from "./schema/editing";

export function withShownTool(act: (tool: number) => unknown) {
  const { tool } = currentView();
  return tool ? act(tool.id) : notify("Open a tool in Design first.");
}

const focusName = () => focusSpot("tool name", true);

export const addTool = () => sendThenFocus(editProject({ type: "addTool" }), focusName);

export const duplicateTool = (tool: number) =>
  sendThenFocus(editProject({ type: "duplicateTool", tool }), focusName);

export const deleteTool = (tool: number) => send(editProject({ type: "deleteTool", tool }));

/** Opens a tool at the row nearest to `pointer`. */
export async function goToField(tool: number, pointer: string) {
  await send({ type: "showTool", tool });
  reveal(pointer);
  const tokens = pointer.split("/");
  while (tokens.length > 0 && !focusSpot(`type ${tokens.join("/")}`)) tokens.pop();
  if (tokens.length === 0 && !focusSpot("json")) focusSpot("tool name");
}

/** Draws the row at `pointer` in the tool on show, and gives it or the nearest row that holds it. */
export function findRow(pointer: string) {
  reveal(pointer);
  for (const tokens = pointer.split("/"); tokens.length > 0; tokens.pop()) {
    const row = document.querySelector(`[data-row="${CSS.escape(tokens.join("/"))}"]`);
    if (row) return row;
  }
  return null;
}
