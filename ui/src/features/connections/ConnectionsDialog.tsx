import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "../../components/controls";
import { Dialog, Refusal } from "../../components/Dialog";
import { ListRow } from "../../components/ListRow";
import * as layout from "../../components/list-detail.module.css";
import { toConnections } from "../../ipc/intents";
import { attempt } from "../../ipc/queue";
import { catalog, currentView, useView } from "../../ipc/store";
import { blankConnection } from "./blank";
import { ConnectionForm } from "./ConnectionForm";

export function ConnectionsDialog() {
  const connections = useView((view) => view.connections);
  // Saving a new connection gives it an id, and must not start its form afresh.
  const [{ id, form }, show] = useState(() => ({
    id: currentView().repliesFrom ?? connections[0]?.connection.id ?? "",
    form: 0,
  }));
  const shown = connections.find(({ connection }) => connection.id === id);
  const [firstHost] = catalog().hosts;
  const open = (id: string) => show({ id, form: form + 1 });
  const deleted = useView((view) => view.deletedConnection);
  const [refusal, setRefusal] = useState<string | null>(null);
  const undoDelete = async () => {
    const { refusal, output } = await attempt(toConnections({ type: "undoDelete" }));
    setRefusal(refusal);
    if (output?.type === "savedConnection") open(output.id);
  };
  return (
    <Dialog
      wide
      title="Connections"
      about="They are yours, and never part of a project. A key stays in the keychain or the environment."
    >
      <div className={layout.listDetail}>
        <nav aria-label="Connections">
          {connections.map(({ connection }) => (
            <ListRow key={connection.id} current={connection.id === id} onClick={() => open(connection.id)}>
              <span className="ellipsis">{connection.name}</span>
            </ListRow>
          ))}
          <ListRow current={!shown} onClick={() => open("")}>
            <Plus /> New connection
          </ListRow>
        </nav>
        {firstHost && (
          <ConnectionForm
            key={form}
            saved={shown?.connection ?? blankConnection(firstHost)}
            status={shown?.status ?? null}
            onSaved={(id) => show({ id, form })}
            onDeleted={() => open("")}
          />
        )}
      </div>
      {deleted !== null && (
        <p className="callout row deleted">
          <span className="grow">Deleted “{deleted}”. You can bring it back until you quit.</span>
          <Button onClick={undoDelete}>Undo</Button>
        </p>
      )}
      <Refusal text={refusal} />
    </Dialog>
  );
}
