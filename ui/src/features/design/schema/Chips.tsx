// Draws a row's keywords as chips that are edited in place.

import { X } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { CommitField } from "../../../components/CommitField";
import * as field from "../../../components/CommitField.module.css";
import { IconButton } from "../../../components/controls";
import { focusSpot } from "../../../components/focus";
import type { Entry } from "../../../components/Menu";
import { useAtRow } from "../../../components/rows";
import type { Chip, Keyword, Row } from "../../../ipc/bindings";
import { send } from "../../../ipc/queue";
import { catalog } from "../../../ipc/store";
import { useRowEdits } from "./editing";
import * as css from "./schema.module.css";

const known = (name: string) => catalog().keywords.find((keyword) => keyword.name === name);

/** Pydantic gives every field a `title` that repeats its name, so titles are shown only on request. */
export const useTitles = create(() => false);

export const shownChips = ({ chips }: Row, withTitles: boolean) =>
  chips.filter(({ keyword }) => withTitles || keyword !== "title");

/** Tracks a keyword that was chosen and has no value yet. An empty name means that the user is still typing it. */
export function useNewKeyword(row: Row) {
  const [name, setName] = useState<string>();
  const { change } = useRowEdits(row);
  const start = ({ name, input, suggestions }: Keyword) =>
    input === "flag"
      ? change({ type: "setKeyword", keyword: name, text: suggestions[0] ?? "true" })
      : setName(name);
  const isOffered = ({ name, kinds }: Keyword) =>
    (kinds.length === 0 || kinds.includes(row.kind)) && !row.chips.some(({ keyword }) => keyword === name);
  const entries = (): Entry[] => [
    "Add",
    ...catalog()
      .keywords.filter(isOffered)
      .map((keyword) => ({ label: keyword.name, hint: keyword.hint, mono: true, run: () => start(keyword) })),
    { label: "Another keyword…", run: () => setName("") },
  ];
  return { name, setName, entries };
}

export function Chips({
  row,
  label,
  pending,
}: {
  row: Row;
  label: string;
  pending: ReturnType<typeof useNewKeyword>;
}) {
  const { intent, change } = useRowEdits(row);
  const chips = shownChips(row, useTitles());
  if (chips.length === 0 && pending.name === undefined) return null;
  return (
    <div className={`${css.chips} mono`}>
      {chips.map((chip) => {
        const { keyword } = chip;
        return chip.list ? (
          <Values key={keyword} row={row} chip={chip} label={label} />
        ) : (
          <span key={keyword} className={css.chip}>
            <span className="muted">{keyword}</span>
            <CommitField
              label={`${keyword} of ${label}`}
              value={chip.values[0]?.value ?? ""}
              suggestions={known(keyword)?.suggestions}
              intent={(text) => intent({ type: "setKeyword", keyword, text })}
            />
            <IconButton
              icon={X}
              label={`Remove ${keyword} from ${label}`}
              onClick={() => change({ type: "removeKeyword", keyword })}
            />
          </span>
        );
      })}
      {pending.name !== undefined && <NewChip row={row} name={pending.name} setName={pending.setName} />}
    </div>
  );
}

function Values({ row, chip: { keyword, values }, label }: { row: Row; chip: Chip; label: string }) {
  const { intent } = useRowEdits(row);
  const at = useAtRow(values);
  return (
    <>
      {keyword !== "enum" && <span className="muted">{keyword}</span>}
      {values.map(({ id, value }, index) => (
        <span key={id} className={`${css.chip} ${css.value}`}>
          <CommitField
            label={`${keyword} value ${index + 1} of ${label}`}
            value={value}
            intent={(text) => at(id, (index) => intent({ type: "setValue", keyword, index, text }))}
          />
          <IconButton
            icon={X}
            label={`Remove ${value} from ${label}`}
            onClick={() => send(at(id, (index) => intent({ type: "removeValue", keyword, index })))}
          />
        </span>
      ))}
      <span className={`${css.chip} ${css.value} ${css.adding}`}>
        <CommitField
          label={`Add to ${keyword} of ${label}`}
          spot={`add ${keyword} ${row.pointer}`}
          placeholder="+ value"
          value=""
          intent={(text) => intent({ type: "setValue", keyword, index: null, text })}
        />
      </span>
    </>
  );
}

function NewChip({ row, name, setName }: { row: Row; name: string; setName: (name?: string) => void }) {
  const { intent } = useRowEdits(row);
  const keyword = known(name);
  if (name === "") {
    return (
      <span className={`${css.chip} ${css.value} ${css.adding} ${field.commitField}`}>
        <input
          // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
          autoFocus
          aria-label="New keyword"
          placeholder="keyword"
          size={16}
          onKeyDown={({ key, currentTarget }) =>
            (key === "Enter" && currentTarget.blur()) || (key === "Escape" && setName())
          }
          onBlur={({ target }) => setName(target.value.trim() || undefined)}
        />
      </span>
    );
  }
  const onDone = (how: "entered" | "left") => {
    setName();
    if (name === "title") useTitles.setState(true, true);
    if (how === "entered" && !focusSpot(`add ${name} ${row.pointer}`)) focusSpot(`type ${row.pointer}`);
  };
  const edit = (text: string) =>
    intent(
      keyword?.input === "values"
        ? { type: "setValue", keyword: name, index: null, text }
        : { type: "setKeyword", keyword: name, text },
    );
  return (
    <span className={`${css.chip} ${css.adding}`}>
      <span className="muted">{name}</span>
      <CommitField
        autoFocus
        label={`Value of ${name}`}
        placeholder="value"
        value=""
        suggestions={keyword?.suggestions}
        intent={edit}
        onDone={onDone}
      />
    </span>
  );
}
