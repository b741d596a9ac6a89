// What an agent's request has besides its history. It stands where the project's settings otherwise do.

import { Clipped } from "../../components/Clipped";
import { counted } from "../../components/numbers";
import type { AgentSetup as Setup } from "../../ipc/bindings";
import * as css from "./agent.module.css";

export function AgentSetup({ setup: { model, system, tools, output } }: { setup: Setup }) {
  const parts = [model, tools.length === 0 ? "no tools" : counted(tools.length, "tool")];
  if (output !== null) parts.push("an output schema");
  return (
    <details className={css.agentSetup}>
      <summary className="muted">The agent's own request: {parts.join(", ")}</summary>
      <dl>
        <dt className="muted">Prompt</dt>
        <dd className="prose" dir="auto">
          {system === "" ? "None" : <Clipped text={system} first={1200} />}
        </dd>
        {tools.length > 0 && (
          <>
            <dt className="muted">Tools</dt>
            <dd className="mono">{tools.join(", ")}</dd>
          </>
        )}
        {output !== null && (
          <>
            <dt className="muted">Output</dt>
            <dd className="mono">{output}</dd>
          </>
        )}
      </dl>
    </details>
  );
}
