// Two things side by side: a project before and after a change, two tools, two sets of tools.

import { Button } from "../components/controls";
import { closeDialog, Dialog, FormDialog } from "../components/Dialog";
import { counted, figure, signed } from "../components/numbers";
import { Words } from "../components/Words";
import type { Difference, Sight, ToolDiff } from "../ipc/bindings";
import { design, withPath } from "../ipc/intents";
import { send } from "../ipc/queue";

const SIGNS = { heading: "", same: " ", removed: "−", added: "+" };
const MOST_LINES = 2000;

export function ChangeDialog({ title, lines, tokens: [before, after] }: Extract<Sight, { type: "change" }>) {
  const cost =
    after === before
      ? "costs the same"
      : `goes from ${figure(before)} to ${counted(after, "token")} (${signed(after - before)})`;
  return (
    <FormDialog
      className="wide"
      title={title.replaceAll("`", "")}
      about={`By our estimate, the next request ${cost}.`}
      action="Apply"
      intent={() => design({ type: "accept" })}
    >
      <div className="lines">
        {lines.slice(0, MOST_LINES).map(({ type, text }, index) => (
          <pre key={index} className={`line-${type}`}>
            {SIGNS[type]} {text}
          </pre>
        ))}
        {lines.length > MOST_LINES && (
          <p className="muted">and {counted(lines.length - MOST_LINES, "more line")}</p>
        )}
      </div>
    </FormDialog>
  );
}

export function PairDialog({ tools }: Extract<Sight, { type: "pair" }>) {
  const edit = (tool: number) => {
    closeDialog();
    void send({ type: "showTool", tool });
  };
  return (
    <Dialog
      className="wide"
      title="Two tools that overlap"
      about="This is all that the model has to choose by."
    >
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
}: Extract<Sight, { type: "changes" }>) {
  const another = () =>
    withPath("file", "The earlier tools", (path) => ({ type: "preview", of: { type: "changes", path } }));
  return (
    <Dialog
      className="wide"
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
      {changes.map(({ pointer, message, breaking }, index) => (
        <li key={index}>
          {breaking && <span className="badge bad">breaking</span>} <Words text={message} />{" "}
          <code className="muted">{pointer}</code>
        </li>
      ))}
    </ul>
  );
}
