// Marks on what is busy, has news or holds something half written.

import { CircleAlert, CirclePause, Dot, Hourglass, type LucideIcon, PencilLine } from "lucide-react";
import type { Mark, View } from "../ipc/bindings";
import { useView } from "../ipc/store";
import * as css from "./Marks.module.css";

const MARKS: Record<Mark, [icon: LucideIcon, className: string | undefined, meaning: string]> = {
  unfinished: [PencilLine, css.quiet, "Something is half written"],
  arrived: [Dot, css.arrived, "An answer has arrived"],
  busy: [Hourglass, css.busy, "Waiting for an answer"],
  stopped: [CirclePause, css.stopped, "Run on has stopped"],
  failed: [CircleAlert, css.failed, "A request has failed"],
};

function Icon({ mark }: { mark: Mark | undefined }) {
  if (!mark) return null;
  const [Drawn, className, meaning] = MARKS[mark];
  return (
    <span className={`${css.mark} ${className}`} title={meaning} data-mark={mark}>
      <Drawn role="img" aria-label={meaning} />
    </span>
  );
}

export const ConversationMark = ({ id }: { id: string }) => (
  <Icon mark={useView((view) => view.marks.conversations[id])} />
);

export const ToolMark = ({ id }: { id: number }) => (
  <Icon mark={useView((view) => (view.marks.tools.includes(id) ? "unfinished" : undefined))} />
);

/** What the dot on each view's tab stands for, if it has one. */
export const waitingInStep = ({ marks }: View) => marks.step && MARKS[marks.step][2];

export function waitingInCheck({ marks, waitingInCheck }: View) {
  if (!marks.check) return waitingInCheck;
  if (marks.check === "busy") return "The checks are running";
  return marks.check === "stopped" ? "The run has stopped short" : "The run has ended";
}
