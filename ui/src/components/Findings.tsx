import { CircleX, Lightbulb, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { Finding, Note, Severity } from "../ipc/bindings";
import * as css from "./Findings.module.css";
import { ShowMore } from "./LongList";
import { counted } from "./numbers";
import { Words } from "./Words";

const MOST_SHOWN = 20;

export function SeverityIcon({ severity }: { severity: Severity }) {
  const Icon = { error: CircleX, warning: TriangleAlert, advice: Lightbulb }[severity];
  return <Icon className={`severity ${severity}`} role="img" aria-label={severity} />;
}

export function Findings({ findings }: { findings: Finding[] }) {
  if (findings.length === 0) return null;
  return (
    <ul className={css.findings}>
      {findings.slice(0, MOST_SHOWN).map(({ severity, message }, index) => (
        <li key={index} className={severity}>
          <SeverityIcon severity={severity} />
          <span>
            <Words text={message} />
          </span>
        </li>
      ))}
      {findings.length > MOST_SHOWN && <li className="muted">and {findings.length - MOST_SHOWN} more</li>}
    </ul>
  );
}

const LEVELS = {
  refused: ["bad", "Will be refused"],
  pending: ["", "Next"],
  dropped: ["warn", "Left out"],
  changed: ["", "Changed"],
};

/** Lists the ways in which a request differs from what the user wrote, or will fail. */
export function Notes({ notes, named = true }: { notes: Note[]; named?: boolean }) {
  const [most, setMost] = useState(MOST_SHOWN);
  if (notes.length === 0) return null;
  return (
    <ul className="notes">
      {notes.slice(0, most).map(({ level, message, tools }) => (
        <li key={message}>
          <span className={`badge ${LEVELS[level][0]}`}>{LEVELS[level][1]}</span> <Words text={message} />
          {named && tools.length > 0 && (
            <span className="muted" title={tools.join(", ")}>
              {" "}
              ({tools.length > 3 ? counted(tools.length, "tool") : tools.join(", ")})
            </span>
          )}
        </li>
      ))}
      {notes.length > most && (
        <li>
          <ShowMore hidden={notes.length - most} onClick={() => setMost(most * 4)} />
        </li>
      )}
    </ul>
  );
}
