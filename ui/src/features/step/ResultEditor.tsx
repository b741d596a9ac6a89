import { useState } from "react";
import { CodeEditor } from "../../components/CodeEditor";
import { Button, Checkbox, Tabs } from "../../components/controls";
import { FormDialog, openDialog } from "../../components/Dialog";
import { focusSpot, sendThenFocus } from "../../components/focus";
import { type Entry, Menu } from "../../components/Menu";
import { counted } from "../../components/numbers";
import type { CallView, Outcome } from "../../ipc/bindings";
import { step, withPath, write } from "../../ipc/intents";
import { type LazyIntent, send } from "../../ipc/queue";
import { OnServer } from "../mcp";
import { stop } from "./actions";
import { Images } from "./Images";
import { Suggested } from "./Suggested";
import * as css from "./step.module.css";

const OUTCOMES = [
  ["result", "Result"],
  ["error", "Error"],
  ["decline", "Decline"],
] as const;

const HINTS: Record<Outcome, string> = {
  result: "What the tool gives back: text or JSON.",
  error: "What went wrong, and what the model should do instead.",
  decline: "Why the call was not allowed.",
};

interface Props {
  call: CallView;
  trim?: () => void;
}

export function ResultEditor({ call: { index: call, name, answer, saved, findings }, trim }: Props) {
  const outcome = answer?.outcome ?? "result";
  const focus = () => focusSpot(`result ${call}`);
  const thenEdit = (intent: LazyIntent) => sendThenFocus(intent, focus);
  const setOutcome = (outcome: Outcome) => thenEdit(write({ type: "setOutcome", call, outcome }));
  const chooseFile = () =>
    withPath("file", "A text or an image for the result", (path) =>
      step({ type: "useFile", call, path }),
    ).then(focus);
  const savedResults = (): Entry[] => [
    ...saved.map((label, index) => ({
      label,
      run: () => thenEdit(step({ type: "useSavedResult", call, index })),
    })),
    saved.length > 0 && "-",
    { label: "An empty result", run: () => send(write({ type: "setResult", call, text: "" })) },
    {
      label: "Save this result…",
      disabled: !answer,
      run: () => openDialog(<SaveDialog call={call} name={name} />),
    },
  ];
  return (
    <div className={css.resultEditor} data-tone="results">
      <div className="row">
        <Tabs label={`Outcome of ${name}`} value={outcome} options={OUTCOMES} onChange={setOutcome} />
        <span className="grow" />
        <Menu label="Saved results" entries={savedResults}>
          Saved results
        </Menu>
        <Button onClick={chooseFile}>From file…</Button>
        {trim && <Button onClick={trim}>Trim…</Button>}
      </div>
      <OnServer call={call} stop={stop} />
      <CodeEditor
        label={`Result of ${name}`}
        spot={`result ${call}`}
        hint={HINTS[outcome]}
        value={answer?.text ?? ""}
        intent={(text) => write({ type: "setResult", call, text })}
      />
      <Images
        images={answer?.images ?? []}
        of="Result"
        remove={(index) => write({ type: "removeImage", call, index })}
      />
      <Suggested call={call} />
      <div className="row">
        <span className="hint grow cost">
          {!answer && "No result yet."}
          {answer?.text === "" &&
            answer.images.length === 0 &&
            (outcome === "result" ? "An empty result: " : "Write why. ")}
          {answer &&
            answer.tokens !== null &&
            `${counted(answer.tokens, "token")}, sent again with every later request`}
          {answer?.structured &&
            ". It has structured content for MCP clients, which an edit of the text removes."}
        </span>
        {findings.some(({ severity }) => severity === "error") && (
          <Button onClick={() => thenEdit(step({ type: "useValidationError", call }))}>
            Answer with the validation error
          </Button>
        )}
      </div>
    </div>
  );
}

function SaveDialog({ call, name: tool }: { call: number; name: string }) {
  const [name, setName] = useState("");
  const [matched, setMatched] = useState(false);
  return (
    <FormDialog
      title="Save this result"
      about={`It is kept with ${tool}, to answer later calls.`}
      action="Save"
      intent={() => step({ type: "saveResult", call, name, matched })}
    >
      <input
        className="input"
        aria-label="Name"
        placeholder="A name, such as “Not found”"
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <Checkbox checked={matched} onChange={setMatched}>
        Only for calls with these arguments
      </Checkbox>
    </FormDialog>
  );
}
