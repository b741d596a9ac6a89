// The files and commands that the tools came from: their rows in the sidebar, and the offer to take in a change.

import { FileCode } from "lucide-react";
import { Button } from "../../components/controls";
import * as list from "../../components/ListRow.module.css";
import { Menu } from "../../components/Menu";
import { toSource } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { writeTo } from "./actions";

export function SourceRows() {
  return useView((view) => view.sources.all).map(({ name, writeTo: path }) => (
    <div key={name} className={list.listRow}>
      <Menu
        label={`Source ${name}`}
        className={list.open}
        entries={() => [
          { label: "Write to code…", hint: "Shows the change first", run: () => writeTo(path) },
          { label: "Refresh", hint: "Your edits stay", run: () => send(toSource({ type: "refresh", name })) },
          { label: "Stop following it", run: () => send(toSource({ type: "forget", name })) },
        ]}
      >
        <FileCode /> <span className="ellipsis grow">{name}</span>
      </Menu>
    </div>
  ));
}

export function ChangedSource() {
  const name = useView((view) => view.sources.all.find(({ hasChanged }) => hasChanged)?.name);
  if (name === undefined) return null;
  return (
    <div className="banner callout row" role="status">
      <span className="grow">
        <code>{name}</code> has changed. A refresh takes in its changes and keeps your edits.
      </span>
      <Button onClick={() => send(toSource({ type: "refresh", name }))}>Refresh</Button>
      <Button className="quiet" onClick={() => send(toSource({ type: "dismiss", name }))}>
        Not now
      </Button>
    </div>
  );
}
