// The dialogs that compare two things: a project before and after a change, two tools, or two sets of tools.

import { createElement, useState } from "react";
import { Button, Scroller } from "../../components/controls";
import { closeDialog, Dialog, FormDialog } from "../../components/Dialog";
import { counted, figure, signed } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { Difference, Line, Passage, PreviewContent, ToolDiff } from "../../ipc/bindings";
import { design, toSource, withPath } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import * as css from "./previews.module.css";

const SIGNS = { heading: "", same: " ", removed: "−", added: "+" };
const MOST_LINES = 2000;

type Change = Extract<PreviewContent, { type: "change" }>;

function costOf({ tokens: [before, after] }: Change): string {
  const cost =
    after === before
      ? "costs the same"
      : `goes from ${figure(before)} to ${counted(after, "token")} (${signed(after - before)})`;
  return `By our estimate, the next request ${cost}.`;
}

export function Lines({ lines }: { lines: Line[] }) {
  return (
    <Scroller className={css.lines} label="The change">
      {lines.slice(0, MOST_LINES).map(({ type, text }, index) => (
        <pre key={index} data-change={type}>
          {SIGNS[type]} {text}
        </pre>
      ))}
      {lines.length > MOST_LINES && (
        <p className="muted">and {counted(lines.length - MOST_LINES, "more line")}</p>
      )}
    </Scroller>
  );
}

export function ChangeDialog(change: Change) {
  return (
    <FormDialog
      wide
      title={change.title.replaceAll("`", "")}
      about={costOf(change)}
      action="Apply"
      intent={() => design({ type: "accept" })}
    >
      <Lines {...change} />
    </FormDialog>
  );
}

export function RefreshedDialog({
  label,
  source,
  tools,
  notes,
  untaken,
}: Extract<PreviewContent, { type: "refreshed" }>) {
  return (
    <Dialog wide title={`Refreshed from ${label}`} about="Its changes are taken in, and your edits are kept.">
      {tools.map(({ name, theirs, mine, conflicts, mayBe }) => (
        <section key={name} className="card">
          <h3 className="mono">{name}</h3>
          <div className="pair">
            {Object.entries({ "In the source": theirs, "Your edits": mine }).map(([side, changes]) => (
              <div key={side}>
                <p className="hint">{changes.length > 0 ? side : `${side}: nothing`}</p>
                <Differences changes={changes} />
              </div>
            ))}
          </div>
          {conflicts.map((at) => (
            <Conflict key={at} tool={name} at={at} />
          ))}
          {mayBe.length > 0 && (
            <p className="callout row">
              <span className="grow">
                If it was renamed there, it can keep its edits, results and checks.
              </span>
              {mayBe.map((next) => (
                <Button key={next} onClick={() => send(toSource({ type: "relink", tool: name, new: next }))}>
                  It is now {next}
                </Button>
              ))}
            </p>
          )}
        </section>
      ))}
      {notes.length > 0 && (
        <p className="prose hint">
          <Words text={notes.join("\n")} />
        </p>
      )}
      {untaken.length > 0 && (
        <footer>
          <span className="grow muted">It has {counted(untaken.length, "tool")} that the project lacks.</span>
          <Button onClick={() => send(toSource({ type: "offer", name: source }))}>
            Add its other tools…
          </Button>
        </footer>
      )}
    </Dialog>
  );
}

export function PairDialog({ tools }: Extract<PreviewContent, { type: "pair" }>) {
  const edit = (tool: number) => {
    closeDialog();
    void send({ type: "showTool", tool });
  };
  return (
    <Dialog wide title="Two tools that overlap" about="This is all that the model has to choose by.">
      <div className="pair">
        {tools.map(({ id, name, description, schema }) => (
          <section key={id} className="card">
            <header>
              <h3 className="mono grow">{name}</h3>
              <Button onClick={() => edit(id)}>Edit</Button>
            </header>
            <p className="prose" dir="auto">
              {description}
            </p>
            <pre className="muted">{schema}</pre>
          </section>
        ))}
      </div>
    </Dialog>
  );
}

export function ChangesDialog({
  since,
  diff: { model, before, after, tools },
}: Extract<PreviewContent, { type: "changes" }>) {
  const another = () =>
    withPath("file", "The earlier tools", (path) => ({ type: "preview", of: { type: "changes", path } }));
  return (
    <Dialog
      wide
      title={`Changes since ${since}`}
      about={`The tools take an estimated ${counted(after, "token")} on ${model} (${signed(after - before)}).`}
    >
      {tools.length === 0 && <p className="empty">Nothing differs.</p>}
      <ToolDiffs tools={tools} />
      <footer>
        <Button onClick={another}>Compare with a file…</Button>
      </footer>
    </Dialog>
  );
}

export function ToolDiffs({ tools }: { tools: ToolDiff[] }) {
  return tools.map(({ name, before, after, changes }, index) => (
    <section key={index} className="card">
      <header>
        <h3 className="mono grow">{name}</h3>
        <span className="tokens">{signed(after - before)} tokens</span>
      </header>
      <Differences changes={changes} />
    </section>
  ));
}

export function Differences({ changes }: { changes: Difference[] }) {
  return (
    <ul className="notes">
      {changes.map(({ pointer, message, breaking, words }, index) => (
        <li key={index}>
          {breaking && <span className="badge bad">breaking</span>} <Words text={message} />{" "}
          <code className="muted">{pointer}</code>
          {words.length > 0 && <WordDiff words={words} />}
        </li>
      ))}
    </ul>
  );
}

function WordDiff({ words }: { words: Passage[] }) {
  const TAGS = { same: "span", removed: "del", added: "ins" } as const;
  return (
    <p className={`prose ${css.wordDiff}`} dir="auto">
      {words.map(({ type, text }, index) =>
        createElement(TAGS[type], { key: index, "data-change": type }, text),
      )}
    </p>
  );
}

function Conflict({ tool, at }: { tool: string; at: string }) {
  const [isSettled, setSettled] = useState(false);
  const take = async () => setSettled(!(await send(toSource({ type: "takeTheirs", tool, at }))).refusal);
  return (
    <p className={`callout row ${isSettled ? "" : "warn"}`}>
      <span className="grow">
        Both changed <code>{at}</code>. {isSettled ? "The source's is taken." : "Yours stays."}
      </span>
      {!isSettled && <Button onClick={take}>Take the source's</Button>}
    </p>
  );
}
