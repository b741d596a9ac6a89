// Everything that the palette, the menus and the shortcuts can do. Any part of the page may run a command, and the
// shell, which knows every feature, says what each one does.

import { toProject } from "../ipc/intents";
import { send } from "../ipc/queue";
import { catalog } from "../ipc/store";
import { flushDraft } from "./drafts";

export type CommandName =
  | "design"
  | "step"
  | "budget"
  | "check"
  | "run-on"
  | "agent"
  | "repository"
  | "servers"
  | "serve"
  | "add-checks"
  | "draft-checks"
  | "recorded-checks"
  | "improve"
  | "count"
  | "primary"
  | "back"
  | "forward"
  | "new-tool"
  | "new-conversation"
  | "import"
  | "write-to-code"
  | "gallery"
  | "output"
  | "system"
  | "duplicate-tool"
  | "delete-tool"
  | "filter"
  | "undo"
  | "redo"
  | "settings"
  | "connections"
  | "model"
  | "problems"
  | "wire"
  | "code"
  | "targets"
  | "client"
  | "grid"
  | "fix"
  | "describe"
  | "changes"
  | "copy-body"
  | "copy-curl"
  | "toggle-sidebar"
  | "toggle-inspector"
  | "zoom-in"
  | "zoom-out"
  | "zoom-reset"
  | "shortcuts"
  | "show-log"
  | "new-project"
  | "open-project"
  | "open-file"
  | "open-recent"
  | "save-as"
  | "palette"
  | "quit";

export type CommandId = CommandName | `example:${string}`;

export interface Action {
  label: string;
  /** The keys that are pressed together with Ctrl, or with Command on a Mac. */
  keys?: string;
  run: () => unknown;
}

interface Command extends Action {
  id: CommandId;
}

let defined: Command[] = [];

export function defineCommands(actions: Record<CommandName, Action>) {
  const named = Object.entries(actions).map(([id, action]) => ({ id: id as CommandName, ...action }));
  const examples = catalog().examples.map(
    ({ id, label }): Command => ({
      id: `example:${id}`,
      label: `Example: ${label}`,
      run: () => send(toProject({ type: "openExample", id })),
    }),
  );
  defined = [...named, ...examples];
}

export const commands = () => defined;

export function run(id: CommandId) {
  flushDraft();
  void defined.find((command) => command.id === id)?.run();
}
