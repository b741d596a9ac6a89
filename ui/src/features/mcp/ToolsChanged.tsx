import { Button } from "../../components/controls";
import { openDialog } from "../../components/Dialog";
import { server as toServer } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./mcp.module.css";
import { ServersDialog } from "./ServersDialog";

/** A server's word that its tools have changed. The project takes that in only when the user asks. */
export function ToolsChanged() {
  const changed = useView((view) =>
    view.mcp.servers.find(({ toolsChanged, tools }) => toolsChanged && tools > 0),
  );
  if (!changed) return null;
  const refresh = () => {
    openDialog(<ServersDialog first={changed.link} />);
    void send(toServer({ type: "load", id: changed.server.id }));
  };
  return (
    <p className={`${css.toolsChanged} row`} role="status">
      <span className="grow">
        The server <strong>{changed.server.name}</strong> says that its tools have changed.
      </span>
      <Button onClick={refresh}>Refresh them</Button>
    </p>
  );
}
