import { design, toSource, withPath } from "../../ipc/intents";
import { send } from "../../ipc/queue";

export const writeToCode = () => send(toSource({ type: "previewWrite", path: null }));

export const readRepository = () =>
  withPath("folder", "The repository", (path) => design({ type: "importFile", path }));
