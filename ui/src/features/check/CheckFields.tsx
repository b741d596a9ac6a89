import { CommitField } from "../../components/CommitField";
import { counted } from "../../components/numbers";
import { TextField } from "../../components/TextField";
import { Words } from "../../components/Words";
import type { CheckRow } from "../../ipc/bindings";
import type { LazyIntent } from "../../ipc/queue";
import * as css from "./check.module.css";

interface Props {
  row: CheckRow;
  /** What the check is called in the labels of its fields, such as “check 3”. */
  label: string;
  edit: (type: "setPrompt" | "setExpectation", text: string) => LazyIntent;
}

/** A check's prompt and expectation, and why it fails if it does. */
export function CheckFields({
  row: { name, prompt, history, expect, flaw, writtenBy, request, cells },
  label,
  edit,
}: Props) {
  const problem = flaw ?? cells?.[1].find(({ reason }) => reason !== null)?.reason;
  return (
    <>
      {(name || history > 0) && (
        <p className="hint ellipsis">{name || `After ${counted(history, "step")}`}</p>
      )}
      {(prompt !== "" || history === 0 || flaw !== null) && (
        <TextField
          bare
          label={`Prompt of ${label}`}
          spot={`prompt of ${label}`}
          value={prompt}
          intent={(text) => edit("setPrompt", text)}
        />
      )}
      <CommitField
        className={`mono ${css.expect}`}
        label={`Expectation of ${label}`}
        value={expect}
        intent={(text) => edit("setExpectation", text)}
      />
      {writtenBy && (
        <span className="badge" title={`Written by ${writtenBy}`}>
          model-written
        </span>
      )}
      {request && (
        <span className="badge" title="It sends the agent's own request, with your edits to those tools">
          {request[0]}, {counted(request[1], "tool")}
        </span>
      )}
      {problem && (
        <p className={`hint prose ${flaw ? "error" : ""}`}>
          <Words text={problem} />
        </p>
      )}
    </>
  );
}
