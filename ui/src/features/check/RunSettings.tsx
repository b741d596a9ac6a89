import { useState } from "react";
import { Labelled } from "../../components/controls";
import { FormDialog } from "../../components/Dialog";
import type { CheckSettings } from "../../ipc/bindings";
import { checking } from "../../ipc/intents";
import { Targets } from "../connections";

const NUMBERS = {
  repeats: { label: "Repeats", hint: "A model does not always reply the same.", step: 1 },
  concurrency: { label: "At once", hint: "How many requests go together.", step: 1 },
  cap: {
    label: "Spending cap",
    hint: "In US dollars for one run, by the model table's prices.",
    step: "any",
  },
  tolerance: {
    label: "Tolerance",
    hint: "A change of this many percentage points does not matter.",
    step: "any",
  },
};

export function RunSettings({ saved }: { saved: CheckSettings }) {
  const [settings, setSettings] = useState(saved);
  const change = (part: Partial<CheckSettings>) => setSettings({ ...settings, ...part });
  return (
    <FormDialog
      title="Models and repeats"
      about="Each check runs on each model, several times."
      action="Save"
      intent={() => checking({ type: "configure", checking: settings })}
    >
      <Labelled
        label="Models"
        hint={settings.targets.length === 0 && "The one under “Replies from”, unless you list some here."}
      >
        <Targets targets={settings.targets} onChange={(targets) => change({ targets })} />
      </Labelled>
      {(["repeats", "concurrency", "cap", "tolerance"] as const).map((name) => (
        <NumberSetting key={name} name={name} saved={saved} onChange={change} />
      ))}
    </FormDialog>
  );
}

interface NumberProps {
  name: keyof typeof NUMBERS;
  saved: CheckSettings;
  onChange: (change: Partial<CheckSettings>) => unknown;
}

export function NumberSetting({ name, saved, onChange }: NumberProps) {
  const { label, hint, step } = NUMBERS[name];
  const change = (field: HTMLInputElement) =>
    field.validity.valid && onChange({ [name]: field.value === "" ? null : field.valueAsNumber });
  return (
    <Labelled label={label} hint={hint}>
      <input
        className="input short"
        type="number"
        aria-label={label}
        min={0}
        step={step}
        required={name !== "cap"}
        defaultValue={saved[name] ?? ""}
        onChange={({ target }) => change(target)}
      />
    </Labelled>
  );
}
