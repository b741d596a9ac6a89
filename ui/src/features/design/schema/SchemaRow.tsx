import { ChevronDown, ChevronRight, Ellipsis, Plus } from "lucide-react";
import { type CSSProperties, memo, type ReactNode, useContext, useState } from "react";
import { CommitField } from "../../../components/CommitField";
import { Button, Checkbox, IconButton } from "../../../components/controls";
import { Findings } from "../../../components/Findings";
import { focusSpot } from "../../../components/focus";
import { type Entry, Menu } from "../../../components/Menu";
import { EditorsInSight } from "../../../components/RowsInSight";
import { Sortable, useSortableRow } from "../../../components/Sortable";
import { TextField } from "../../../components/TextField";
import { Tokens } from "../../../components/Tokens";
import type { Row } from "../../../ipc/bindings";
import { useView } from "../../../ipc/store";
import { Chips, useNewKeyword } from "./Chips";
import {
  addToSchema,
  EditingContext,
  isDefinition,
  isListed,
  isWithin,
  ownFindings,
  reveal,
  useRevealed,
  useRowEdits,
} from "./editing";
import * as css from "./schema.module.css";
import { TypePicker } from "./TypePicker";

/** Deeper rows start folded. */
const OPEN_DEPTH = 5;

const ROLES: Partial<Record<string, string>> = {
  "": "whole schema",
  items: "each item",
  additionalProperties: "each value",
  anyOf: "option",
  oneOf: "option",
  allOf: "part",
  prefixItems: "item",
};

function labelOf(row: Row): string {
  const role = ROLES[row.keyword] ?? row.keyword;
  if (row.name === null) return role;
  return isListed(row) ? `${row.keyword === "items" ? "item" : role} ${Number(row.name) + 1}` : row.name;
}

export const RowList = memo(({ rows, depth }: { rows: Row[]; depth: number }) =>
  [...new Set(rows.map(({ keyword }) => keyword))].map((keyword) => (
    <Siblings key={keyword} rows={rows.filter((row) => row.keyword === keyword)} depth={depth} />
  )),
);

/** The rows under one keyword, which can change places. */
function Siblings({ rows, depth }: { rows: Row[]; depth: number }) {
  const revealed = useRevealed();
  return (
    <Sortable>
      <EditorsInSight rows={rows} usualHeight={31} wanted={rows.find((row) => isWithin(revealed, row))}>
        {(row, index) => <MovableRow row={row} index={index} count={rows.length} depth={depth} />}
      </EditorsInSight>
    </Sortable>
  );
}

interface MovableProps {
  row: Row;
  index: number;
  count: number;
  depth: number;
}

const MovableRow = memo(({ row, index, count, depth }: MovableProps) => {
  const { change } = useRowEdits(row);
  const moveTo = async (to: number) => {
    if (to < 0 || to >= count) return;
    const { output } = await change({ type: "move", to });
    if (output?.type !== "edited") return;
    reveal(output.pointer);
    focusSpot(`handle ${output.pointer}`);
  };
  const { handle, props } = useSortableRow({
    name: labelOf(row),
    spot: `handle ${row.pointer}`,
    index,
    moveTo,
  });
  return (
    <div {...props}>
      <SchemaRow row={row} depth={depth} handle={row.name !== null && handle} />
    </div>
  );
});

