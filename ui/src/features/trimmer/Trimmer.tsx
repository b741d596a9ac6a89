import { useEffect, useState } from "react";
import { Checkbox, Labelled } from "../../components/controls";
import { FormDialog, openDialog } from "../../components/Dialog";
import { figure, percent } from "../../components/numbers";
import { Tokens } from "../../components/Tokens";
import { Words } from "../../components/Words";
import type { Trim, TrimField, Trimming } from "../../ipc/bindings";
import { toBudget } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./trimmer.module.css";

const UNTOUCHED: Trim = { dropped: [], page: null, filter: "", minify: false };

const preview = (trimming: Trimming | null) => send(toBudget({ type: "previewTrim", trimming }), "trim");

export function openTrimmer(reply: number, call: number, trim = UNTOUCHED) {
  void preview({ reply, call, trim });
  openDialog(<Trimmer start={{ reply, call, trim }} />);
}

function Trimmer({ start }: { start: Trimming }) {
  const [trim, setTrim] = useState(start.trim);
  const current = useView((view) => view.trimmer);
  // The engine closes the trimmer a moment before the dialog goes.
  const [shown, show] = useState(current);
  if (current && current !== shown) show(current);
  useEffect(() => () => void preview(null), []);
  if (!shown) return null;
  const { tool, fields, before, after, request, refusal, paged, branches } = shown;
  const change = (change: Partial<Trim>) => {
    setTrim({ ...trim, ...change });
    void preview({ ...start, trim: { ...trim, ...change } });
  };
  const keep = (path: string, kept: boolean) =>
    change({ dropped: kept ? trim.dropped.filter((other) => other !== path) : [...trim.dropped, path] });
  return (
    <FormDialog
      wide
      title={`Trim the result of ${tool}`}
      about="Find what the tool should give back, then make your own code do the same."
      action={branches ? "Try on a branch" : "Use the trimmed result"}
      disabled={refusal !== null}
      intent={() => toBudget({ type: "trim", trimming: { ...start, trim } })}
      beside={
        <strong className={`grow ${css.beforeAfter}`} role="status">
          {figure(before)} → {figure(after)} tokens{" "}
          {after < before && <span className="badge good">−{percent(before - after, before)}</span>}
          <span className={`hint ${css.request}`}>
            Next request: {figure(request[0])} → {figure(request[1])}
          </span>
        </strong>
      }
    >
      <div className={css.trimmer}>
        <section aria-label="Fields to keep">
          {fields.length === 0 && <p className="muted">It has no JSON fields.</p>}
          <Fields fields={fields} dropped={trim.dropped} keep={keep} />
        </section>
        <pre>{shown.preview}</pre>
      </div>
      <Labelled
        label="jq filter"
        hint={
          refusal && (
            <span className="error">
              <Words text={refusal} />
            </span>
          )
        }
      >
        <input
          className="input mono"
          aria-label="jq filter"
          spellCheck={false}
          placeholder=".orders | map({order_id, status})"
          value={trim.filter}
          onChange={({ target }) => change({ filter: target.value })}
        />
      </Labelled>
      <Labelled label="Page" hint={paged && <Words text={paged} />}>
        <span className="row">
          Then keep the first
          <input
            className={`input ${css.page}`}
            type="number"
            min={0}
            max={1e9}
            aria-label="Items to keep"
            placeholder="all"
            defaultValue={trim.page ?? ""}
            onChange={({ target }) =>
              change({ page: target.value !== "" && target.validity.valid ? target.valueAsNumber : null })
            }
          />
          of the largest list, or lines of a text
        </span>
      </Labelled>
      <Labelled label="Layout">
        <Checkbox checked={trim.minify} onChange={(minify) => change({ minify })}>
          Minify
        </Checkbox>
      </Labelled>
    </FormDialog>
  );
}

function Fields({
  fields,
  dropped,
  keep,
}: {
  fields: TrimField[];
  dropped: string[];
  keep: (path: string, kept: boolean) => void;
}) {
  return (
    <ul>
      {fields.map(({ name, path, tokens, fields }) => (
        <li key={path}>
          <div className={css.trimField}>
            <Checkbox checked={!dropped.includes(path)} onChange={(kept) => keep(path, kept)}>
              <span className="mono ellipsis">{name}</span>
            </Checkbox>
            <Tokens count={tokens} />
          </div>
          {fields.length > 0 && !dropped.includes(path) && (
            <Fields fields={fields} dropped={dropped} keep={keep} />
          )}
        </li>
      ))}
    </ul>
  );
}
