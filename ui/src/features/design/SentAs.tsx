import { Button } from "../../components/controls";
import { editProject } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { labelOf } from "../targets";
import * as css from "./design.module.css";

/** Says so in every view while the tools are sent and counted in a client's form. */
export function SentAs() {
  const client = useView((view) => view.project.sendAs);
  if (client === null) return null;
  return (
    <p className={`callout row ${css.sentAs}`} role="status">
      <span className="grow">The tools are sent and counted as {labelOf(client)} would pass them on.</span>
      <Button className="small" onClick={() => send(editProject({ type: "sendAs", client: null }))}>
        Send them as written
      </Button>
    </p>
  );
}
