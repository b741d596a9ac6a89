// The project's request settings: the common two in a line, and the rest in a dialog.

import { CommitField } from "../../components/CommitField";
import { run } from "../../components/commands";
import { Button, Checkbox, Labelled, Select } from "../../components/controls";
import { Dialog } from "../../components/Dialog";
import { Notes } from "../../components/Findings";
import { type Entry, Menu } from "../../components/Menu";
import type { ToolChoice } from "../../ipc/bindings";
import { useDialect } from "../../ipc/dialects";
import { changeSettings, editProject } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { catalog, currentView, useView } from "../../ipc/store";
import { clients } from "../design";
import { RareSettings } from "./RareSettings";
import * as css from "./step.module.css";

const LIFETIMES = [
  [null, "Five minutes"],
  ["prefix", "An hour for the tools and the system prompt"],
  ["all", "An hour for everything"],
] as const;

const CHOICES = [
  ["auto", "The model decides"],
  ["any", "It must call some tool"],
  ["none", "It must not call"],
] as const;

export function RequestLine() {
  const { toolChoice = "auto", oneCall = false } = useView((view) => view.project.settings);
  const chosen = typeof toolChoice === "string" ? toolChoice : toolChoice.tool;
  const choose = (toolChoice: ToolChoice) => () => send(changeSettings({ toolChoice }));
  const entries = (): Entry[] => [
    ...CHOICES.map(([label, hint]) => ({ label, hint, checked: label === toolChoice, run: choose(label) })),
    "It must call",
    ...currentView()
      .sidebar.tools.filter(({ off }) => !off)
      .map(({ name }) => ({
        label: name,
        mono: true,
        checked: typeof toolChoice !== "string" && name === chosen,
        run: choose({ tool: name }),
      })),
  ];
  return (
    <div className={`row ${css.requestLine} muted`}>
      <Menu label="Tool choice" className="button quiet" entries={entries}>
        Tool choice: {chosen}
      </Menu>
      <Checkbox checked={oneCall} onChange={(oneCall) => send(changeSettings({ oneCall }))}>
        One call at a time
      </Checkbox>
      <Button className="quiet" onClick={() => run("settings")}>
        More settings…
      </Button>
    </div>
  );
}

export function SettingsDialog() {
  const {
    outputLimit,
    effort = null,
    thinking,
    cacheSystem = false,
    cacheHistory = false,
    hourCache = null,
  } = useView((view) => view.project.settings);
  const sendAs = useView((view) => view.project.sendAs);
  const { id, row } = useView((view) => view.model);
  const connected = useView((view) => view.repliesFrom !== null);
  const notes = useView((view) => view.notes).filter(({ tools }) => tools.length === 0);
  const { dialects } = catalog();
  const { id: dialect, label, can } = useDialect();
  const taken = can.efforts.filter((name) => !row?.refusesEfforts?.includes(name));
  const efforts = [...new Set([...taken, ...(effort ? [effort] : [])])].map((name) => [name, name] as const);
  return (
    <Dialog title="Request settings" about={`They are saved with the project. Shown for ${id}.`}>
      <Labelled label="Dialect" hint={connected && "The connection decides this."}>
        {connected ? (
          label
        ) : (
          <Select
            label="Dialect"
            value={dialect}
            options={dialects.map(({ id, label }) => [id, label] as const)}
            onChange={(dialect) => send(editProject({ type: "setDialect", dialect }))}
          />
        )}
      </Labelled>
      <Labelled
        label="Send the tools"
        hint="An MCP client renames and trims tools before its model sees them."
      >
        <Select
          label="Send the tools"
          value={sendAs}
          options={[
            [null, "As they are written"],
            ...clients().map(({ id, label }) => [id, `As ${label} would`] as const),
          ]}
          onChange={(client) => send(editProject({ type: "sendAs", client }))}
        />
      </Labelled>
      <Labelled label="Output limit" hint="The most tokens in one reply, thinking included.">
        <CommitField
          boxed
          label="Output limit"
          placeholder="The default"
          value={String(outputLimit ?? "")}
          intent={(text) => editProject({ type: "setLimit", limit: "output", text })}
        />
      </Labelled>
      {(effort !== null || !row?.refuses.includes("effort")) && (
        <Labelled label="Thinking effort">
          <Select<string | null>
            label="Thinking effort"
            value={effort}
            options={[[null, "The model's default"], ...efforts]}
            onChange={(effort) => send(changeSettings({ effort }))}
          />
        </Labelled>
      )}
      {thinking && (
        <Labelled label="Thinking mode" hint="From an imported request.">
          <span className="row">
            {typeof thinking === "string" ? thinking : `A budget of ${thinking.budget} tokens`}
            <Button onClick={() => send(changeSettings({ thinking: null }))}>Remove</Button>
          </span>
        </Labelled>
      )}
      {(can.caching === "breakpoints" || cacheSystem || cacheHistory || hourCache) && (
        <Labelled label="Cache" hint="Each tool has a breakpoint of its own under More.">
          <Checkbox checked={cacheSystem} onChange={(cacheSystem) => send(changeSettings({ cacheSystem }))}>
            A breakpoint after the system prompt
          </Checkbox>
          <Checkbox
            checked={cacheHistory}
            onChange={(cacheHistory) => send(changeSettings({ cacheHistory }))}
          >
            A breakpoint after the last message
          </Checkbox>
          <Select
            label="Cache lifetime"
            value={hourCache}
            options={LIFETIMES}
            onChange={(hourCache) => send(changeSettings({ hourCache }))}
          />
        </Labelled>
      )}
      <RareSettings />
      <Notes notes={notes} />
    </Dialog>
  );
}
