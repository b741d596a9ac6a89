import { Command } from "cmdk";
import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { useEffect, useState } from "react";
import { run } from "../../components/commands";
import * as menu from "../../components/Menu.module.css";
import { design } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./connections.module.css";
import { refreshLocalModels } from "./local";

const MOST_MODELS = 100;

export function ModelPicker() {
  const [open, setOpen] = useState(false);
  const id = useView((view) => view.model.id);
  const connected = useView((view) => view.repliesFrom !== null);
  const agents = useView((view) => view.agentSetup?.model);
  if (agents !== undefined) {
    return (
      <div className={css.picker} title="A recorded or waiting request keeps the agent's own model">
        <span>The agent's model</span>
        <strong className="ellipsis">{agents}</strong>
      </div>
    );
  }
  return (
    <div className={css.picker}>
      <span>{connected ? "Model" : "Count for"}</span>
      <Popover.Root open={open} onOpenChange={setOpen}>
        <Popover.Trigger className="button" aria-label={`Model: ${id}`}>
          <span className="ellipsis">{id}</span>
          <ChevronDown className="caret" />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            className={`${menu.menu} ${css.models}`}
            aria-label="Models"
            align="start"
            sideOffset={4}
          >
            <Models close={() => setOpen(false)} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
    </div>
  );
}

function Models({ close }: { close: () => void }) {
  const [search, setSearch] = useState("");
  const table = useView((view) => view.model.table);
  const status = useView(
    (view) => view.connections.find(({ connection }) => connection.id === view.repliesFrom)?.status,
  );
  useEffect(refreshLocalModels, []);
  const typed = search.trim();
  const listed = status?.type === "worked" ? status.models : [];
  const known = listed.length > 0 || status?.type === "busy" ? listed : table;
  const found = known.filter((id) => id.toLowerCase().includes(typed.toLowerCase())).slice(0, MOST_MODELS);
  const item = (value: string, label: string, act: () => unknown) => (
    <Command.Item key={value} value={value} onSelect={() => [close(), act()]}>
      {label}
    </Command.Item>
  );
  const choose = (model: string) => () => send(design({ type: "setModel", model }));
  return (
    <Command label="Models" shouldFilter={false}>
      <Command.Input
        className="input"
        placeholder="Any model's id"
        value={search}
        onValueChange={setSearch}
      />
      <Command.List>
        {typed === "" && item("…", "Details of this model…", () => run("model"))}
        {found.map((id) => item(id, id, choose(id)))}
        {typed !== "" && !found.includes(typed) && item(typed, `Use “${typed}”`, choose(typed))}
      </Command.List>
    </Command>
  );
}
