import { Plus, X } from "lucide-react";
import { Button, IconButton, Select } from "../../components/controls";
import { useSlots } from "../../components/slots";
import type { ModelChoice } from "../../ipc/bindings";
import { useView } from "../../ipc/store";
import * as css from "./connections.module.css";

/** A list of models to ask. */
export function Targets({
  targets,
  onChange,
}: {
  targets: ModelChoice[];
  onChange: (targets: ModelChoice[]) => void;
}) {
  const connections = useView((view) => view.connections).map(({ connection }) => connection);
  const usual = useView((view) => view.repliesFrom) ?? connections[0]?.id;
  const slots = useSlots(targets, ({ connection, model }) => `${connection} ${model}`);
  return (
    <div className={css.targets}>
      {slots.map(([target, { key }], index) => (
        <div key={key} className={css.target}>
          <Select
            label={`Connection ${index + 1}`}
            value={target.connection}
            options={connections.map(({ id, name }) => [id, name] as const)}
            onChange={(connection) => onChange(targets.with(index, { connection, model: null }))}
          />
          <input
            className="input"
            aria-label={`Model ${index + 1}`}
            spellCheck={false}
            placeholder={connections.find(({ id }) => id === target.connection)?.model ?? "Its usual model"}
            value={target.model ?? ""}
            onChange={(event) =>
              onChange(targets.with(index, { ...target, model: event.target.value.trim() || null }))
            }
          />
          <IconButton
            icon={X}
            label={`Remove model ${index + 1}`}
            onClick={() => onChange(targets.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div>
        <Button
          disabled={!usual}
          onClick={() => usual && onChange([...targets, { connection: usual, model: null }])}
        >
          <Plus /> {targets.length > 0 ? "Another" : "A model"}
        </Button>
      </div>
    </div>
  );
}
