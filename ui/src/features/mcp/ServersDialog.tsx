import { Plus } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Button, Labelled } from "../../components/controls";
import { Dialog, Refusal } from "../../components/Dialog";
import { ListRow } from "../../components/ListRow";
import * as layout from "../../components/list-detail.module.css";
import type { Server, ServerView } from "../../ipc/bindings";
import { server as toServer, withPath } from "../../ipc/intents";
import { attempt, send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { ServerStatus } from "./ServerStatus";

const BLANK: Server = {
  id: "",
  name: "",
  target: "",
  variables: "",
  directory: "",
  timeoutSeconds: 60,
  allowed: null,
  trusted: [],
  signedIn: false,
  instructions: null,
};

/** `first` names the server to show, or to add if the settings lack it. */
export function ServersDialog({ first = null }: { first?: string | null }) {
  const servers = useView((view) => view.mcp.servers);
  const [id, show] = useState(() => {
    const named = servers.find(
      ({ server, link }) => first === null || first === link || first === server.name,
    );
    return named?.server.id ?? first ?? "";
  });
  const shown = servers.find(({ server }) => server.id === id);
  const fromConfig = async () => {
    const added = await withPath("file", "An MCP config", (path) =>
      toServer({ type: "addFromConfig", path }),
    );
    if (added?.output?.type === "savedServer") show(added.output.id);
  };
  return (
    <Dialog
      wide
      title="MCP servers"
      about="They are yours, and never part of a project. Nothing runs until you allow it."
    >
      <div className={layout.listDetail}>
        <nav aria-label="Servers">
          {servers.map(({ server }) => (
            <ListRow key={server.id} current={server.id === id} onClick={() => show(server.id)}>
              <span className="ellipsis">{server.name}</span>
            </ListRow>
          ))}
          <ListRow current={!shown} onClick={() => show("")}>
            <Plus /> New server
          </ListRow>
          <ListRow title="Of an MCP client, such as Claude Code, Cursor or VS Code" onClick={fromConfig}>
            <Plus /> From a config file…
          </ListRow>
        </nav>
        <ServerForm key={id} shown={shown} newName={id} onSaved={show} />
      </div>
    </Dialog>
  );
}

interface FormProps {
  /** Absent for a server that is not saved yet. */
  shown: ServerView | undefined;
  newName: string;
  onSaved: (id: string) => void;
}

function ServerForm({ shown, newName, onSaved }: FormProps) {
  const [edits, setEdits] = useState<Partial<Server>>({});
  const [refusal, setRefusal] = useState<string | null>(null);
  const saved = shown?.server ?? { ...BLANK, name: newName };
  const server = { ...saved, ...edits };
  const isEdited = JSON.stringify(server) !== JSON.stringify(saved);
  const isRemote = /^\s*https?:/.test(server.target);
  // A refresh ends by opening another dialog, which would drop whatever was typed meanwhile.
  const readOnly = shown?.isConnecting;
  const save = async (event: FormEvent) => {
    event.preventDefault();
    const { refusal, output } = await attempt(
      toServer({ type: "save", server, was: shown ? saved.id : null }),
    );
    setRefusal(refusal);
    if (output?.type !== "savedServer") return;
    // What was typed may hold a secret. The saved text does not.
    setEdits({});
    onSaved(output.id);
  };
  const field = (key: "name" | "target" | "variables" | "directory", label: string, placeholder: string) => ({
    className: "input mono",
    "aria-label": label,
    placeholder,
    readOnly,
    spellCheck: false,
    value: server[key],
    onChange: ({ target }: { target: { value: string } }) => setEdits({ ...edits, [key]: target.value }),
  });
  const remove = () => send(toServer({ type: "delete", id: saved.id })).then(() => onSaved(""));
  return (
    <div className="stack">
      <form onSubmit={save}>
        <Labelled label="Name">
          <input {...field("name", "Name", "files")} />
        </Labelled>
        <Labelled label="Start" hint="A command or an address. Or paste the config of an MCP client.">
          <textarea
            rows={2}
            {...field("target", "Command or address", "npx -y @modelcontextprotocol/server-memory")}
          />
        </Labelled>
        <Labelled
          label={isRemote ? "Headers" : "Variables"}
          hint={`Secrets go to the keychain. To read one from the environment, write $\{env:NAME}.`}
        >
          <textarea
            rows={2}
            {...field("variables", "Variables", isRemote ? "Authorization: Bearer …" : "NAME=value")}
          />
        </Labelled>
        {!isRemote && (
          <Labelled label="Folder">
            <input {...field("directory", "Folder", "Where the command runs, if that matters")} />
          </Labelled>
        )}
        <Labelled label="Time-out">
          <span className="row">
            <input
              className="input short"
              type="number"
              min={1}
              max={86400}
              required
              readOnly={readOnly}
              aria-label="Time-out in seconds"
              defaultValue={saved.timeoutSeconds}
              onChange={({ target }) => setEdits({ ...edits, timeoutSeconds: target.valueAsNumber })}
            />
            seconds
          </span>
        </Labelled>
        <Refusal text={refusal} />
        <footer>
          {shown && <Button onClick={remove}>Delete</Button>}
          <Button type="submit" className={isEdited || !shown ? "primary" : ""} disabled={!isEdited}>
            Save
          </Button>
        </footer>
      </form>
      {shown && <ServerStatus view={shown} isEdited={isEdited} />}
    </div>
  );
}
