// The checks, each with how it did in the run on show.

import { PencilLine, Plus, X } from "lucide-react";
import { memo, useState } from "react";
import { Button, Checkbox, IconButton } from "../../components/controls";
import { FormDialog, openDialog } from "../../components/Dialog";
import { Menu } from "../../components/Menu";
import { counted } from "../../components/numbers";
import { type Measured, RowsInSight } from "../../components/RowsInSight";
import { type AtRow, useAtRow } from "../../components/rows";
import type { Cell, CheckRow, CheckView, ProjectEdit } from "../../ipc/bindings";
import { checking, design, editProject, withPath } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { currentView, useView } from "../../ipc/store";
import { offerConversations, planDraft, useWantedCheck } from "./actions";
import { CheckFields } from "./CheckFields";
import * as css from "./check.module.css";

const FORMS = [
  ["get_weather", "this call, and no other"],
  ["get_weather, get_time", "these, in any order"],
  ["find_city then get_weather", "these, in this order, through saved results"],
  ["get_weather within 3 steps", "this call, perhaps after other look-ups"],
  ['get_weather(city = "Oslo")', "an argument equal to a value"],
  ['…(unit in ["C", "F"], city ~ "^Os")', "one of several, or matching"],
  ["no call", "a reply in text"],
  ["never delete_account", "anything but this tool"],
  ["valid", "every call fits its schema"],
  ['answer "sunny"', "text in the final answer, through saved results"],
];

const importFile = () =>
  withPath("file", "Checks in CSV or from BFCL", (path) => design({ type: "importFile", path }));
const imports = () => [
  { label: "From a file…", hint: "CSV or BFCL", run: importFile },
  { label: "From conversations", hint: "What real models did", run: offerConversations },
];
const showMore = () => send(checking({ type: "showMore" }));
const add = () => openDialog(<AddChecksDialog />);

export function CheckTable({ view, models }: { view: CheckView; models: string[] }) {
  const { count, rows, hasMoreRows, anyFailing } = view;
  const onlyFailing = useView((view) => view.options.check.onlyFailing);
  const at = useAtRow(rows);
  const wanted = useWantedCheck();
  const isHalfWritten = useView((view) => view.project.typedChecks !== "");
  const actions = (
    <>
      <Menu label="Import" entries={imports}>
        Import
      </Menu>
      <Button onClick={() => planDraft()}>Draft checks…</Button>
      <Button className={count === 0 ? "primary" : ""} onClick={add}>
        {isHalfWritten ? <PencilLine /> : <Plus />} Add checks
      </Button>
    </>
  );
  if (count === 0) {
    return (
      <section className="card empty">
        <h1>Measure how a model chooses</h1>
        <p>
          A check is a prompt and what should happen. Type some, have a model draft them, or import them from
          a file or from your conversations.
        </p>
        <div className="row">{actions}</div>
      </section>
    );
  }
  return (
    <section className="card">
      <header>
        <h2 className="grow">{counted(count, "check")}</h2>
        {(onlyFailing || anyFailing) && (
          <Checkbox checked={onlyFailing} onChange={(on) => send(checking({ type: "showOnlyFailing", on }))}>
            Only those that fail
          </Checkbox>
        )}
        {actions}
      </header>
      <Uncovered tools={view.uncovered} />
      <table className={`table ${css.checks}`}>
        <thead>
          <tr>
            <th>Prompt, and what should happen</th>
            {models.map((model, index) => (
              <th key={index} className={css.cell}>
                {model}
              </th>
            ))}
            <td className={css.end} />
          </tr>
        </thead>
        <RowsInSight
          rows={rows}
          wanted={rows.find(({ index }) => index === wanted)}
          usualHeight={53}
          onEnd={hasMoreRows ? showMore : undefined}
        >
          {(row, measured) => <Row key={row.id} {...measured} at={at} row={row} models={models.length} />}
        </RowsInSight>
      </table>
    </section>
  );
}

function Uncovered({ tools }: { tools: string[] }) {
  if (tools.length === 0) return null;
  return (
    <details className={css.uncovered}>
      <summary>No check covers {counted(tools.length, "tool")}</summary>
      <p className="mono">{tools.join(", ")}</p>
      <Button onClick={() => planDraft(true)}>Draft for these…</Button>
    </details>
  );
}

interface RowProps extends Measured {
  at: AtRow;
  row: CheckRow;
  models: number;
}

const Row = memo(({ at, row, models, ...measured }: RowProps) => {
  const edit = (make: (check: number) => ProjectEdit) =>
    at(row.id, (position) => editProject(make(currentView().check?.rows[position]?.index ?? row.index)));
  const { index, cells } = row;
  return (
    <tr {...measured}>
      <td>
        <CheckFields
          row={row}
          label={`check ${index + 1}`}
          edit={(type, text) => edit((check) => ({ type, check, text }))}
        />
      </td>
      {Array.from({ length: models }, (_, model) => (
        <td key={model} className={css.cell}>
          {cells && (
            <Outcome
              cell={cells[1][model]}
              open={() => send(checking({ type: "open", check: cells[0], model }))}
            />
          )}
        </td>
      ))}
      <td className={css.end}>
        <IconButton
          icon={X}
          label={`Delete check ${index + 1}`}
          onClick={() => send(edit((check) => ({ type: "deleteCheck", check })))}
        />
      </td>
    </tr>
  );
});

function Outcome({ cell, open }: { cell: Cell | undefined; open: () => void }) {
  if (!cell || cell.passed + cell.failed + cell.ungraded === 0) return null;
  const { passed, failed, ungraded, reason } = cell;
  const tone = failed > 0 ? (passed > 0 ? "warn" : "bad") : passed > 0 ? "good" : "";
  return (
    <button
      type="button"
      className={`badge ${tone}`}
      title={`${reason ?? "Passed"}. Open it in Step.`}
      onClick={open}
    >
      {passed + failed === 0
        ? "not graded"
        : `${failed > 0 ? "✗" : "✓"} ${passed}/${passed + failed}${ungraded > 0 ? ` +${ungraded}?` : ""}`}
    </button>
  );
}

/** What is typed is saved with the project's drafts, until it has been added. */
export function AddChecksDialog() {
  const [text, showText] = useState(currentView().project.typedChecks);
  const setText = (text: string) => {
    showText(text);
    void send(checking({ type: "typeChecks", text }), showText);
  };
  const intent = () => {
    void send({ type: "showView", view: "check" });
    return editProject({ type: "addChecks", text });
  };
  return (
    <FormDialog
      wide
      title="Add checks"
      about="One on each line: the prompt, then =>, then what should happen. Join several demands with ;"
      action="Add"
      disabled={text.trim() === ""}
      intent={intent}
      onDone={() => setText("")}
    >
      <textarea
        className="input mono"
        rows={8}
        aria-label="Checks"
        placeholder={'Is it raining in Oslo? => get_weather(city = "Oslo"); valid\nSay hello. => no call'}
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <dl className={css.forms}>
        {FORMS.map(([form, meaning]) => (
          <div key={form}>
            <dt className="mono">{form}</dt>
            <dd className="muted">{meaning}</dd>
          </div>
        ))}
      </dl>
    </FormDialog>
  );
}
