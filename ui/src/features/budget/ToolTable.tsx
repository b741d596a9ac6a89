// What each tool costs beside what it is worth. The table sorts and filters, and acts on the ticked tools at once.

import { ArrowDown, ArrowUp } from "lucide-react";
import { type CSSProperties, useEffect, useState } from "react";
import { Button, Checkbox } from "../../components/controls";
import { Name } from "../../components/Name";
import { counted, figure, wholePercent } from "../../components/numbers";
import { type Measured, RowsInSight } from "../../components/RowsInSight";
import { Tag } from "../../components/Tag";
import { useToolNames } from "../../components/toolNames";
import type { ToolRow } from "../../ipc/bindings";
import { toBudget } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./budget.module.css";

interface Column {
  title: string;
  about: string;
  value: (row: ToolRow) => number | null;
  format: (value: number) => string;
}

const COLUMNS: Column[] = [
  { title: "Tokens", about: "In the next request", value: (row) => row.tokens, format: figure },
  {
    title: "If sent",
    about: "What a tool that is off or deferred would take",
    value: (row) => row.unsent,
    format: figure,
  },
  { title: "Findings", about: "Errors, warnings and advice", value: (row) => row.findings, format: figure },
  {
    title: "Calls",
    about: "By real models, in this project's conversations",
    value: (row) => row.calls,
    format: figure,
  },
  {
    title: "Checks",
    about: "The checks that expect a call to it",
    value: (row) => row.checks,
    format: figure,
  },
  {
    title: "Recall",
    about: "How often it was chosen where it was expected, in the run that Check shows",
    value: (row) => row.score?.recall ?? null,
    format: wholePercent,
  },
];

const ACTIONS = [
  ["switchOff", "Switch off", (row: ToolRow) => !row.off],
  ["switchOn", "Switch on", (row: ToolRow) => row.off],
  ["defer", "Defer", (row: ToolRow) => !row.deferred],
  ["makeStrict", "Make strict", (row: ToolRow) => !row.strict],
] as const;

interface Order {
  /** Without one, the rows are sorted by name. */
  column: Column | undefined;
  descending: boolean;
}

/** Rows with no value come last in either direction. */
function sorted(rows: ToolRow[], { column, descending }: Order) {
  const sign = descending ? -1 : 1;
  const rank = (row: ToolRow) => sign * (column?.value(row) ?? sign * Number.MAX_SAFE_INTEGER);
  return rows.toSorted((a, b) => (column ? rank(a) - rank(b) : sign * a.name.localeCompare(b.name)));
}

export function ToolTable() {
  const rows = useView((view) => view.toolTable);
  const isAgents = useView((view) => view.agentSetup !== null);
  const [filter, setFilter] = useState("");
  const [order, setOrder] = useState<Order>({ column: COLUMNS[0], descending: true });
  const [ticked, setTicked] = useState<number[]>([]);
  const { shared } = useToolNames();
  if (rows.length === 0) return null;
  const listed = sorted(
    rows.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase())),
    order,
  );
  // A column in which no tool has a value would only take room from the names.
  const columns = COLUMNS.filter(({ value }) => rows.some((row) => value(row) !== null));
  const chosen = listed.filter(({ id }) => ticked.includes(id));
  const heading = (title: string, column?: Column) => {
    const isSorted = order.column === column;
    const descending = isSorted ? !order.descending : column !== undefined;
    const [direction, Arrow] = order.descending
      ? (["descending", ArrowDown] as const)
      : (["ascending", ArrowUp] as const);
    return (
      <th key={title} aria-sort={isSorted ? direction : undefined}>
        <button type="button" title={column?.about} onClick={() => setOrder({ column, descending })}>
          {title} {isSorted && <Arrow />}
        </button>
      </th>
    );
  };
  return (
    <section className={`card ${css.toolTable}`}>
      <header>
        <h2>
          {counted(listed.length, "tool")}
          {isAgents && " in the project"}
        </h2>
        <input
          className="input"
          aria-label="Filter the table"
          placeholder="Filter"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <span className="grow" />
        <Actions chosen={chosen} />
      </header>
      <div className="scroll">
        <table
          className="table"
          style={{ "--figures": columns.length } as CSSProperties}
          aria-rowcount={listed.length + 1}
        >
          <thead>
            <tr>
              <td>
                <Checkbox
                  label="Tick every listed tool"
                  checked={chosen.length > 0 && chosen.length === listed.length}
                  onChange={(on) => setTicked(on ? listed.map(({ id }) => id) : [])}
                />
              </td>
              {heading("Tool")}
              {columns.map((column) => heading(column.title, column))}
            </tr>
          </thead>
          <RowsInSight rows={listed} usualHeight={27}>
            {(row, measured) => (
              <Row
                key={row.id}
                {...measured}
                row={row}
                shared={shared.get(row.name)}
                columns={columns}
                isTicked={ticked.includes(row.id)}
                tick={(on) => setTicked(on ? [...ticked, row.id] : ticked.filter((id) => id !== row.id))}
              />
            )}
          </RowsInSight>
        </table>
      </div>
    </section>
  );
}

const tick = (tools: number[]) => send(toBudget({ type: "tick", tools }), "tick");

function Actions({ chosen }: { chosen: ToolRow[] }) {
  const ticked = useView((view) => view.budget?.ticked);
  // As text, the ids are the same from one drawing to the next.
  const ids = chosen
    .map(({ id }) => id)
    .toSorted()
    .join();
  useEffect(() => {
    if (ids === "") return;
    void tick(ids.split(",").map(Number));
    return () => void tick([]);
  }, [ids]);
  if (chosen.length === 0)
    return <span className="hint">Tick tools to switch off, defer or make strict.</span>;
  return (
    <>
      <span className="tokens" title="What switching them off takes from the next request">
        {figure(chosen.length)} ticked
        {ticked?.tools === chosen.length && `, ${counted(ticked.tokens, "token")}`}
      </span>
      {ACTIONS.map(([type, label, applies]) => {
        const tools = chosen.filter(applies).map(({ id }) => id);
        return (
          tools.length > 0 && (
            <Button key={type} onClick={() => send(toBudget({ type: "trySaving", remedy: { type, tools } }))}>
              {label}
            </Button>
          )
        );
      })}
    </>
  );
}

interface RowProps extends Measured {
  row: ToolRow;
  shared: number | undefined;
  columns: Column[];
  isTicked: boolean;
  tick: (on: boolean) => void;
}

function Row({ row, shared, columns, isTicked, tick, ...measured }: RowProps) {
  const { id, name, off, deferred, strict } = row;
  return (
    <tr className={off ? "muted" : ""} {...measured}>
      <td>
        <Checkbox label={`Tick ${name}`} checked={isTicked} onChange={tick} />
      </td>
      <th>
        <button type="button" title={name} onClick={() => send({ type: "showTool", tool: id })}>
          <Name name={name} shared={shared} className="mono" />
          {Object.entries({ off, deferred, strict }).map(([tag, is]) => is && <Tag key={tag} tag={tag} />)}
        </button>
      </th>
      {columns.map(({ title, value, format }) => {
        const own = value(row);
        return <td key={title}>{own === null ? "–" : format(own)}</td>;
      })}
    </tr>
  );
}
