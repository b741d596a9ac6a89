// What each command is called, and what it does.

import type { Action, CommandName } from "../components/commands";
import { closeDialog, openDialog, useDialog } from "../components/Dialog";
import { focusSpot } from "../components/focus";
import { inspect, togglePane, unfoldPane, zoomBy } from "../components/layout";
import { connectAgent, shownRequest } from "../features/agent";
import { AddChecksDialog, offerConversations, planDraft, planImprovement } from "../features/check";
import { ConnectionsDialog, ModelDialog } from "../features/connections";
import {
  addTool,
  deleteTool,
  duplicateTool,
  GalleryDialog,
  ImportDialog,
  viewAsClient,
  withShownTool,
} from "../features/design";
import { ServeDialog, ServersDialog } from "../features/mcp";
import { readRepository, writeToCode } from "../features/sources";
import { asksModel, newConversation, SettingsDialog, sendAndFocus } from "../features/step";
import { chooseTargets } from "../features/targets";
import type { Intent, StepView, View } from "../ipc/bindings";
import { host } from "../ipc/host";
import {
  checking,
  copy,
  editProject,
  preview,
  step,
  toAgent,
  toBudget,
  toProject,
  withPath,
} from "../ipc/intents";
import { explain, notify } from "../ipc/notices";
import { type LazyIntent, send } from "../ipc/queue";
import { currentView } from "../ipc/store";
import { quit } from "./closing";
import { Palette } from "./Palette";
import { Shortcuts } from "./Shortcuts";
import { undoOrRedo } from "./undo";

function nextStep(view: View) {
  const request = shownRequest(view);
  if (request) return toAgent({ type: "continue", request: request.id });
  if (view.step?.compared.length) return explain("Choose a branch with “Go on here” first.");
  if (asksModel(view)) return step({ type: "ask", targets: [] });
  return step(view.step?.suggestion ? { type: "useSuggestion", advance: true } : { type: "advance" });
}

function primaryAction() {
  if (useDialog.getState().open) {
    const submit = document.querySelector<HTMLButtonElement>("[role=dialog] [type=submit]:enabled");
    return submit ? submit.click() : notify("There is nothing to submit in this dialog.");
  }
  // A step that cannot be taken says why, and the focus goes to what it lacks.
  return sendAndFocus(() => {
    const view = currentView();
    switch (view.selection.view) {
      case "design":
        return view.tool
          ? step({ type: "stepWithCall", tool: view.tool.id })
          : explain("Open a tool to step through a call to it.");
      case "step":
        return nextStep(view);
      case "budget":
        return toBudget({ type: "countExactly" });
      case "check":
        return checking({ type: "run" });
    }
  });
}

/** The view is read when the intent's turn comes, since an earlier press may be about to open Step. */
const inStep =
  (intent: Intent, obstacle: (view: StepView) => string | false): LazyIntent =>
  () => {
    const { step } = currentView();
    const why = step ? obstacle(step) : "This works in the Step view.";
    return why ? explain(why) : intent;
  };

const open = (wanted: "file" | "folder", title: string) =>
  withPath(wanted, title, (path) => toProject({ type: "open", path }));

