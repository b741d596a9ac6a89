import { useState } from "react";
import { FormDialog } from "../../components/Dialog";
import type { ModelChoice } from "../../ipc/bindings";
import { step } from "../../ipc/intents";
import { useView } from "../../ipc/store";
import { Targets } from "./Targets";

export function AskSeveralDialog() {
  const connections = useView((view) => view.connections).map(({ connection }) => connection);
  const chosen = useView((view) => view.repliesFrom) ?? "";
  const other = connections.find(({ id }) => id !== chosen)?.id ?? chosen;
  const [targets, setTargets] = useState<ModelChoice[]>(
    [chosen, other].map((connection) => ({ connection, model: null })),
  );
  return (
    <FormDialog
      title="Ask several models"
      about="Each gets the same conversation. Their replies show side by side, as branches."
      action={`Send ${targets.length} requests`}
      disabled={targets.length < 2}
      intent={() => step({ type: "ask", targets })}
    >
      <Targets targets={targets} onChange={setTargets} />
    </FormDialog>
  );
}
