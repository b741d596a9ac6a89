// Takes the place of Step's action bar while the agent waits in the conversation on show.

import { useEffect, useState } from "react";
import * as bar from "../../components/action-bar.module.css";
import { run } from "../../components/commands";
import { Button, Keys } from "../../components/controls";
import { Menu } from "../../components/Menu";
import type { Fault, WaitingOn, WaitingRequest } from "../../ipc/bindings";
import { toAgent } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import * as css from "./agent.module.css";

const STATES: Record<WaitingOn, [about: string, action: string | null]> = {
  provider: ["The provider has the request.", null],
  pausedRequest: ["Paused before the request goes on.", "Send it on"],
  pausedReply: ["Paused before the reply goes back.", "Send it back"],
  playing: ["You are the model.", "Reply to the agent"],
};

const FAULTS: [Fault, label: string, hint: string][] = [
  ["malformedArguments", "Malformed arguments", "Changes the draft"],
  ["unknownTool", "An unknown tool", "Changes the draft"],
  ["parallelCalls", "Parallel calls", "Changes the draft"],
  ["cutOff", "A cut-off reply", "Sends the draft"],
  ["rateLimit", "A 429", "Sends an error"],
];

export function WaitingBar({ request: { id, on, since, isBeingWritten } }: { request: WaitingRequest }) {
  const [about, action] = STATES[on];
  const faults = () =>
    FAULTS.map(([fault, label, hint]) => ({
      label,
      hint,
      run: () => send(toAgent({ type: "provoke", request: id, fault })),
    }));
  return (
    <div className={`sheet ${bar.actionBar}`}>
      <span className="grow muted">
        {about}{" "}
        {on === "pausedReply" && !isBeingWritten && "Its provider has stored it, so it cannot be edited. "}The
        agent has waited <Elapsed since={since} />.
      </span>
      {isBeingWritten && on !== "pausedRequest" && (
        <Menu label="Provoke" entries={faults}>
          Provoke
        </Menu>
      )}
      {on === "playing" && (
        <Button onClick={() => send(toAgent({ type: "forward", request: id }))}>Ask its provider</Button>
      )}
      {action && (
        <Button key={`${id} ${on}`} className="primary" data-spot="primary" onClick={() => run("primary")}>
          {action} <Keys keys="↵" />
        </Button>
      )}
    </div>
  );
}

function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((now - since) / 1000));
  return (
    <span className={css.elapsed}>
      {seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`}
    </span>
  );
}
