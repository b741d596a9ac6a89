import type { Connection, Host } from "../../ipc/bindings";
import { dialectEntry } from "../../ipc/dialects";

export function blankConnection(host: Host): Connection {
  return {
    id: "",
    name: host.id === "compatible" ? "My server" : host.label,
    host: host.id,
    dialect: dialectEntry(host.dialects[0]).id,
    baseUrl: host.baseUrl,
    model: null,
    key: { in: host.keyVariable === null ? "none" : "keychain" },
    token: false,
    stream: true,
    timeoutSeconds: 300,
  };
}
