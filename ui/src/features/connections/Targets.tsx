import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton, Select } from "../../components/controls";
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
  // This list is the page's own until its dialog is sent, so the page numbers the rows.
  const [keys, setKeys] = useState(() => [...targets.keys()]);
  const add = (connection: string) => {
    setKeys([...keys, Math.max(-1, ...keys) + 1]);
    onChange([...targets, { connection, model: null }]);
  };
  const remove = (index: number) => {
    setKeys(keys.toSpliced(index, 1));
    onChange(targets.toSpliced(index, 1));
  };
  return (
    <div className={css.targets}>
      {targets.map((target, index) => (
        <div key={keys[index]} className={css.target}>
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
          <IconButton icon={X} label={`Remove model ${index + 1}`} onClick={() => remove(index)} />
        </div>
      ))}
      <div>
        <Button disabled={!usual} onClick={() => usual && add(usual)}>
          <Plus /> {targets.length > 0 ? "Another" : "A model"}
        </Button>
      </div>
    </div>
  );
}
