import { useState } from "react";
import { Button, Checkbox, Labelled } from "../../components/controls";
import { closeDialog, FormDialog } from "../../components/Dialog";
import type { Feature, Model } from "../../ipc/bindings";
import { toConnections } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./connections.module.css";

const FIGURES = [
  ["window", "Most input", "tokens"],
  ["outputLimit", "Most output", "tokens"],
  ["inputPrice", "Input", "$ per million"],
  ["cacheReadPrice", "Cached input", "$ per million"],
  ["cacheWritePrice", "Cache write", "$ per million"],
  ["cacheMinimum", "Cache from", "tokens"],
  ["outputPrice", "Output", "$ per million"],
] as const;

const FEATURES: [Feature, string][] = [
  ["forced-choice", "A forced tool choice"],
  ["strict", "Strict tools"],
  ["effort", "A thinking effort"],
  ["stale-thinking", "Earlier thinking, once the tools change"],
  ["tool-changes", "Tool changes in mid-conversation"],
  ["programmatic-calls", "Calls from code"],
  ["chat-tools", "Tools in Chat Completions"],
  ["chat-tools-with-effort", "Tools in Chat Completions while thinking"],
];

export function ModelDialog() {
  const { id, row, overridden, tableDate } = useView((view) => view.model);
  const unknown = {
    id,
    window: null,
    outputLimit: null,
    inputPrice: null,
    outputPrice: null,
    cacheReadPrice: null,
    cacheWritePrice: null,
    cacheMinimum: null,
    surcharge: null,
    refuses: [],
  };
  const [model, setModel] = useState<Model>(row ?? unknown);
  const refuse = (feature: Feature, on: boolean) =>
    setModel({
      ...model,
      refuses: [...model.refuses.filter((other) => other !== feature), ...(on ? [feature] : [])],
    });
  const source = overridden
    ? "These are your own figures."
    : `From Toolroom's table of ${tableDate}. Your changes lie over it.`;
  return (
    <FormDialog
      title={id}
      about={row ? source : "It is not in the table. It still works; nothing is known to be refused."}
      action="Save"
      intent={() => toConnections({ type: "overrideModel", model })}
      beside={
        overridden && (
          <Button onClick={() => send(toConnections({ type: "resetModel", id: model.id })).then(closeDialog)}>
            Back to the table's
          </Button>
        )
      }
    >
      {FIGURES.map(([field, label, unit]) => (
        <Labelled key={field} label={label}>
          <span className={css.figure}>
            <input
              className="input"
              type="number"
              min={0}
              max={1e9}
              step={unit === "tokens" ? 1 : "any"}
              aria-label={label}
              defaultValue={model[field] ?? ""}
              onChange={({ target }) =>
                setModel({ ...model, [field]: target.value === "" ? null : target.valueAsNumber })
              }
            />
            <span className="muted">{unit}</span>
          </span>
        </Labelled>
      ))}
      <Labelled label="It refuses">
        {FEATURES.map(([feature, label]) => (
          <Checkbox
            key={feature}
            checked={model.refuses.includes(feature)}
            onChange={(on) => refuse(feature, on)}
          >
            {label}
          </Checkbox>
        ))}
      </Labelled>
    </FormDialog>
  );
}
