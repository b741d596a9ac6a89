// The strip under the header while an agent can connect.

import { Button, Checkbox, Select } from "../../components/controls";
import { counted } from "../../components/numbers";
import type { Controls, Pause } from "../../ipc/bindings";
import { toAgent } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { currentView, useView } from "../../ipc/store";
import { connectAgent } from "./AgentDialog";
import { shownRequest } from "./actions";
import * as css from "./agent.module.css";

const change = (change: Partial<Controls>) =>
  send(() => {
    const controls = currentView().agent?.controls;
    return controls
      ? toAgent({ type: "setControls", controls: { ...controls, ...change } })
      : { refusal: null };
  });

export function AgentBar() {
  const agent = useView((view) => view.agent);
  const shown = useView(shownRequest);
  if (!agent) return null;
  const { controls, received, waiting } = agent;
  const elsewhere = waiting.find(
    (request) => request.on !== "provider" && request.conversation !== shown?.conversation,
  );
  return (
    <section className={`${css.agentBar} row`} aria-label="Agent">
      <strong>Agent</strong>
      <span className="muted ellipsis" role="status">
        {received === 0 ? "Nothing has arrived yet." : counted(received, "request")}
      </span>
      {elsewhere && (
        <Button
          className={css.waiting}
          onClick={() => send({ type: "showConversation", id: elsewhere.conversation })}
        >
          Show what is waiting
        </Button>
      )}
      <span className="grow" />
      <PausePicker pause={controls.pause} />
      <Checkbox
        title="You write each reply, and no provider is asked"
        checked={controls.play}
        onChange={(play) => change({ play })}
      >
        Play the model
      </Checkbox>
      <Checkbox
        title="The project's descriptions replace the agent's on their way to the provider"
        checked={controls.useEdits}
        onChange={(useEdits) => change({ useEdits })}
      >
        Use my edits
      </Checkbox>
      <Button className="quiet" onClick={connectAgent}>
        Variables…
      </Button>
      <Button className="quiet" onClick={() => send(toAgent({ type: "disconnect" }))}>
        Disconnect
      </Button>
    </section>
  );
}

function PausePicker({ pause }: { pause: Pause }) {
  const names = useView((view) => view.sidebar.tools).map(({ name }) => name);
  const options: [Pause, string][] = [
    [{ type: "never" }, "Never pause"],
    [{ type: "everyStep" }, "Pause at every step"],
    ...[...new Set([...names, ...(pause.type === "tool" ? [pause.name] : [])])].map(
      (name): [Pause, string] => [{ type: "tool", name }, `Pause at ${name}`],
    ),
  ];
  const chosen = options.find(([option]) => JSON.stringify(option) === JSON.stringify(pause))?.[0] ?? pause;
  return <Select label="Pause" value={chosen} options={options} onChange={(pause) => change({ pause })} />;
}
