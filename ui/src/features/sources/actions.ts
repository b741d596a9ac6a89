import { toSource, withPath } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { currentView } from "../../ipc/store";

export const chooseCodeFolder = () =>
  withPath("folder", "The folder of the tools' code", (path) => toSource({ type: "previewWrite", path }));

/** Asks for the folder unless `path` is known. */
export const writeTo = (path: string | null) =>
  path ? send(toSource({ type: "previewWrite", path })) : chooseCodeFolder();

export function writeToCode() {
  const [path = null, ...others] = new Set(currentView().sources.all.map(({ writeTo }) => writeTo));
  return writeTo(others.length === 0 ? path : null);
}
