import { Plus } from "lucide-react";
import { useState } from "react";
import { Dialog } from "../components/Dialog";
import type { Connection, Host } from "../ipc/bindings";
import { catalog, currentView, useView } from "../ipc/store";
import { ConnectionForm } from "./ConnectionForm";

export function blankConnection(host: Host): Connection {
  return {
    id: "",
    name: host.id === "compatible" ? "My server" : host.label,
    host: host.id,
    dialect: host.dialects[0] ?? "openai-chat",
    baseUrl: host.baseUrl,
    model: null,
    key: { in: host.keyVariable === null ? "none" : "keychain" },
    token: false,
    stream: true,
    timeoutSeconds: 300,
  };
}

export function ConnectionsDialog() {
  const connections = useView((view) => view.connections);
  // Saving a new connection gives it an id, and must not start its form afresh.
  const [{ id, form }, show] = useState(() => ({
    id: currentView().repliesFrom ?? connections[0]?.connection.id ?? "",
    form: 0,
  }));
  const shown = connections.find(({ connection }) => connection.id === id);
  const [firstHost] = catalog().hosts;
  const entry = (other: string, label: React.ReactNode) => (
    <div key={other} className="entry" aria-current={other === (shown?.connection.id ?? "")}>
      <button type="button" className="open" onClick={() => show({ id: other, form: form + 1 })}>
        {label}
      </button>
    </div>
  );
  return (
    <Dialog
      className="wide"
      title="Connections"
      about="They are yours, and never part of a project. A key stays in the keychain or the environment."
    >
      <div className="connections-dialog">
        <nav aria-label="Connections">
          {connections.map(({ connection }) =>
            entry(connection.id, <span className="ellipsis">{connection.name}</span>),
          )}
          {entry(
            "",
            <>
              <Plus /> New connection
            </>,
          )}
        </nav>
        {firstHost && (
          <ConnectionForm
            key={form}
            saved={shown?.connection ?? blankConnection(firstHost)}
            probe={shown?.probe ?? null}
            onSaved={(id) => show({ id, form })}
            onDeleted={() => show({ id: "", form: form + 1 })}
          />
        )}
      </div>
    </Dialog>
  );
}
