import { focusSpot } from "../components/focus";
import { editProject } from "../ipc/intents";
import { send } from "../ipc/queue";
import { currentView } from "../ipc/store";

export function withShownTool(act: (tool: number) => unknown) {
  const { tool } = currentView();
  return tool && act(tool.id);
}

export async function addTool() {
  await send(editProject({ type: "addTool" }));
  focusSpot("tool name", true);
}

export async function duplicateTool(tool: number) {
  await send(editProject({ type: "duplicateTool", tool }));
  focusSpot("tool name", true);
}

export const deleteTool = (tool: number) => send(editProject({ type: "deleteTool", tool }));

/** Opens a tool at the row nearest to `pointer`. */
export async function goToField(tool: number, pointer: string) {
  await send({ type: "showTool", tool });
  const tokens = pointer.split("/");
  while (tokens.length > 0 && !focusSpot(`type ${tokens.join("/")}`)) tokens.pop();
  if (tokens.length === 0 && !focusSpot("json")) focusSpot("tool name");
}
