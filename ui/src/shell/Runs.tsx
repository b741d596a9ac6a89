// The recorded runs of agents and the imported logs. Each is one row, which opens to its conversations.

import { ChevronDown, ChevronRight, CircleX, Ellipsis, Plug, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { ListRow } from "../components/ListRow";
import * as list from "../components/ListRow.module.css";
import { Menu } from "../components/Menu";
import { counted, figure } from "../components/numbers";
import type { RecordedItem, RunItem } from "../ipc/bindings";
import { toRecordings } from "../ipc/intents";
import { send } from "../ipc/queue";
import { useInView } from "./inView";
import { ConversationMark } from "./Marks";
import * as css from "./Runs.module.css";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** It avoids `Intl`, whose first use slows the launch. */
function when(time: number) {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, 5);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? clock : `${date.getDate()} ${MONTHS[date.getMonth()]} ${clock}`;
}

function about({ refusal, isLive, isKept, isLog, started, count }: RunItem) {
  if (refusal !== null) return "Cannot be read";
  const parts = [isLive ? "Now" : when(started)];
  if (count !== 1) parts.push(counted(count, "conversation"));
  if (isKept || isLog) parts.push(isKept ? "kept" : "log");
  return parts.join(" · ");
}

export const systemPromptEntry = (id: string) => ({
  label: "Use its system prompt",
  hint: "Git then sees the prompt",
  run: () => send(toRecordings({ type: "useSystemPrompt", id })),
});

/** `shown` is the conversation on show, if it is one of this run's. */
export const Run = memo(({ item, shown }: { item: RunItem; shown: string | null }) => {
  const { id: run, title, only, isOpen, isKept, refusal, conversations, hidden } = item;
  const isCurrent = shown !== null && !isOpen;
  const row = useInView(isCurrent);
  const entries = () => [
    !isKept && {
      label: "Keep for tests",
      hint: "Git no longer ignores it",
      run: () => send(toRecordings({ type: "keep", run })),
    },
    only !== null && systemPromptEntry(only),
    { label: "Delete", run: () => send(toRecordings({ type: "delete", run })) },
  ];
  const Icon = only !== null ? Plug : isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <div className={list.listRow} ref={row} aria-current={isCurrent} data-run={run}>
        <button
          type="button"
          className={list.open}
          title={refusal ?? title}
          aria-expanded={only === null ? isOpen : undefined}
          onClick={() =>
            send(
              only === null
                ? toRecordings({ type: "setOpen", run, open: !isOpen })
                : { type: "showConversation", id: only },
            )
          }
        >
          <Icon />
          <Lines title={title} about={about(item)} />
          {only !== null && <ConversationMark id={only} />}
          <Marks hasError={item.hasError || refusal !== null} hasInvalidCall={item.hasInvalidCall} />
        </button>
        <Menu label={`Actions for ${title}`} className={`icon ${list.over}`} entries={entries}>
          <Ellipsis />
        </Menu>
      </div>
      {isOpen && (
        <div className={css.recorded}>
          {conversations.map((one) => (
            <Recorded key={one.id} item={one} shown={one.id === shown} />
          ))}
          <More hidden={hidden} run={run} />
        </div>
      )}
    </>
  );
});

const Recorded = memo(({ item, shown }: { item: RecordedItem; shown: boolean }) => {
  const { id, title, agents } = item;
  const chain = agents.join(" → ");
  return (
    <div className={list.listRow} ref={useInView(shown)} aria-current={shown}>
      <button
        type="button"
        className={list.open}
        title={`${title}\n${chain}`.trim()}
        onClick={() => send({ type: "showConversation", id })}
      >
        <Lines title={title} about={chain} />
        <ConversationMark id={id} />
        <Marks hasError={item.hasError} hasInvalidCall={item.hasInvalidCall} />
      </button>
      <Menu
        label={`Actions for conversation ${item.number + 1}`}
        className={`icon ${list.over}`}
        entries={() => [systemPromptEntry(id)]}
      >
        <Ellipsis />
      </Menu>
    </div>
  );
});

function Lines({ title, about }: { title: string; about: string }) {
  return (
    <span className={`grow ${css.lines}`}>
      <span className="ellipsis" dir="auto">
        {title}
      </span>{" "}
      {about && <span className="ellipsis hint">{about}</span>}
    </span>
  );
}

function Marks({ hasError, hasInvalidCall }: { hasError: boolean; hasInvalidCall: boolean }) {
  return (
    <span className={`tokens hint ${css.marks}`}>
      {hasError && <CircleX className="severity error" role="img" aria-label="Has an error" />}
      {hasInvalidCall && (
        <TriangleAlert className="severity warning" role="img" aria-label="Has an invalid call" />
      )}
    </span>
  );
}

/** Lists more of one run's conversations, or without a run more of the sidebar's own rows. */
export function More({ hidden, run = null }: { hidden: number; run?: string | null }) {
  if (hidden === 0) return null;
  return (
    <ListRow onClick={() => send(toRecordings({ type: "showMore", run }))}>
      <span className="hint">Show more ({figure(hidden)} hidden)</span>
    </ListRow>
  );
}
