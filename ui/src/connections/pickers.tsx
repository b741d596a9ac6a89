// The header's two choices: which model to count for, and who replies.

import { ChevronDown } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/controls";
import { later } from "../components/later";
import { type Entry, Menu } from "../components/Menu";
import { send } from "../ipc/queue";
import { useView } from "../ipc/store";
import { run } from "../shell/commands";
import "./connections.css";

const ModelList = later(async () => (await import("./ModelList")).ModelList);

export function ModelPicker() {
  const [opener, setOpener] = useState<HTMLButtonElement>();
  const id = useView((view) => view.model.id);
  const connected = useView((view) => view.repliesFrom !== null);
  return (
    <div className="picker">
      <span>{connected ? "Model" : "Count for"}</span>
      <Button
        aria-label={`Model: ${id}`}
        aria-haspopup="dialog"
        aria-expanded={opener !== undefined}
        onClick={({ currentTarget }) => setOpener(opener ? undefined : currentTarget)}
      >
        <span className="ellipsis">{id}</span>
        <ChevronDown className="caret" />
      </Button>
      {opener && <ModelList button={opener} close={() => setOpener(undefined)} />}
    </div>
  );
}

export function ReplierPicker() {
  const connections = useView((view) => view.connections).map(({ connection }) => connection);
  const chosen = useView((view) => view.repliesFrom);
  const choice = (id: string | null, label: string) => ({
    label,
    checked: id === chosen,
    run: () => send({ type: "setRepliesFrom", id }),
  });
  const me = "Me (no key needed)";
  const entries = (): Entry[] => [
    choice(null, me),
    ...connections.map(({ id, name }) => choice(id, name)),
    "-",
    { label: "Connections…", run: () => run("connections") },
  ];
  return (
    <div className="picker">
      <span>Replies from</span>
      <Menu label="Replies from" entries={entries}>
        <span className="ellipsis">{connections.find(({ id }) => id === chosen)?.name ?? me}</span>
      </Menu>
    </div>
  );
}
