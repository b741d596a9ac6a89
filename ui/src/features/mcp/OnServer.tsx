import { Play } from "lucide-react";
import { Button, Checkbox } from "../../components/controls";
import { openDialog, Refusal } from "../../components/Dialog";
import { server as toServer } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { ServersDialog } from "./ServersDialog";

/** Offers to run a call on the MCP server that its tool came from. */
export function OnServer({ call, stop }: { call: number; stop: () => unknown }) {
  const remote = useView((view) => view.mcp.calls[call]);
  if (!remote) return null;
  const { server, allowed, hints, trusted, running, failure } = remote;
  const run = () =>
    allowed ? send(toServer({ type: "run", call })) : openDialog(<ServersDialog first={server} />);
  return (
    <>
      <div className="row">
        {running ? (
          <Button key="stop" onClick={stop}>
            Stop the call
          </Button>
        ) : (
          <Button onClick={run}>
            <Play /> Run on the server{!allowed && "…"}
          </Button>
        )}
        <span className="hint grow">
          {running ? `Waiting for ${server}…` : `It really runs, on ${server}.`}{" "}
          {!running && hints.length > 0 && `The server says that it ${hints.join(", and ")}.`}
        </span>
        {allowed && (
          <Checkbox
            title="Run on may call this tool without a press"
            checked={trusted}
            onChange={(trusted) => send(toServer({ type: "trust", call, trusted }))}
          >
            Always allow
          </Checkbox>
        )}
      </div>
      <Refusal text={failure} />
    </>
  );
}
