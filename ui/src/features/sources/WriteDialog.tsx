// Writes the project's edits back to its sources: the change as a diff, how its check went, and what is left.

import { Button } from "../../components/controls";
import { closeDialog, Dialog, Refusal } from "../../components/Dialog";
import { counted } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { LeftEdit, WriteOutcome, WriteView } from "../../ipc/bindings";
import { copyText, toSource, withPath } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { Lines } from "../previews";

const TONES: Record<WriteOutcome, string> = { confirmed: "good", unchecked: "", putBack: "warn" };
const MOST_LISTED = 200;

const chooseFolder = () =>
  withPath("folder", "The folder of the tools' code", (path) => toSource({ type: "previewWrite", path }));

export function WriteDialog() {
  const write = useView((view) => view.sources.write);
  if (!write) return null;
  const { places, stage, lines, plan, task } = write;
  const canWrite = stage.type === "proposed" && plan.written.length > 0;
  const lacksPlace = stage.type === "proposed" && places.length === 0 && plan.left.length > 0;
  return (
    <Dialog
      wide
      title="Write to code"
      about={`Your edits go into ${places.join(" and ") || "the code that the tools came from"}.`}
    >
      <Stage {...write} />
      {lines.length > 0 && <Lines lines={lines} />}
      {plan.left.length > 0 && <Left edits={plan.left} task={task} />}
      <footer>
        {stage.type !== "checking" && stage.type !== "written" && (
          <Button className={lacksPlace ? "primary" : ""} onClick={chooseFolder}>
            {lacksPlace ? "Choose its folder…" : "Another folder…"}
          </Button>
        )}
        <span className="grow" />
        {stage.type === "written" && plan.written.length > 0 && (
          <Button onClick={() => send(toSource({ type: "undoWrite" }))}>Undo the writing</Button>
        )}
        {canWrite ? (
          <Button key="write" className="primary" onClick={() => send(toSource({ type: "write" }))}>
            Write {counted(plan.written.length, "edit")}
          </Button>
        ) : (
          <Button key="done" onClick={closeDialog}>
            {stage.type === "checking" ? "Stop" : "Done"}
          </Button>
        )}
      </footer>
    </Dialog>
  );
}

function Stage({ stage, plan: { written, left } }: WriteView) {
  switch (stage.type) {
    case "searching":
      return <p className="muted">Searching the code…</p>;
    case "failed":
      return <Refusal text={stage.why} />;
    case "proposed":
      return (
        written.length + left.length === 0 && (
          <p className="empty">No tool differs from its imported version.</p>
        )
      );
    case "checking":
      return (
        <p role="status" className="callout">
          Writing, and reading the tools again to check it…
        </p>
      );
    case "written":
      return (
        <p role="status" className={`callout prose ${TONES[stage.outcome]}`}>
          {written.length > 0 && `Wrote ${counted(written.length, "edit")}. `}
          <Words text={stage.notes.join("\n")} />
        </p>
      );
  }
}

function Left({ edits, task }: { edits: LeftEdit[]; task: string }) {
  return (
    <section className="card">
      <header>
        <h3 className="grow">{counted(edits.length, "edit")} left for you</h3>
        <Button title="One brief in Markdown, for a person or a coding agent" onClick={() => copyText(task)}>
          Copy as a task
        </Button>
      </header>
      <ul className="notes">
        {edits.slice(0, MOST_LISTED).map(({ tool, pointer, why, file, line }, index) => (
          <li key={index}>
            <code>{tool}</code> <code className="muted">{pointer}</code> <Words text={why} />.{" "}
            {file && (
              <code className="muted">
                {file}:{line}
              </code>
            )}
          </li>
        ))}
        {edits.length > MOST_LISTED && <li className="muted">and {edits.length - MOST_LISTED} more</li>}
      </ul>
    </section>
  );
}
