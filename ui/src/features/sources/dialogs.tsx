import { useEngineDialog } from "../../components/engineDialog";
import { toSource } from "../../ipc/intents";
import { RunDialog } from "./RunDialog";
import { WriteDialog } from "./WriteDialog";

const [RUN, WRITE] = [<RunDialog key="run" />, <WriteDialog key="write" />];

export function useSourceDialogs() {
  useEngineDialog(RUN, ({ sources }) => sources.run !== null, toSource({ type: "close" }));
  useEngineDialog(WRITE, ({ sources }) => sources.write !== null, toSource({ type: "close" }));
}
