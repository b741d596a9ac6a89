import { type FormEvent, useState } from "react";
import { Button, Labelled, Select } from "../../components/controls";
import { closeDialog, Dialog, openDialog, Refusal } from "../../components/Dialog";
import { counted } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { AgentView } from "../../ipc/bindings";
import { copyText, toAgent } from "../../ipc/intents";
import { attempt, send } from "../../ipc/queue";
import { catalog, currentView, useView } from "../../ipc/store";
import * as css from "./agent.module.css";

const SHELLS = [
  ["posix", "bash or zsh"],
  ["powershell", "PowerShell"],
] as const;

/** Starts the proxy, unless it is running, and shows how to point an agent at it. */
export async function connectAgent() {
  const { refusal } = await send(() =>
    currentView().agent ? { type: "sync" } : toAgent({ type: "connect", upstream: null }),
  );
  if (!refusal) openDialog(<AgentDialog />);
}

function AgentDialog() {
  const agent = useView((view) => view.agent);
  const [shell, setShell] = useState<(typeof SHELLS)[number][0]>("posix");
  if (!agent) return null;
  const text = agent.variables
    .map(([name, value]) => (shell === "posix" ? `export ${name}=${value}\n` : `$env:${name} = "${value}"\n`))
    .join("");
  const tone = agent.received === 0 ? "" : agent.notes.length > 0 ? "warn" : "good";
  return (
    <Dialog
      wide
      title="Connect an agent"
      about="Set these variables and start your agent as usual. Its conversations appear in Step as they happen."
    >
      <pre className={css.agentVariables}>{text}</pre>
      <p className="muted">{agent.privacy}</p>
      <div role="status" className={`callout ${tone}`}>
        {agent.received > 0 && <p>Recorded {counted(agent.received, "request")}.</p>}
        {agent.notes.map((note) => (
          <p key={note} className="prose">
            <Words text={note} />
          </p>
        ))}
      </div>
      <Upstream agent={agent} />
      <footer>
        <Select label="Shell" value={shell} options={SHELLS} onChange={setShell} />
        <span className="grow" />
        <Button onClick={closeDialog}>Done</Button>
        <Button className="primary" onClick={() => copyText(text)}>
          Copy the variables
        </Button>
      </footer>
    </Dialog>
  );
}

function Upstream({ agent: { upstream, providers } }: { agent: AgentView }) {
  const [dialect, setDialect] = useState(upstream?.[0] ?? providers[0]);
  const [address, setAddress] = useState(upstream?.[1] ?? "");
  const [refusal, setRefusal] = useState<string | null>(null);
  if (dialect === undefined) return null;
  const options = providers.map(
    (id) => [id, catalog().dialects.find((known) => known.id === id)?.provider ?? id] as const,
  );
  const use = async (event: FormEvent) => {
    event.preventDefault();
    setRefusal((await attempt(toAgent({ type: "connect", upstream: [dialect, address] }))).refusal);
  };
  return (
    <details open={upstream !== null}>
      <summary>Send one provider's requests to another server</summary>
      <form className="stack" onSubmit={use}>
        <Labelled
          label="Upstream"
          hint="An agent that is connected stays so, and its next request goes there."
        >
          <span className={`row ${css.upstream}`}>
            <Select label="Provider" value={dialect} options={options} onChange={setDialect} />
            <input
              className="input mono grow"
              aria-label="Upstream address"
              placeholder="http://localhost:8080/v1"
              spellCheck={false}
              value={address}
              onChange={({ target }) => setAddress(target.value)}
            />
            <Button type="submit">Use it</Button>
          </span>
        </Labelled>
        <Refusal text={refusal} />
      </form>
    </details>
  );
}
