// "Should have called…": makes a check that expects the call which a reply ought to have been.

import { Arguments } from "../../components/Arguments";
import { Labelled, Select } from "../../components/controls";
import { FormDialog } from "../../components/Dialog";
import { useEngineDialog } from "../../components/engineDialog";
import type { RightCallIntent } from "../../ipc/bindings";
import { checking } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";

export const toRightCall = (intent: RightCallIntent) => checking({ type: "rightCall", intent });

const DIALOG = <RightCallDialog />;

export const useRightCallDialog = () =>
  useEngineDialog(DIALOG, (view) => Boolean(view.step?.rightCall), toRightCall({ type: "cancel" }));

function RightCallDialog() {
  const call = useView((view) => view.step?.rightCall);
  if (!call) return null;
  const { choices, tool, expects } = call;
  return (
    <FormDialog
      title="Should have called…"
      about="The check sends the conversation up to this reply, and expects this call in its place."
      action="Make the check"
      disabled={expects === null || call.arguments?.findings.some(({ severity }) => severity === "error")}
      intent={() => toRightCall({ type: "makeCheck" })}
      beside={
        <span className="grow muted ellipsis" title={expects ?? undefined}>
          {expects !== null && (
            <>
              Expects <code>{expects}</code>
            </>
          )}
        </span>
      }
    >
      <Labelled label="Tool">
        <Select<string | null>
          label="The right tool"
          value={tool}
          options={[...choices.map((name) => [name, name] as const), [null, "No tool"]]}
          onChange={(tool) => send(toRightCall({ type: "choose", tool }))}
        />
      </Labelled>
      {call.arguments && (
        <section className="card" key={tool}>
          <Arguments
            title={<h2>Arguments</h2>}
            actions={<span className="hint">Those left out may have any value.</span>}
            value={call.arguments}
            edit={(edit) => toRightCall({ type: "editArguments", edit })}
          />
        </section>
      )}
    </FormDialog>
  );
}
