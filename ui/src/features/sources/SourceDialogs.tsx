// The dialogs that run a source file, and that write edits back to it.

import { Button } from "../../components/controls";
import { closeDialog, Dialog, Refusal } from "../../components/Dialog";
import { useEngineDialog } from "../../components/engineDialog";
import { counted } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { LeftEdit, WriteStage } from "../../ipc/bindings";
import { copyText, toSource } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { Lines } from "../previews";
import { chooseCodeFolder } from "./actions";
import * as css from "./sources.module.css";

const [RUN, WRITE] = [<RunDialog key="run" />, <WriteDialog key="write" />];

export function useSourceDialogs() {
  useEngineDialog(RUN, ({ sources }) => sources.run !== null, toSource({ type: "close" }));
  useEngineDialog(WRITE, ({ sources }) => sources.write !== null, toSource({ type: "close" }));
}

function RunDialog() {
  const run = useView((view) => view.sources.run);
  if (!run) return null;
  return (
    <Dialog
      wide
      title={`Read the tools of ${run.name}`}
      about="Only a run gives the true schemas. This runs the file's code with your rights, so allow it only if you trust it."
    >
      <pre className={css.sourceCommand}>{run.command}</pre>
      <p className="hint">
        It runs in <code>{run.directory}</code>, and gets a small reader on standard input. Toolroom remembers
        the permission in your settings, and not in the project.
      </p>
      {run.failure && (
        <pre role="alert" className={`callout bad ${css.sourceFailure}`}>
          {run.failure}
        </pre>
      )}
      <footer>
        <span className="grow muted" role="status">
          {run.isRunning && "It is running…"}
        </span>
        <Button onClick={closeDialog}>{run.isRunning ? "Stop" : "Cancel"}</Button>
        <Button className="primary" disabled={run.isRunning} onClick={() => send(toSource({ type: "run" }))}>
          {run.failure ? "Try again" : "Allow and run"}
        </Button>
      </footer>
    </Dialog>
  );
}

function WriteDialog() {
  const write = useView((view) => view.sources.write);
  if (!write) return null;
  const { place, stage, lines, plan } = write;
  const isWritten = stage.type === "checking" || stage.type === "written";
  return (
    <Dialog wide title="Write to code" about={`Edited descriptions go into ${place}.`}>
      <Stage stage={stage} written={plan.written.length} left={plan.left.length} />
      {lines.length > 0 && <Lines lines={lines} />}
      {plan.left.length > 0 && <Left edits={plan.left} />}
      <footer>
        {!isWritten && <Button onClick={chooseCodeFolder}>Another folder…</Button>}
        <span className="grow" />
        {isWritten && <Button onClick={() => send(toSource({ type: "undoWrite" }))}>Undo the writing</Button>}
        {stage.type === "proposed" && plan.written.length > 0 ? (
          <Button key="write" className="primary" onClick={() => send(toSource({ type: "write" }))}>
            Write {counted(plan.written.length, "description")}
          </Button>
        ) : (
          <Button key="done" onClick={closeDialog}>
            Done
          </Button>
        )}
      </footer>
    </Dialog>
  );
}

function Stage({ stage, written, left }: { stage: WriteStage; written: number; left: number }) {
  const wrote = `Wrote ${counted(written, "description")}.`;
  switch (stage.type) {
    case "searching":
      return <p className="muted">Searching the code…</p>;
    case "failed":
      return <Refusal text={stage.why} />;
    case "proposed":
      return written + left === 0 && <p className="empty">No tool differs from its imported version.</p>;
    case "checking":
      return <p className="callout">{wrote} Reading the tools again…</p>;
    case "written":
      return (
        <p
          role="status"
          className={`callout prose ${stage.matches === null ? "" : stage.matches ? "good" : "warn"}`}
        >
          {wrote} <Words text={stage.message} />
        </p>
      );
  }
}

function Left({ edits }: { edits: LeftEdit[] }) {
  return (
    <section className="card">
      <header>
        <h3 className="grow">{counted(edits.length, "edit")} left for you</h3>
        <Button
          title="Copy as instructions for a person or a coding agent"
          onClick={() => copyText(edits.map(({ instruction }) => instruction).join("\n\n"))}
        >
          Copy instructions
        </Button>
      </header>
      <ul className="notes">
        {edits.map(({ tool, pointer, why, file, line }, index) => (
          <li key={index}>
            <code>{tool}</code> <code className="muted">{pointer}</code> <Words text={why} />.{" "}
            {file && (
              <code className="muted">
                {file}:{line}
              </code>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
