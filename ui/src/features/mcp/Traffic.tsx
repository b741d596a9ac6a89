// An MCP server's messages and standard error, in the Wire pane.

import { Clipped } from "../../components/Clipped";
import { Scroller, Select } from "../../components/controls";
import type { TrafficEntry, TrafficKind } from "../../ipc/bindings";
import { server as toServer } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./mcp.module.css";

const LABELS: Record<TrafficKind, string> = {
  sent: "sent",
  received: "received",
  stderr: "stderr",
  stray: "not MCP",
};

/** Chooses between the model's request and a server's traffic. It appears once a server has been reached. */
export function TrafficPicker({ className }: { className: string | undefined }) {
  const servers = useView((view) => view.mcp.servers).filter(({ hasTraffic }) => hasTraffic);
  const shown = useView((view) => view.mcp.traffic?.[0] ?? null);
  if (servers.length === 0) return null;
  const options: (readonly [string | null, string])[] = [
    [null, "The request to the model"],
    ...servers.map(({ server }) => [server.id, `MCP traffic with ${server.name}`] as const),
  ];
  return (
    <div className={`${css.trafficPicker} ${className}`}>
      <Select
        label="Traffic on show"
        value={shown}
        options={options}
        onChange={(id) => send(toServer({ type: "showTraffic", id }))}
      />
    </div>
  );
}

export function Traffic({ entries }: { entries: TrafficEntry[] }) {
  const dropped = (entries[0]?.number ?? 1) - 1;
  return (
    <Scroller className={css.traffic} label="The server's traffic">
      <div>
        <p className="hint">
          {entries.length === 0
            ? "Nothing has passed yet."
            : "Secrets are hidden, and none of this is saved."}
          {dropped > 0 && ` The first ${dropped} entries are no longer kept.`}
        </p>
        <ol>
          {entries.map(({ number, kind, text }) => (
            <li key={number} data-kind={kind}>
              <span className="hint">{LABELS[kind]}</span>
              <pre>
                <Clipped text={text} first={400} />
              </pre>
            </li>
          ))}
        </ol>
      </div>
    </Scroller>
  );
}
