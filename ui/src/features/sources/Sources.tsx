// The files, commands and servers that the tools came from: their rows in the sidebar, and the offer to take in a change.

import { FileCode, Server } from "lucide-react";
import { Button } from "../../components/controls";
import { openDialog } from "../../components/Dialog";
import * as list from "../../components/ListRow.module.css";
import { Menu } from "../../components/Menu";
import { toSource } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { ServersDialog } from "../mcp";
import { writeToCode } from "./actions";

const ask = (type: "refresh" | "offer" | "dismiss" | "forget", name: string) => () =>
  send(toSource({ type, name }));

export function SourceRows() {
  return useView((view) => view.sources.all).map(({ name, label, server, isUnconfirmed }) => (
    <div key={name} className={list.listRow}>
      <Menu
        label={`Source ${label}`}
        className={list.open}
        entries={() => [
          { label: "Write to code…", hint: "Shows the change first", run: writeToCode },
          { label: "Refresh", hint: "Your edits stay", run: ask("refresh", name) },
          { label: "Add its other tools…", run: ask("offer", name) },
          server !== null && {
            label: "Its settings…",
            run: () => openDialog(<ServersDialog first={server} />),
          },
          { label: "Stop following it", run: ask("forget", name) },
        ]}
      >
        {server === null ? <FileCode /> : <Server />} <span className="ellipsis grow">{label}</span>
        {isUnconfirmed && (
          <span
            className="badge"
            title="Edits are written to its code, and have not been read back. Build it, and refresh."
          >
            unchecked
          </span>
        )}
      </Menu>
    </div>
  ));
}

export function ChangedSource() {
  const changed = useView((view) =>
    view.sources.all.find((source) => source.hasChanged || source.hasAnnounced),
  );
  if (!changed) return null;
  const { name, label, hasAnnounced } = changed;
  return (
    <div className="banner callout row" role="status">
      <span className="grow">
        <code>{label}</code> {hasAnnounced ? "says that its tools have changed" : "has changed"}. A refresh
        takes in its changes and keeps your edits.
      </span>
      <Button onClick={ask("refresh", name)}>{hasAnnounced ? "Refresh them" : "Refresh"}</Button>
      {!hasAnnounced && (
        <Button className="quiet" onClick={ask("dismiss", name)}>
          Not now
        </Button>
      )}
    </div>
  );
}