export function SchemaRow({ row, depth, handle }: { row: Row; depth: number; handle?: ReactNode }) {
  const { tool, findings } = useContext(EditingContext);
  const { intent, change } = useRowEdits(row);
  const [folded, setFolded] = useState(depth >= OPEN_DEPTH);
  const [itemAskedFor, askForItem] = useState<string>();
  const newKeyword = useNewKeyword(row);
  const [label, isRoot] = [labelOf(row), row.pointer === ""];

  // A list whose items have nothing but a type is one row: "list of string".
  const only = row.kind === "list" && row.children.length === 1 ? row.children[0] : undefined;
  const isPlain =
    only?.keyword === "items" &&
    only.name === null &&
    !only.description &&
    only.chips.length === 0 &&
    !["list", "choice"].includes(only.kind);
  const item = isPlain && itemAskedFor !== only.pointer && !isRoot ? only : undefined;
  const holder = item ?? row;
  const below = isRoot ? [] : holder.children;
  const addition = additionTo(holder);
  const add = () => {
    setFolded(false);
    return addition && addToSchema(tool, { type: addition.type, at: holder.pointer });
  };

  const actions = (): Entry[] => [
    ...newKeyword.entries(),
    "-",
    addition !== undefined && { label: `Add ${addition.noun}`, run: add },
    item !== undefined && { label: "Describe or constrain its items", run: () => askForItem(item.pointer) },
    row.name !== null && {
      label: "Duplicate",
      run: () => addToSchema(tool, { type: "duplicate", at: row.pointer }),
    },
    !isRoot &&
      !isDefinition(row) &&
      row.kind !== "reference" && {
        label: "Make it a definition",
        hint: "To use again",
        run: () => addToSchema(tool, { type: "extract", at: row.pointer }),
      },
    !isRoot && {
      label: "Delete",
      run: () =>
        change({ type: "remove" }).then(
          () => document.activeElement === document.body && focusSpot("add parameter"),
        ),
    },
  ];

  return (
    <>
      <div className={css.schemaRow} data-row={row.pointer} style={{ "--depth": depth } as CSSProperties}>
        <div className={`${css.name} mono`}>
          {handle || <span className={css.noHandle} />}
          {row.name === null || isListed(row) ? (
            <span className={css.role}>{label}</span>
          ) : (
            <CommitField
              label={`Name of ${label}`}
              spot={`name ${row.pointer}`}
              value={row.name}
              intent={(name) => intent({ type: "rename", name })}
            />
          )}
          {below.length > 0 && (
            <IconButton
              className={css.fold}
              icon={folded ? ChevronRight : ChevronDown}
              label={`Fold ${label}`}
              aria-expanded={!folded}
              onClick={() => setFolded(!folded)}
            />
          )}
        </div>
        <div className={css.type}>
          <TypePicker row={row} label={`Type of ${label}`} />
          {item && <TypePicker row={item} label={`Type of the items of ${label}`} prefix="of " />}
        </div>
        <div className={css.required}>
          {row.required !== null && (
            <Checkbox
              label={`${label} is required`}
              checked={row.required}
              onChange={(required) => change({ type: "setRequired", required })}
            />
          )}
        </div>
        <div className={css.about}>
          <TextField
            bare
            label={`Description of ${label}`}
            placeholder="Add a description"
            value={row.description}
            intent={(text) => intent({ type: "setDescription", text })}
          />
          <Chips row={row} label={label} pending={newKeyword} />
          <Findings findings={ownFindings(findings, row, folded ? [] : holder.children)} />
        </div>
        <RowTokens pointer={row.pointer} />
        <Menu
          label={`Constraints and actions for ${label}`}
          className={`icon ${css.actions}`}
          entries={actions}
        >
          <Ellipsis />
        </Menu>
      </div>
      {!folded && <RowList rows={below} depth={depth + 1} />}
      {!folded && addition && !(isRoot && addition.type === "addProperty") && (
        <div className={css.addition} style={{ "--depth": depth + 1 } as CSSProperties}>
          <Button className="quiet" aria-label={`Add ${addition.noun} to ${label}`} onClick={add}>
            <Plus /> Add {addition.noun}
          </Button>
        </div>
      )}
    </>
  );
}

function RowTokens({ pointer }: { pointer: string }) {
  return <Tokens count={useView((view) => view.tool?.tokens?.parameters[pointer])} />;
}

function additionTo({ kind, children }: Row) {
  if (kind === "object") return { type: "addProperty", noun: "a field" } as const;
  if (kind === "anyOf" || kind === "oneOf") return { type: "addVariant", noun: "an option" } as const;
  if (kind === "allOf") return { type: "addVariant", noun: "a part" } as const;
  if (kind === "list" && !children.some(({ keyword }) => keyword === "items"))
    return { type: "addItems", noun: "an item type" } as const;
  return undefined;
}
