// Checks that a model drafted, or that come from conversations. Each is kept, edited or dropped from the keyboard.

import { Check, X } from "lucide-react";
import { type KeyboardEvent, useEffect } from "react";
import { Button, IconButton } from "../../components/controls";
import { focusSpot } from "../../components/focus";
import { counted, figure } from "../../components/numbers";
import { type AtRow, useAtRow } from "../../components/rows";
import { Words } from "../../components/Words";
import type { CheckRow, CheckView, StoppedDrafting } from "../../ipc/bindings";
import { improving, offering } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { currentView } from "../../ipc/store";
import { CheckFields } from "./CheckFields";
import * as css from "./check.module.css";

const spot = (position: number) => `offered ${position}`;

/** Keeps or drops the check, and moves the focus to the one that takes its place. */
async function settle(type: "keep" | "drop", check: number) {
  // The position is used and not the id, so that a key pressed several times settles several checks.
  await send(() => (currentView().check?.offered[check] ? offering({ type, check }) : { refusal: null }));
  if (!focusSpot(spot(check))) focusSpot(spot(check - 1));
}

export function StoppedDrafts({ open, total, halted }: StoppedDrafting) {
  return (
    <div className="callout warn row" role="status">
      <span className="grow">
        The drafting has stopped, with {figure(open)} of {counted(total, "tool")} to go.{" "}
        {halted && <Words text={`${halted.replace(/\.$/, "")}.`} />}
      </span>
      <Button onClick={() => send(improving({ type: "resumeDrafting" }))}>Resume drafting</Button>
      <Button onClick={() => send(improving({ type: "endDrafting" }))}>Leave it</Button>
    </div>
  );
}

export function Offered({ view: { offered, offeredCount } }: { view: CheckView }) {
  const at = useAtRow(offered);
  const isEmpty = offeredCount === 0;
  useEffect(
    () => void (!isEmpty && document.activeElement === document.body && focusSpot(spot(0))),
    [isEmpty],
  );
  if (isEmpty) return null;
  return (
    <section className={`card ${css.offered}`}>
      <header>
        <h2 className="grow">{counted(offeredCount, "check")} to review</h2>
        <Button onClick={() => send(offering({ type: "dropAll" }))}>Drop all</Button>
        <Button onClick={() => send(offering({ type: "keepAll" }))}>Keep all</Button>
      </header>
      <p className="hint">
        On a check's tick, Enter keeps it, Delete drops it, E edits it, and the arrows go to another. Escape
        leaves the text.
      </p>
      <table className={`table ${css.checks}`}>
        <tbody>
          {offered.map((row) => (
            <Row key={row.id} row={row} at={at} />
          ))}
        </tbody>
      </table>
      {offeredCount > offered.length && (
        <p className="hint">{figure(offeredCount - offered.length)} more follow as you review these.</p>
      )}
    </section>
  );
}

function Row({ row, at }: { row: CheckRow; at: AtRow }) {
  const { index } = row;
  const label = `offered check ${index + 1}`;
  const KEYS: Record<string, () => unknown> = {
    ArrowDown: () => focusSpot(spot(index + 1)),
    ArrowUp: () => focusSpot(spot(index - 1)),
    Delete: () => settle("drop", index),
    Backspace: () => settle("drop", index),
    e: () => focusSpot(`prompt of ${label}`),
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const action = !event.ctrlKey && !event.metaKey && KEYS[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  return (
    <tr onKeyDown={({ key }) => key === "Escape" && focusSpot(spot(index))}>
      <td className={css.end}>
        <IconButton
          icon={Check}
          label={`Keep ${label}`}
          data-spot={spot(index)}
          onClick={() => settle("keep", index)}
          onKeyDown={onKeyDown}
        />
      </td>
      <td>
        <CheckFields
          row={row}
          label={label}
          edit={(type, text) => at(row.id, (check) => offering({ type, check, text }))}
        />
      </td>
      <td className={css.end}>
        <IconButton icon={X} label={`Drop ${label}`} onClick={() => settle("drop", index)} />
      </td>
    </tr>
  );
}
