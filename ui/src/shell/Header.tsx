import { Redo2, Undo2 } from "lucide-react";
import { run } from "../components/commands";
import { Button, IconButton, Keys, modifier, Tabs } from "../components/controls";
import { type Entry, Menu } from "../components/Menu";
import { Words } from "../components/Words";
import { ModelPicker, ReplierPicker } from "../features/connections";
import { toProject } from "../ipc/intents";
import { send } from "../ipc/queue";
import { catalog, currentView, useView } from "../ipc/store";
import * as css from "./Header.module.css";
import { waitingInCheck, waitingInStep } from "./Marks";

const VIEWS = [
  ["design", "Design"],
  ["step", "Step"],
  ["budget", "Budget"],
  ["check", "Check"],
] as const;
const SAVING = { saved: "saved", pending: "saving", failed: "not saved", clash: "not saved" };

function projectEntries(): Entry[] {
  const { otherUnfiled } = currentView().project;
  const recent = currentView().project.recent.filter((path) =>
    otherUnfiled.every(([other]) => other !== path),
  );
  return [
    { label: "New project", run: () => run("new-project") },
    { label: "Open a project…", run: () => run("open-project") },
    { label: "Open a file as a project…", run: () => run("open-file") },
    { label: "Save as…", run: () => run("save-as") },
    { label: "Serve it to an agent…", run: () => run("serve") },
    "Examples",
    ...catalog().examples.map(({ id, label, hint }) => ({ label, hint, run: () => run(`example:${id}`) })),
    recent.length > 0 && "Recent",
    ...recent.map((path) => ({
      label: `…${/([\\/][^\\/]+){1,2}$/.exec(path)?.[0] ?? path}`,
      run: () => send(toProject({ type: "open", path })),
    })),
    otherUnfiled.length > 0 && "In Toolroom's own folder",
    ...otherUnfiled.map(([path, changed]) => ({
      label: path.split(/[\\/]/).at(-1) ?? path,
      hint: new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
      run: () => send(toProject({ type: "open", path })),
    })),
  ];
}

export function Header() {
  const { name, folder, saving, importing, canUndo, canRedo } = useView((view) => view.project);
  const mode = useView((view) => view.selection.view);
  const check = useView(waitingInCheck);
  const step = useView(waitingInStep);
  return (
    <header className={css.header}>
      <div className={css.project}>
        <Menu label={`Project ${folder}`} className="button quiet" entries={projectEntries}>
          <strong className="ellipsis">{name}</strong>
        </Menu>
        <span className={`${css.saving} hint`}>{importing ? "importing" : SAVING[saving.type]}</span>
      </div>
      <Tabs label="View" value={mode} options={VIEWS} waiting={{ step, check }} onChange={run} />
      <span>
        <IconButton icon={Undo2} label="Undo" disabled={!canUndo} onClick={() => run("undo")} />
        <IconButton icon={Redo2} label="Redo" disabled={!canRedo} onClick={() => run("redo")} />
      </span>
      <span className="grow" />
      <ModelPicker />
      <ReplierPicker />
      <Button
        className={css.search}
        aria-label={`Search or run ${modifier} K`}
        onClick={() => run("palette")}
      >
        <span>Search or run</span> <Keys keys="K" />
      </Button>
    </header>
  );
}

export function SavingBanner() {
  const saving = useView((view) => view.project.saving);
  if (saving.type !== "failed" && saving.type !== "clash") return null;
  return (
    <div className="banner callout warn row" role="alert">
      <span className="grow">
        Not saved. <Words text={saving.message} />.
      </span>
      {saving.type === "clash" && saving.readable && (
        <Button onClick={() => send(toProject({ type: "resolve", mine: false }))}>Take the file's</Button>
      )}
      {saving.type === "clash" && (
        <Button onClick={() => send(toProject({ type: "resolve", mine: true }))}>Keep mine</Button>
      )}
      {saving.type === "failed" && (
        <Button onClick={() => send(toProject({ type: "save" }))}>Try again</Button>
      )}
      <Button onClick={() => run("save-as")}>Save as…</Button>
    </div>
  );
}
