import { run } from "../../components/commands";
import { type Entry, Menu } from "../../components/Menu";
import { toConnections } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { catalog, useView } from "../../ipc/store";
import * as css from "./connections.module.css";
import { connectTo, isLocal } from "./local";

export function ReplierPicker() {
  const connections = useView((view) => view.connections).map(({ connection }) => connection);
  const chosen = useView((view) => view.repliesFrom);
  const choice = (id: string | null, label: string) => ({
    label,
    checked: id === chosen,
    run: () => send(toConnections({ type: "setRepliesFrom", id })),
  });
  const unused = catalog().hosts.filter(
    (host) => isLocal(host) && !connections.some((known) => known.host === host.id),
  );
  const me = "Me (no key needed)";
  const entries = (): Entry[] => [
    choice(null, me),
    ...connections.map(({ id, name }) => choice(id, name)),
    unused.length > 0 && "On this computer",
    ...unused.map((host) => ({
      label: host.label,
      hint: new URL(host.baseUrl).host,
      run: () => connectTo(host),
    })),
    "-",
    { label: "Connections…", run: () => run("connections") },
  ];
  return (
    <div className={css.picker}>
      <span>Replies from</span>
      <Menu label="Replies from" entries={entries}>
        <span className="ellipsis">{connections.find(({ id }) => id === chosen)?.name ?? me}</span>
      </Menu>
    </div>
  );
}
