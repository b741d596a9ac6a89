import { type FormEvent, useState } from "react";
import { Button, Checkbox } from "../../components/controls";
import { Dialog, openDialog } from "../../components/Dialog";
import { counted } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { PreviewContent } from "../../ipc/bindings";
import { server } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { ServersDialog } from "../mcp";
import * as css from "./previews.module.css";

/** Offers the servers of an MCP client's config that was given to Import. */
export function ServersOfferDialog({ servers, notes }: Extract<PreviewContent, { type: "servers" }>) {
  const [picked, setPicked] = useState(servers.flatMap(({ isKnown }, index) => (isKnown ? [] : [index])));
  const add = async (event: FormEvent) => {
    event.preventDefault();
    const { output } = await send(server({ type: "addOffered", picked }));
    if (output?.type === "savedServer") openDialog(<ServersDialog first={output.id} />);
  };
  return (
    <Dialog
      wide
      title="Add the servers of this config"
      about="An MCP client's config holds no tools. Its servers do, and nothing runs until you allow it."
    >
      <form onSubmit={add}>
        <ul className={css.picks}>
          {servers.map(({ name, target, isKnown }, index) => (
            <li key={index}>
              <Checkbox
                checked={picked.includes(index)}
                onChange={(on) => setPicked(on ? [...picked, index] : picked.filter((one) => one !== index))}
              >
                <span className="mono ellipsis">{name}</span>
              </Checkbox>
              {isKnown && <span className="badge">name taken</span>}
              <span className="grow muted mono ellipsis">{target}</span>
            </li>
          ))}
        </ul>
        {notes.length > 0 && (
          <p className="prose hint">
            <Words text={notes.join("\n")} />
          </p>
        )}
        <footer>
          <span className="grow muted">They go to your settings, and their secrets to the keychain.</span>
          <Button type="submit" className="primary" disabled={picked.length === 0}>
            Add {counted(picked.length, "server")}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
