import { Command } from "cmdk";
import { useState } from "react";
import { flushSync } from "react-dom";
import { type Action, commands } from "../components/commands";
import { Keys } from "../components/controls";
import { closeDialog, Dialog } from "../components/Dialog";
import { toProject } from "../ipc/intents";
import { send } from "../ipc/queue";
import { currentView } from "../ipc/store";

const MOST_IN_A_GROUP = 50;

type Choice = Action & { id: string };

function groups(): [string, Choice[]][] {
  const { sidebar, project } = currentView();
  return [
    ["Commands", commands().filter(({ id }) => id !== "palette")],
    [
      "Tools",
      sidebar.tools.map(({ id, name }) => ({
        id: `tool ${id}`,
        label: name,
        run: () => send({ type: "showTool", tool: id }),
      })),
    ],
    [
      "Conversations",
      sidebar.conversations.map(({ id, title }) => ({
        id: `talk ${id}`,
        label: title,
        run: () => send({ type: "showConversation", id }),
      })),
    ],
    [
      "Recent projects",
      [...new Set([...project.recent, ...project.otherUnfiled.map(([path]) => path)])].map((path) => ({
        id: path,
        label: path,
        run: () => send(toProject({ type: "open", path })),
      })),
    ],
  ];
}

export function Palette({ query = "" }: { query?: string }) {
  const [search, setSearch] = useState(query);
  const words = search.toLowerCase().split(/\s+/);
  const choose = (choice: Choice) => {
    flushSync(closeDialog);
    choice.run();
  };
  return (
    <Dialog title="Search or run" about="Commands, tools, conversations and recent projects.">
      <Command label="Search or run" shouldFilter={false}>
        <Command.Input
          className="input"
          value={search}
          onValueChange={setSearch}
          placeholder="Type to search"
        />
        <Command.List>
          <Command.Empty>Nothing matches.</Command.Empty>
          {groups().map(([heading, choices]) => {
            const found = choices.filter(({ label }) =>
              words.every((word) => `${heading} ${label}`.toLowerCase().includes(word)),
            );
            return (
              found.length > 0 && (
                <Command.Group key={heading} heading={heading}>
                  {found.slice(0, MOST_IN_A_GROUP).map((choice) => (
                    <Command.Item key={choice.id} value={choice.id} onSelect={() => choose(choice)}>
                      {choice.label}
                      {choice.keys && <Keys keys={choice.keys} />}
                    </Command.Item>
                  ))}
                </Command.Group>
              )
            );
          })}
        </Command.List>
      </Command>
    </Dialog>
  );
}
