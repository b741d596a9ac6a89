// Model servers on the user's own computer, which need no key and so no form.

import type { Host } from "../../ipc/bindings";
import { toConnections } from "../../ipc/intents";
import { notify } from "../../ipc/notices";
import { send } from "../../ipc/queue";
import { catalog, currentView, engine } from "../../ipc/store";
import { blankConnection } from "./blank";

export const isLocal = ({ id, baseUrl }: Host) =>
  id !== "compatible" && baseUrl.startsWith("http://localhost:");

const entryOf = (id: string | null) =>
  currentView().connections.find(({ connection }) => connection.id === id);

/** Saves a connection to the server's usual address, takes replies from it, and says whether it answered. */
export async function connectTo(host: Host) {
  const { output } = await send(
    toConnections({ type: "save", connection: blankConnection(host), key: null, test: true }),
  );
  if (output?.type !== "savedConnection") return;
  const report = () => {
    const status = entryOf(output.id)?.status;
    if (status?.type === "busy") return;
    stop();
    if (status) notify(`${host.label}: ${status.message}`, status.type === "failed" ? "error" : undefined);
  };
  const stop = engine.subscribe(report);
  report();
  await send(toConnections({ type: "setRepliesFrom", id: output.id }));
}

/** A local server's models change often, and asking for them costs nothing. */
export function refreshLocalModels() {
  const connection = entryOf(currentView().repliesFrom)?.connection;
  if (connection && catalog().hosts.some((host) => host.id === connection.host && isLocal(host)))
    void send(toConnections({ type: "test", id: connection.id }));
}
