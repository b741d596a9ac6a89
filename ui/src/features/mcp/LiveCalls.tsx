// “Answer live”: an agent's calls wait here for a result that the user writes.

import { type FormEvent, useRef, useState } from "react";
import { Clipped } from "../../components/Clipped";
import { Button } from "../../components/controls";
import { Refusal } from "../../components/Dialog";
import { type Entry, Menu } from "../../components/Menu";
import type { LiveCall, Outcome } from "../../ipc/bindings";
import { toServe } from "../../ipc/intents";
import { attempt, send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./mcp.module.css";

/** A result that is being written, with the call that it is for. */
interface Draft {
  live: LiveCall;
  text: string;
  refusal: string | null;
}

export function LiveCalls() {
  const calls = useView((view) => view.mcp.live);
  return calls && <LiveForm calls={calls} />;
}

/** The waiting call that a draft answers. An agent that has timed out often makes the same call again. */
function callFor({ live: { call: own } }: Draft, calls: LiveCall[]) {
  return (
    calls.find(({ call }) => call.id === own.id) ??
    calls.find(({ call }) => call.tool === own.tool && call.arguments === own.arguments)
  );
}

function describe(count: number) {
  if (count === 0) return "No call is waiting.";
  return count === 1 ? "An agent is waiting." : `${count} calls are waiting.`;
}

function LiveForm({ calls }: { calls: LiveCall[] }) {
  const [draft, setDraft] = useState<Draft | null>(null);
  const form = useRef<HTMLFormElement>(null);
  const isAnswering = useRef(false);
  const [first] = calls;
  const waiting = draft ? callFor(draft, calls) : first;
  const live = waiting ?? draft?.live;
  const text = draft?.text ?? "";
  const write = (text: string) => setDraft(live && text !== "" ? { live, text, refusal: null } : null);

  const answer = async (outcome: Outcome, sent = text) => {
    if (!waiting || isAnswering.current) return;
    isAnswering.current = true;
    // The field may go with its call. The focus stays here, so that one more Ctrl+Enter cannot reach the view behind.
    if (calls.length === 1) form.current?.focus();
    const { refusal } = await attempt(toServe({ type: "answer", id: waiting.call.id, outcome, text: sent }));
    isAnswering.current = false;
    setDraft(refusal === null ? null : { live: waiting, text, refusal });
    if (refusal !== null) form.current?.querySelector("textarea")?.focus();
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (text !== "") void answer("result");
  };
  const savedResults = (): Entry[] => [
    ...(live?.saved ?? []).map(([label, text]) => ({ label, run: () => write(text) })),
    Boolean(live?.saved.length) && "-",
    { label: "Send an empty result", run: () => answer("result", "") },
  ];
  return (
    <form
      ref={form}
      className={css.live}
      aria-label="Answer live"
      tabIndex={-1}
      data-own-enter
      onSubmit={submit}
    >
      <div className="row">
        <strong>Answering live</strong>
        <span className="grow muted" role="status">
          {live && !waiting
            ? "The agent stopped waiting for this call. Your text is kept."
            : describe(calls.length)}
        </span>
        <Button className="quiet" onClick={() => send(toServe({ type: "setAnsweringLive", on: false }))}>
          Turn off
        </Button>
      </div>
      {live && (
        <>
          <p className="prose">
            <strong className="mono">{live.call.tool}</strong>{" "}
            <code>
              <Clipped text={live.call.arguments} first={600} />
            </code>
          </p>
          <div className="row">
            <textarea
              className="input mono grow"
              rows={2}
              dir="auto"
              aria-label="Live result"
              spellCheck={false}
              value={text}
              onChange={({ target }) => write(target.value)}
            />
            {waiting ? (
              <>
                <Menu label="Start from a saved result" entries={savedResults}>
                  Saved
                </Menu>
                <Button disabled={text === ""} onClick={() => answer("error")}>
                  Send as an error
                </Button>
                <Button type="submit" className="primary" disabled={text === ""}>
                  Send the result
                </Button>
              </>
            ) : (
              <span className="row">
                {first && (
                  <Button onClick={() => setDraft({ live: first, text, refusal: null })}>
                    Keep it for the next call
                  </Button>
                )}
                <Button onClick={() => setDraft(null)}>Discard</Button>
              </span>
            )}
          </div>
          <Refusal text={draft?.refusal ?? null} />
        </>
      )}
    </form>
  );
}
