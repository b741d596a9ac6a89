// Builds nested intents, and holds the few actions that need the host as well as the engine.

import type {
  AgentIntent,
  BudgetIntent,
  CheckIntent,
  ConnectionIntent,
  DesignIntent,
  DraftEdit,
  Export,
  FindingsIntent,
  ImproveIntent,
  Intent,
  OfferIntent,
  ProjectEdit,
  ProjectIntent,
  RecordingIntent,
  ServeIntent,
  ServerIntent,
  Settings,
  SourceIntent,
  StepIntent,
  Subject,
  ToolEdit,
  WireIntent,
} from "./bindings";
import { host } from "./host";
import { notify } from "./notices";
import { type LazyIntent, send } from "./queue";
import { currentView } from "./store";

export const design = (intent: DesignIntent): Intent => ({ type: "design", intent });

export const editProject = (edit: ProjectEdit): Intent => design({ type: "project", edit });

export const editTool = (tool: number, edit: ToolEdit): Intent => editProject({ type: "tool", tool, edit });

export const step = (intent: StepIntent): Intent => ({ type: "step", intent });

export const checking = (intent: CheckIntent): Intent => ({ type: "check", intent });

export const improving = (intent: ImproveIntent): Intent => ({ type: "improve", intent });

export const offering = (intent: OfferIntent): Intent => ({ type: "offer", intent });

export const server = (intent: ServerIntent): Intent => ({ type: "server", intent });

export const toProject = (intent: ProjectIntent): Intent => ({ type: "project", intent });

export const toBudget = (intent: BudgetIntent): Intent => ({ type: "budget", intent });

export const toFindings = (intent: FindingsIntent): Intent => ({ type: "findings", intent });

export const toWire = (intent: WireIntent): Intent => ({ type: "wire", intent });

export const toConnections = (intent: ConnectionIntent): Intent => ({ type: "connection", intent });

export const toServe = (intent: ServeIntent): Intent => ({ type: "serve", intent });

export const toSource = (intent: SourceIntent): Intent => ({ type: "source", intent });

export const toAgent = (intent: AgentIntent): Intent => ({ type: "agent", intent });

export const toRecordings = (intent: RecordingIntent): Intent => ({ type: "recording", intent });

export const write = (edit: DraftEdit): Intent => step({ type: "write", edit });

/** Asks the engine for a preview, which opens in a dialog. */
export const preview = (of: Subject) => send({ type: "preview", of });

export function changeSettings(change: Partial<Settings>): LazyIntent {
  return () =>
    editProject({ type: "setSettings", settings: { ...currentView().project.settings, ...change } });
}

export async function copy(what: Export) {
  const { output } = await send({ type: "copy", what });
  if (output?.type === "exported") await copyText(output.text, output.notes);
}

export async function copyText(text: string, about: string[] = []) {
  // A notice of several lines stays until it is dismissed.
  const notes = about.map((note) => `\n• ${note}`).join("");
  await host.copy(text).then(
    () => notify(notes ? `Copied, with these notes:${notes}` : "Copied."),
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
