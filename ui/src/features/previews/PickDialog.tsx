import { useState } from "react";
import { Button, Checkbox, Labelled, Select } from "../../components/controls";
import { FormDialog } from "../../components/Dialog";
import { counted } from "../../components/numbers";
import { Tokens } from "../../components/Tokens";
import { Words } from "../../components/Words";
import type { Clash, PreviewContent } from "../../ipc/bindings";
import { design } from "../../ipc/intents";
import * as css from "./previews.module.css";

export const CLASHES = [
  ["rename", "Keep both, and number the new one"],
  ["replace", "Replace the project's"],
  ["skip", "Keep the project's"],
] as const;
const MOST_LISTED = 300;

export function PickDialog({ tools, checks, steps, notes }: Extract<PreviewContent, { type: "import" }>) {
  const [unpicked, setUnpicked] = useState<ReadonlySet<number>>(new Set());
  const [filter, setFilter] = useState("");
  const [clash, setClash] = useState<Clash>("rename");
  const all = tools.map((tool, index) => ({ ...tool, index }));
  const found = all.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  // Only the rows that the filter shows are imported.
  const picked = found.filter(({ index }) => !unpicked.has(index));
  const hidden = all.length - found.length;
  const pick = (some: typeof all, on: boolean) => {
    const next = new Set(unpicked);
    for (const { index } of some) next[on ? "delete" : "add"](index);
    setUnpicked(next);
  };
  return (
    <FormDialog
      wide
      title="Choose what to import"
      about={`It holds ${counted(tools.length, "tool")}${checks > 0 ? ` and ${counted(checks, "check")}` : ""}${steps > 0 ? `, and a conversation of ${counted(steps, "step")}` : ""}.`}
      action={`Import ${counted(picked.length, "tool")}`}
      disabled={picked.length + steps === 0}
      intent={() => design({ type: "importPicked", picked: picked.map(({ index }) => index), clash })}
      beside={
        <span className="grow muted">
          An estimated{" "}
          {counted(
            picked.reduce((sum, { tokens }) => sum + (tokens ?? 0), 0),
            "token",
          )}{" "}
          in every request
        </span>
      }
    >
      <div className="row">
        <input
          className="input grow"
          aria-label="Filter the import"
          placeholder="Filter"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <Button onClick={() => pick(found, true)}>All</Button>
        <Button onClick={() => pick(found, false)}>None</Button>
      </div>
      <ul className={css.picks}>
        {found.slice(0, MOST_LISTED).map((tool) => (
          <li key={tool.index}>
            <Checkbox checked={!unpicked.has(tool.index)} onChange={(on) => pick([tool], on)}>
              <span className="mono ellipsis">{tool.name}</span>
            </Checkbox>
            {tool.differs !== null && (
              <span className={tool.differs ? "badge warn" : "badge"}>
                {tool.differs ? "name taken" : "already here"}
              </span>
            )}
            <span className="grow muted ellipsis">{tool.description}</span>
            <Tokens count={tool.tokens} />
          </li>
        ))}
        {found.length > MOST_LISTED && (
          <li className="muted">
            and {found.length - MOST_LISTED} more, of which{" "}
            {picked.filter(({ index }) => index >= (found[MOST_LISTED]?.index ?? 0)).length} are ticked
          </li>
        )}
      </ul>
      {hidden > 0 && (
        <p className="hint">The filter hides {counted(hidden, "tool")}, which will not be imported.</p>
      )}
      {picked.some(({ differs }) => differs) && (
        <Labelled label="A name is taken">
          <Select label="A name is taken" value={clash} options={CLASHES} onChange={setClash} />
        </Labelled>
      )}
      <Notes notes={notes} />
    </FormDialog>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  if (notes.length === 0) return null;
  return (
    <details open={notes.length < 4}>
      <summary>{counted(notes.length, "note")} on what was changed or left out</summary>
      <p className="prose hint">
        <Words text={notes.join("\n")} />
      </p>
    </details>
  );
}
