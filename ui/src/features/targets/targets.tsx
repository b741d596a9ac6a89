// Choosing where the tools will run, and naming those places.

import { Checkbox } from "../../components/controls";
import { Dialog, openDialog } from "../../components/Dialog";
import type { TargetId, TargetKind } from "../../ipc/bindings";
import { editProject } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { catalog, useView } from "../../ipc/store";
import * as css from "./targets.module.css";

const KINDS: [TargetKind, string][] = [
  ["dialect", "Providers' APIs"],
  ["host", "Hosts"],
  ["client", "MCP clients"],
];

export const labelOf = (target: TargetId) =>
  catalog().targets.find(({ id }) => id === target)?.label ?? target;

/** A provider's name stands for its dialects where all of them are among `targets`. */
export function targetsInWords(targets: TargetId[]): string {
  const { dialects } = catalog();
  const name = (target: TargetId) => {
    const provider = dialects.find(({ id }) => id === target)?.provider;
    const kin = dialects.filter((other) => other.provider === provider);
    return provider && kin.every(({ id }) => targets.includes(id)) ? provider : labelOf(target);
  };
  return [...new Set(targets.map(name))].join(", ");
}

export const chooseTargets = () => openDialog(<TargetsDialog />);

function TargetsDialog() {
  const { chosen, targets } = useView((view) => view.findings);
  return (
    <Dialog title="Targets" about="Say where these tools will run. The findings are then about those places.">
      <div className={css.targets}>
        {KINDS.map(([kind, title]) => (
          <fieldset key={kind}>
            <legend>{title}</legend>
            {catalog()
              .targets.filter((target) => target.kind === kind)
              .map(({ id, label }) => (
                <Checkbox
                  key={id}
                  checked={chosen.includes(id)}
                  onChange={(chosen) => send(editProject({ type: "setTarget", target: id, chosen }))}
                >
                  {label}
                </Checkbox>
              ))}
          </fieldset>
        ))}
      </div>
      <p className="hint">
        {chosen.length === 0
          ? `With none chosen, the tools are judged for ${targetsInWords(targets)}.`
          : "The choice is saved with the project, and the command line follows it too."}
      </p>
    </Dialog>
  );
}