export const COMMANDS: Record<CommandName, Action> = {
  design: { label: "Go to Design", keys: "1", run: () => send({ type: "showView", view: "design" }) },
  step: { label: "Go to Step", keys: "2", run: () => send({ type: "showView", view: "step" }) },
  budget: { label: "Go to Budget", keys: "3", run: () => send({ type: "showView", view: "budget" }) },
  check: { label: "Go to Check", keys: "4", run: () => send({ type: "showView", view: "check" }) },
  "run-on": {
    label: "Run on, with saved results",
    keys: "Shift+Enter",
    run: () => sendAndFocus(inStep(step({ type: "runOn" }), () => false)),
  },
  agent: { label: "Connect an agent…", run: connectAgent },
  servers: { label: "MCP servers…", run: () => openDialog(<ServersDialog />) },
  serve: { label: "Serve this project to an agent…", run: () => openDialog(<ServeDialog />) },
  "add-checks": { label: "Add checks…", run: () => openDialog(<AddChecksDialog />) },
  "draft-checks": { label: "Draft checks…", run: () => planDraft() },
  "recorded-checks": { label: "Make checks from conversations", run: offerConversations },
  improve: { label: "Improve descriptions…", run: planImprovement },
  count: { label: "Count exactly", run: () => send(toBudget({ type: "countExactly" })) },
  primary: { label: "Take the next step", keys: "Enter", run: primaryAction },
  back: {
    label: "Step back",
    keys: "[",
    run: () => send(inStep(step({ type: "back" }), ({ at }) => at === 0 && "This is the first step.")),
  },
  forward: {
    label: "Step forward",
    keys: "]",
    run: () =>
      send(
        inStep(
          step({ type: "forward" }),
          ({ canGoForward }) => !canGoForward && "This is the last step of the branch.",
        ),
      ),
  },
  "new-tool": { label: "New tool", keys: "T", run: addTool },
  "new-conversation": { label: "New conversation", keys: "Shift+N", run: newConversation },
  import: { label: "Import tools…", keys: "I", run: () => openDialog(<ImportDialog />) },
  repository: { label: "Import the tools of a repository…", run: readRepository },
  "write-to-code": { label: "Write to code…", run: writeToCode },
  gallery: { label: "Add a provider's tool…", run: () => openDialog(<GalleryDialog />) },
  output: { label: "Structured output", run: () => send(editProject({ type: "addOutput" })) },
  system: {
    label: "Edit the system prompt",
    run: () => send({ type: "showTool", tool: null }).then(() => focusSpot("system")),
  },
  "duplicate-tool": { label: "Duplicate this tool", run: () => withShownTool(duplicateTool) },
  "delete-tool": { label: "Delete this tool", run: () => withShownTool(deleteTool) },
  filter: {
    label: "Filter the tools",
    keys: "F",
    run: () => unfoldPane("sidebar").then(() => focusSpot("filter", true)),
  },
  undo: { label: "Undo", keys: "Z", run: () => undoOrRedo("undo") },
  redo: { label: "Redo", keys: "Shift+Z", run: () => undoOrRedo("redo") },
  settings: { label: "Request settings…", run: () => openDialog(<SettingsDialog />) },
  connections: { label: "Connections…", keys: ",", run: () => openDialog(<ConnectionsDialog />) },
  model: { label: "Model details…", run: () => openDialog(<ModelDialog />) },
  problems: { label: "Show the problems", run: () => inspect("findings") },
  wire: { label: "Show the request on the wire", run: () => inspect("wire") },
  code: { label: "Show code for the tool or the cycle", run: () => inspect("code") },
  targets: { label: "Targets: where the tools will run…", run: chooseTargets },
  client: { label: "See tools as an MCP client's model does", run: viewAsClient },
  grid: { label: "Tools by provider…", run: () => preview({ type: "grid" }) },
  fix: { label: "Fix all that is safe…", run: () => preview({ type: "safeFixes" }) },
  describe: {
    label: "Write the missing descriptions…",
    run: () => preview({ type: "undescribed", tool: null }),
  },
  changes: {
    label: "Changes since the import, or from a file…",
    run: () => preview({ type: "changes", path: null }),
  },
  "copy-body": { label: "Copy the request as JSON", run: () => copy({ type: "body" }) },
  "copy-curl": { label: "Copy the request as curl", run: () => copy({ type: "curl" }) },
  "toggle-sidebar": { label: "Show or hide the project", keys: "B", run: () => togglePane("sidebar") },
  "toggle-inspector": {
    label: "Show or hide Problems and Wire",
    keys: "J",
    run: () => togglePane("inspector"),
  },
  "zoom-in": { label: "Zoom in", keys: "=", run: () => zoomBy(1) },
  "zoom-out": { label: "Zoom out", keys: "-", run: () => zoomBy(-1) },
  "zoom-reset": { label: "Actual size", keys: "0", run: () => zoomBy(0) },
  shortcuts: { label: "Shortcuts…", keys: "/", run: () => openDialog(<Shortcuts />) },
  "show-log": {
    label: "Show the log, for a bug report",
    run: () => host.showLog().then((folder) => notify(`The log is in ${folder}`, "lasting")),
  },
  "new-project": { label: "New project", keys: "N", run: () => send(toProject({ type: "new" })) },
  "open-project": {
    label: "Open a project…",
    keys: "O",
    run: () => open("folder", "Open a project's folder"),
  },
  "open-file": {
    label: "Open a file as a project…",
    run: () => open("file", "Open a file of tools, or a request"),
  },
  "open-recent": { label: "Open a recent project…", run: () => openDialog(<Palette query="Recent " />) },
  "save-as": {
    label: "Save as…",
    keys: "Shift+S",
    run: () =>
      withPath("newFolder", "Name the project's folder", (path) => toProject({ type: "saveAs", path })),
  },
  palette: {
    label: "Search or run…",
    keys: "K",
    run: () => (useDialog.getState().open ? closeDialog() : openDialog(<Palette />)),
  },
  quit: { label: "Quit", keys: "Q", run: quit },
};
