// Input that belongs to the whole window: shortcuts, the native menus, pasting and dropping.

import { type CommandId, commands, run } from "../components/commands";
import { modifier } from "../components/controls";
import { closeDialog, useDialog } from "../components/Dialog";
import { isTyping } from "../components/focus";
import { host } from "../ipc/host";
import { design } from "../ipc/intents";
import { notify } from "../ipc/notices";
import { send } from "../ipc/queue";
import { engine } from "../ipc/store";

/** Other habits, and other keyboards. */
const ALIASES: Record<string, string> = {
  Y: "Shift+Z",
  "+": "=",
  "Shift++": "=",
  "Shift+=": "=",
  "Shift+/": "/",
};

/** What still works while a dialog is open. Anything else would act behind it, or replace it with what it holds. */
const OVER_A_DIALOG: CommandId[] = [
  "undo",
  "redo",
  "primary",
  "palette",
  "zoom-in",
  "zoom-out",
  "zoom-reset",
  "quit",
];

function runUnlessCovered(id: CommandId) {
  if (useDialog.getState().open && !OVER_A_DIALOG.includes(id)) notify("Close this dialog first.");
  else run(id);
}

function onKeyDown(event: KeyboardEvent) {
  if (!(modifier === "⌘" ? event.metaKey : event.ctrlKey) || event.altKey || !engine.getState().catalog)
    return;
  const pressed = `${event.shiftKey ? "Shift+" : ""}${event.key.length === 1 ? event.key.toUpperCase() : event.key}`;
  const command = commands().find(({ keys }) => keys === (ALIASES[pressed] ?? pressed));
  if (!command) return;
  event.preventDefault();
  event.stopPropagation();
  // A form that lies over the views has its own primary action, and theirs must not start behind it.
  const form =
    event.target instanceof Element && event.target.closest<HTMLFormElement>("form[data-own-enter]");
  if (form && event.key === "Enter") return form.requestSubmit();
  // A held key must not race through the steps, or send a request twice.
  if (!event.repeat || command.id === "undo" || command.id === "redo") runUnlessCovered(command.id);
}

let last: { button: Element | null; label: string | undefined } = { button: null, label: undefined };

/**
 * The first click of a double click often removes its button, and another one takes its place: the next row's
 * Remove, Stop in place of Ask, or the next step. The user did not aim at that one, so the second click does not press it.
 */
function onClick(event: MouseEvent) {
  const pressed = event.target instanceof Element ? event.target.closest("button") : null;
  if (pressed && event.detail > 1 && (pressed !== last.button || pressed.textContent !== last.label)) {
    event.preventDefault();
    event.stopPropagation();
  }
  last = { button: pressed, label: pressed?.textContent };
}

function onPaste(event: ClipboardEvent) {
  const text = event.clipboardData?.getData("text/plain");
  if (text && !isTyping() && !useDialog.getState().open) void send(design({ type: "importText", text }));
}

function onDrop({ paths }: { paths: string[] }) {
  closeDialog();
  void send(design({ type: "importFiles", paths }));
}

function onMenu(item: string) {
  const command = commands().find(({ id }) => id === item);
  if (command) runUnlessCovered(command.id);
}

export async function listenForInput() {
  window.addEventListener("keydown", onKeyDown, { capture: true });
  window.addEventListener("click", onClick, { capture: true });
  window.addEventListener("paste", onPaste);
  await Promise.all([host.on("command", onMenu), host.on("tauri://drag-drop", onDrop)]);
}
