// A tool's rarer settings, behind one disclosure.

import { X } from "lucide-react";
import { Clipped } from "../../components/Clipped";
import { CommitField } from "../../components/CommitField";
import { Button, Checkbox, IconButton, Labelled, Select } from "../../components/controls";
import { counted } from "../../components/numbers";
import { useAtRow } from "../../components/rows";
import type { ToolOptions, ToolView } from "../../ipc/bindings";
import { useDialect } from "../../ipc/dialects";
import { editTool } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { currentView } from "../../ipc/store";
import * as css from "./design.module.css";

const CALLERS = [
  ["direct", "The model"],
  ["code", "Code that the model writes"],
  ["both", "Both"],
] as const;

export function changeOptions({ id, options }: ToolView, change: Partial<ToolOptions>) {
  return send(() => {
    const { tool } = currentView();
    return editTool(id, {
      type: "setOptions",
      options: { ...(tool?.id === id ? tool.options : options), ...change },
    });
  });
}

export function ToolExtras({ tool }: { tool: ToolView }) {
  const { id, body, examples, results } = tool;
  const { defer = false, cache = false, callers = "direct", openapi = false, loosen = false } = tool.options;
  // A setting shows where the dialect has it, and wherever it is in use.
  const { can } = useDialect();
  const atExample = useAtRow(examples);
  const atResult = useAtRow(results);
  const inUse = [
    defer && "deferred",
    cache && "cache breakpoint",
    callers !== "direct" && "called from code",
    loosen && "loosened",
    tool.breakpoint && "stops Run on",
    examples.length > 0 && counted(examples.length, "example"),
    results.length > 0 && counted(results.length, "saved result"),
  ].filter(Boolean);
  return (
    <details className={css.extras}>
      <summary>More{inUse.length > 0 && `: ${inUse.join(", ")}`}</summary>
      <div className="card">
        {(defer || can.deferredTools) && (
          <Labelled
            label="Loading"
            hint="It costs nothing until it is found. Add the provider's tool search too."
          >
            <Checkbox checked={defer} onChange={(defer) => changeOptions(tool, { defer })}>
              Defer until a tool search finds it
            </Checkbox>
          </Labelled>
        )}
        {(cache || can.caching === "breakpoints") && (
          <Labelled label="Cache">
            <Checkbox checked={cache} onChange={(cache) => changeOptions(tool, { cache })}>
              Put a breakpoint after this tool
            </Checkbox>
          </Labelled>
        )}
        {body.type === "custom" && (callers !== "direct" || can.codeRunner !== null) && (
          <Labelled label="Called by">
            <Select
              label="Called by"
              value={callers}
              options={CALLERS}
              onChange={(callers) => changeOptions(tool, { callers })}
            />
          </Labelled>
        )}
        {body.type === "custom" && (examples.length > 0 || can.inputExamples) && (
          <Labelled label="Input examples">
            {examples.map(({ id: key, value: example }, index) => (
              <div key={key} className={css.kept}>
                <pre>{example}</pre>
                <IconButton
                  icon={X}
                  label={`Remove example ${index + 1}`}
                  onClick={() =>
                    send(atExample(key, (index) => editTool(id, { type: "removeExample", index })))
                  }
                />
              </div>
            ))}
            <Button onClick={() => send(editTool(id, { type: "addExample", arguments: body.trial.text }))}>
              Add the arguments tried above
            </Button>
          </Labelled>
        )}
        {body.type === "custom" && (openapi || can.openapiSchemas) && (
          <Labelled label="Schema field">
            <Checkbox checked={openapi} onChange={(openapi) => changeOptions(tool, { openapi })}>
              Use the parameters field, a subset of OpenAPI
            </Checkbox>
          </Labelled>
        )}
        {body.type === "custom" && (loosen || tool.options.strict) && (
          <Labelled
            label="Conversion"
            hint="Each loss is listed, and arguments are still checked against this schema."
          >
            <Checkbox checked={loosen} onChange={(loosen) => changeOptions(tool, { loosen })}>
              Let a request give up what the provider refuses
            </Checkbox>
          </Labelled>
        )}
        <Labelled label="Run on">
          <Checkbox
            checked={tool.breakpoint}
            onChange={(breakpoint) => send(editTool(id, { type: "setBreakpoint", breakpoint }))}
          >
            Stop at every call to this tool
          </Checkbox>
        </Labelled>
        <Labelled
          label="Saved results"
          hint={results.length === 0 && "Save one while you write it, at step 3."}
        >
          {results.map(({ id: key, value: [name, when, answer] }) => (
            <div key={key} className={css.kept}>
              <div className="grow">
                {name} {answer.outcome !== "result" && <span className="badge">{answer.outcome}</span>}{" "}
                <CommitField
                  className="mono"
                  label={`Arguments that ${name} answers`}
                  placeholder="for any arguments"
                  value={when}
                  intent={(text) =>
                    atResult(key, (index) => editTool(id, { type: "matchResult", index, text }))
                  }
                />
                <pre className="muted">
                  <Clipped text={answer.text} first={160} />
                </pre>
              </div>
              <IconButton
                icon={X}
                label={`Remove ${name}`}
                onClick={() => send(atResult(key, (index) => editTool(id, { type: "removeResult", index })))}
              />
            </div>
          ))}
        </Labelled>
      </div>
    </details>
  );
}
