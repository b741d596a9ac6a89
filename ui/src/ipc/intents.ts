// Builders for the intents that nest.

import { notify } from "../components/notices";
import type {
  CheckIntent,
  DesignIntent,
  DraftEdit,
  Export,
  Intent,
  ProjectEdit,
  ServerIntent,
  Settings,
  StepIntent,
  Subject,
  ToolEdit,
} from "./bindings";
import { host } from "./host";
import { type Order, send } from "./queue";
import { currentView } from "./store";

export const design = (edit: DesignIntent): Intent => ({ type: "design", edit });

export const editProject = (edit: ProjectEdit): Intent => design({ type: "project", edit });

export const editTool = (tool: number, edit: ToolEdit): Intent => editProject({ type: "tool", tool, edit });

export const step = (edit: StepIntent): Intent => ({ type: "step", edit });

export const checking = (intent: CheckIntent): Intent => ({ type: "check", intent });

export const server = (intent: ServerIntent): Intent => ({ type: "server", intent });

export const write = (edit: DraftEdit): Intent => step({ type: "write", edit });

/** Opens the dialog that shows it. */
export const preview = (of: Subject) => send({ type: "preview", of });

export function changeSettings(change: Partial<Settings>): Order {
  return () =>
    editProject({ type: "setSettings", settings: { ...currentView().project.settings, ...change } });
}

export async function copy(what: Export) {
  const { text } = await send({ type: "copy", what });
  if (text === null) return;
  await host.copy(text).then(
    () => notify("Copied."),
    (error: unknown) => notify(String(error), "error"),
  );
}

/** Asks for a path, and sends the intent made from it. */
export async function withPath(
  wanted: Parameters<typeof host.pick>[0],
  title: string,
  intent: (path: string) => Intent,
) {
  const path = await host.pick(wanted, title).catch((error: unknown) => notify(String(error), "error"));
  return path ? send(intent(path)) : undefined;
}
