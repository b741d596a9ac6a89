// Lists the conversations of an agent's log, for the user to pick from.

import { type FormEvent, type ReactNode, useState } from "react";
import { Button, Checkbox, Labelled, Select } from "../../components/controls";
import { Dialog, Refusal } from "../../components/Dialog";
import { useEngineDialog } from "../../components/engineDialog";
import { counted, figure } from "../../components/numbers";
import type { Clash, LogFilter, LoggedConversation, LogIntent, LogView } from "../../ipc/bindings";
import { design } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { CLASHES, Notes } from "./PickDialog";
import * as css from "./previews.module.css";

const toLog = (intent: LogIntent) => design({ type: "log", intent });

/** The conversations of a log with no more than these all start out ticked. */
const FEW = 10;
const DIALOG = <LogDialog />;

export const useLogDialog = () =>
  useEngineDialog(DIALOG, (view) => view.log !== null, toLog({ type: "close" }));

function LogDialog() {
  const log = useView((view) => view.log);
  if (!log) return null;
  const { format, total, isReading, failure } = log;
  return (
    <Dialog
      wide
      title="Choose conversations"
      about={total > 0 ? `This is ${format}, with ${counted(total, "conversation")}.` : `This is ${format}.`}
    >
      {total > 0 ? <Picker {...log} /> : <Refusal text={failure} />}
      {total === 0 && isReading && (
        <p role="status" className="muted">
          Reading it…
        </p>
      )}
    </Dialog>
  );
}

/** The dialog opens before the list is ready, with the focus on Close. */
const focusFilter = (form: HTMLFormElement | null) => form?.querySelector("input")?.focus();

function Picker(log: LogView) {
  const { total, passing, conversations, called, hasClash, otherTools, notes, isReading, failure } = log;
  const [ticked, setTicked] = useState<ReadonlySet<number>>(() => new Set(total > FEW ? [] : passing));
  const [clash, setClash] = useState<Clash>("skip");
  // Only those that pass the filters are imported.
  const picked = passing.filter((number) => ticked.has(number));
  const tick = (some: number[], on: boolean) => {
    const next = new Set(ticked);
    for (const number of some) next[on ? "add" : "delete"](number);
    setTicked(next);
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    void send(toLog({ type: "import", picked, clash }));
  };
  return (
    <form onSubmit={submit} ref={focusFilter}>
      <Filters called={called}>
        <Button onClick={() => tick(passing, true)}>All</Button>
        <Button onClick={() => tick(passing, false)}>None</Button>
      </Filters>
      <ul className={`${css.picks} ${css.logged}`}>
        {conversations.map((one) => (
          <Row
            key={one.number}
            {...one}
            isTicked={ticked.has(one.number)}
            tick={(on) => tick([one.number], on)}
          />
        ))}
        {passing.length === 0 && <li className="muted">No conversation passes these filters.</li>}
        {passing.length > conversations.length && (
          <li className={css.more}>
            <Button onClick={() => send(toLog({ type: "listMore" }))}>Show earlier ones</Button>
            <span className="muted">
              These are the latest {figure(conversations.length)} of {figure(passing.length)}.
            </span>
          </li>
        )}
      </ul>
      {otherTools > 0 && (
        <p className="hint">
          The other files bring {counted(otherTools, "tool")}, which will be imported too.
        </p>
      )}
      {hasClash && (
        <Labelled label="A tool differs" hint="Each reply keeps the definition that its model was sent.">
          <Select label="A tool differs" value={clash} options={CLASHES} onChange={setClash} />
        </Labelled>
      )}
      <Notes notes={notes} />
      <Refusal text={failure} />
      <footer>
        <span className="grow muted">
          Logs can hold your users' data. These are saved in the project's folder.
        </span>
        <Button type="submit" className="primary" disabled={picked.length === 0 || isReading}>
          {isReading ? "Importing…" : `Import ${counted(picked.length, "conversation")}`}
        </Button>
      </footer>
    </form>
  );
}

function Filters({ called, children }: { called: string[]; children: ReactNode }) {
  const [filter, setFilter] = useState<LogFilter>({
    words: "",
    tool: null,
    error: false,
    invalidCall: false,
  });
  const change = (part: Partial<LogFilter>) => {
    setFilter({ ...filter, ...part });
    void send(toLog({ type: "filter", filter: { ...filter, ...part } }));
  };
  return (
    <>
      <div className="row">
        <input
          className="input grow"
          aria-label="Search the conversations"
          placeholder="Search the questions and the tools that were called"
          value={filter.words}
          onChange={({ target }) => change({ words: target.value })}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.ctrlKey && !event.metaKey && event.preventDefault()
          }
        />
        {children}
      </div>
      <div className="row">
        <Select<string | null>
          label="Calls the tool"
          value={filter.tool}
          options={[[null, "Any tool"], ...called.map((name) => [name, name] as const)]}
          onChange={(tool) => change({ tool })}
        />
        <Checkbox checked={filter.error} onChange={(error) => change({ error })}>
          With an error
        </Checkbox>
        <Checkbox checked={filter.invalidCall} onChange={(invalidCall) => change({ invalidCall })}>
          With an invalid call
        </Checkbox>
      </div>
    </>
  );
}

function Row(props: LoggedConversation & { isTicked: boolean; tick: (on: boolean) => void }) {
  const { title, time, requests, called, hasError, hasInvalidCall, isTicked, tick } = props;
  return (
    <li>
      <Checkbox checked={isTicked} onChange={tick} title={title}>
        <span className="ellipsis" dir="auto">
          {title}
        </span>
      </Checkbox>
      {hasInvalidCall && <span className="badge bad">invalid call</span>}
      {hasError && <span className="badge warn">error</span>}
      <span className="grow mono muted ellipsis">{called.join(", ")}</span>
      <span className={`muted ${css.when}`}>
        {counted(requests, "request")}
        {time !== null && ` · ${shownTime(time)}`}
      </span>
    </li>
  );
}

/** A log has a date in ISO 8601, or nanoseconds since 1970. Anything else shows as it was written. */
function shownTime(time: string) {
  const date = new Date(/^\d{19}$/.test(time) ? Number(time) / 1e6 : time);
  return Number.isNaN(date.getTime())
    ? time
    : date.toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
}
