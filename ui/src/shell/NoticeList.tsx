import { X } from "lucide-react";
import { Button, IconButton } from "../components/controls";
import { useDialog } from "../components/Dialog";
import { Words } from "../components/Words";
import { dismiss, useNotices } from "../ipc/notices";
import { send } from "../ipc/queue";
import { useView } from "../ipc/store";
import * as css from "./notice.module.css";

/** A notice that came this shortly before a dialog, in milliseconds, came of the same press. */
const SAME_PRESS = 500;

export function Notices() {
  // Earlier notices would cover the dialog, and so wait until it has closed.
  const since = useDialog(({ open, openedAt }) => (open ? openedAt - SAME_PRESS : 0));
  const all = useNotices((state) => state.all).filter(({ shownAt }) => shownAt > since);
  const latest = useView((view) => view.project.latestChange);
  return (
    <div className={css.notices} aria-live="polite">
      {all.map(({ id, text, kind, change }) => (
        <div key={id} className={`${css.notice} ${kind === "error" ? "error" : ""}`} data-notice={kind}>
          <p className="prose grow">
            <Words text={text} />
          </p>
          {/* Undo goes in order, so it is offered only while this change is the latest. */}
          {change !== null && change === latest && (
            <Button
              className="quiet"
              onClick={() => send({ type: "undo", only: change }).then(() => dismiss(id))}
            >
              Undo
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
