import { Command } from "cmdk";
import { Popover } from "radix-ui";
import { useState } from "react";
import { Existing } from "../components/OpenMenu";
import { send } from "../ipc/queue";
import { useView } from "../ipc/store";
import { run } from "../shell/commands";

const MOST_MODELS = 100;

export function ModelList({ button, close }: { button: HTMLButtonElement; close: () => void }) {
  return (
    <Popover.Root open onOpenChange={close}>
      <Popover.Trigger asChild>
        <Existing button={button} />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="menu models"
          aria-label="Models"
          align="start"
          sideOffset={4}
          onCloseAutoFocus={() => document.activeElement === document.body && button.focus()}
        >
          <Models close={close} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Models({ close }: { close: () => void }) {
  const [search, setSearch] = useState("");
  const table = useView((view) => view.model.table);
  const probe = useView(
    (view) => view.connections.find(({ connection }) => connection.id === view.repliesFrom)?.probe,
  );
  const typed = search.trim();
  const known = probe?.type === "worked" && probe.models.length > 0 ? probe.models : table;
  const found = known.filter((id) => id.toLowerCase().includes(typed.toLowerCase())).slice(0, MOST_MODELS);
  const item = (value: string, label: string, act: () => unknown) => (
    <Command.Item key={value} value={value} onSelect={() => [close(), act()]}>
      {label}
    </Command.Item>
  );
  const choose = (model: string) => () => send({ type: "setModel", model });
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
