import { Check, Circle, X } from "lucide-react";
import { Button, IconButton } from "../../components/controls";
import { Notes } from "../../components/Findings";
import { counted, figure } from "../../components/numbers";
import { TextField } from "../../components/TextField";
import type { ChecklistPoint, Note, PastedView } from "../../ipc/bindings";
import { preview, toFindings } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { chooseTargets } from "../targets";
import { Group, silence } from "./Group";
import * as css from "./problems.module.css";

/** Returns the notes on the next request that no finding repeats. */
export const requestNotes = (notes: Note[]) =>
  notes.filter(({ level, converted }) => (level === "refused" || level === "dropped") && !converted);

export function FindingsPane() {
  const { own, others, checklist, safe, silenced, pasted } = useView((view) => view.findings);
  const notes = requestNotes(useView((view) => view.notes));
  const shown = useView((view) => view.tool?.name);
  const model = useView((view) => view.model.id);
  return (
    <div className="scroll">
      <div className="stack cards">
        <div className="row">
          <Button onClick={chooseTargets}>Targets…</Button>
          <Button onClick={() => preview({ type: "grid" })}>All providers…</Button>
          {safe > 0 && (
            <Button onClick={() => preview({ type: "safeFixes" })}>Fix {figure(safe)} safely…</Button>
          )}
        </div>
        {pasted && <Pasted {...pasted} />}
        {own.length + others.length + notes.length === 0 && !pasted && (
          <div className="empty">
            <h2>No problems found</h2>
            <p>What a provider would refuse shows here as you type, with mistakes and advice.</p>
          </div>
        )}
        {notes.length > 0 && (
          <section className="card">
            <h2>In the next request to {model}</h2>
            <Notes notes={notes} />
          </section>
        )}
        {own.length > 0 && <h2 className="mono ellipsis">{shown}</h2>}
        {own.map((group) => (
          <Group key={group.key} group={group} scope="tool" />
        ))}
        {checklist.length > 0 && <Checklist points={checklist} />}
        {others.length > 0 && shown !== undefined && <h2>Elsewhere in the project</h2>}
        {others.map((group) => (
          <Group key={group.key} group={group} scope="project" />
        ))}
        {silenced.length > 0 && (
          <details>
            <summary>{counted(silenced.length, "silenced rule")}</summary>
            {silenced.map(([rule, tool]) => (
              <div key={`${rule} ${tool?.[0]}`} className="row">
                <span className="grow">
                  <code>{rule}</code> {tool && <span className="muted">for {tool[1]}</span>}
                </span>
                <Button className="quiet" onClick={() => silence(rule, tool?.[0] ?? null, false)}>
                  Restore
                </Button>
              </div>
            ))}
          </details>
        )}
      </div>
    </div>
  );
}

function Pasted({ error, explained, groups }: PastedView) {
  const outcome = explained
    ? "This explains the error."
    : error.trim() !== ""
      ? "No finding explains that error."
      : groups.length === 0 && "No fault is known in it.";
  return (
    <section className={`stack ${css.pasted}`} aria-label="The pasted request">
      <header className="row">
        <h2 className="grow">In the request as it was pasted</h2>
        <IconButton
          icon={X}
          label="Dismiss the pasted request"
          onClick={() => send(toFindings({ type: "dismissPasted" }))}
        />
      </header>
      <TextField
        label="The provider's error"
        placeholder="Paste the provider's error to find its cause."
        value={error}
        intent={(text) => toFindings({ type: "setError", text })}
      />
      {outcome && (
        <p className="hint" role="status">
          {outcome}
        </p>
      )}
      {groups.map((group) => (
        <Group key={group.key} group={group} scope="pasted" />
      ))}
    </section>
  );
}

/** The points that only the author can settle. They are no findings, so the list starts folded. */
function Checklist({ points }: { points: ChecklistPoint[] }) {
  const open = points.filter(({ met }) => !met).length;
  return (
    <details className={css.checklist}>
      <summary>Design checklist{open > 0 && `: ${counted(open, "open point")}`}</summary>
      <ul>
        {points.map(({ name, question, met }) => (
          <li key={name} className={met ? "muted" : ""}>
            {met ? <Check role="img" aria-label="seems met" /> : <Circle role="img" aria-label="open" />}
            {question}
          </li>
        ))}
      </ul>
    </details>
  );
}
