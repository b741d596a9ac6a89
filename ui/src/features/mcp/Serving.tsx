// Serves this project to a real agent over MCP, and lets the user answer its calls live.

import { useEffect, useState } from "react";
import { Button, Checkbox } from "../../components/controls";
import { Dialog } from "../../components/Dialog";
import { copy, toServe } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";

const setLive = (on: boolean) => send(toServe({ type: "setAnsweringLive", on }));

export function ServeDialog() {
  const live = useView((view) => view.mcp.live !== null);
  const [config, setConfig] = useState<string | null>(null);
  useEffect(
    () =>
      void send({ type: "copy", what: { type: "agentConfig" } }).then(({ output }) =>
        setConfig(output?.type === "exported" ? output.text : null),
      ),
    [],
  );
  return (
    <Dialog
      title="Serve to an agent"
      about="A real agent can use these tools before they are built. Saved results answer it."
    >
      <p>Paste this into the agent's MCP config:</p>
      <pre className="callout">{config}</pre>
      <footer>
        <span className="grow">
          <Checkbox checked={live} onChange={setLive}>
            Answer live: its calls wait here for your result
          </Checkbox>
        </span>
        <Button className="primary" onClick={() => copy({ type: "agentConfig" })}>
          Copy
        </Button>
      </footer>
    </Dialog>
  );
}
