import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton, Select } from "../components/controls";
import { FormDialog } from "../components/Dialog";
import type { Target } from "../ipc/bindings";
import { useView } from "../ipc/store";

export function AskSeveralDialog() {
  const connections = useView((view) => view.connections).map(({ connection }) => connection);
  const chosen = useView((view) => view.repliesFrom) ?? "";
  const other = connections.find(({ id }) => id !== chosen)?.id ?? chosen;
  const [targets, setTargets] = useState<Target[]>(
    [chosen, other].map((connection) => ({ connection, model: null })),
  );
  return (
    <FormDialog
      title="Ask several models"
      about="Each gets the same conversation. Their replies show side by side, as branches."
      action={`Send ${targets.length} requests`}
      disabled={targets.length < 2}
      intent={() => ({ type: "ask", targets })}
      beside={
        <Button onClick={() => setTargets([...targets, { connection: chosen, model: null }])}>
          <Plus /> Another
        </Button>
      }
    >
      {targets.map((target, index) => (
        <div key={index} className="target">
          <Select
            label={`Connection ${index + 1}`}
            value={target.connection}
            options={connections.map(({ id, name }) => [id, name] as const)}
            onChange={(connection) => setTargets(targets.with(index, { connection, model: null }))}
          />
          <input
            className="input"
            aria-label={`Model ${index + 1}`}
            spellCheck={false}
            placeholder={connections.find(({ id }) => id === target.connection)?.model ?? "Its usual model"}
            value={target.model ?? ""}
            onChange={(event) =>
              setTargets(targets.with(index, { ...target, model: event.target.value.trim() || null }))
            }
          />
          <IconButton
            icon={X}
            label={`Remove model ${index + 1}`}
            onClick={() => setTargets(targets.toSpliced(index, 1))}
          />
        </div>
      ))}
    </FormDialog>
  );
}
