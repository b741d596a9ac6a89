import { focusSpot, sendThenFocus } from "../../../components/focus";
import { type Entry, Menu } from "../../../components/Menu";
import type { Kind, Row } from "../../../ipc/bindings";
import { currentView } from "../../../ipc/store";
import { isDefinition, useRowEdits } from "./editing";
import { type Named, useTypedChoice } from "./typedChoice";

const KINDS: [kind: Kind, label: string, hint: string][] = [
  ["string", "string", "Text"],
  ["choice", "choice", "One of fixed values"],
  ["integer", "integer", "A whole number"],
  ["number", "number", "Any number"],
  ["boolean", "boolean", "True or false"],
  ["list", "list", "An array"],
  ["object", "object", "Named fields"],
  ["map", "map", "Free keys, one type of value"],
  ["anyOf", "any of", "At least one option fits"],
  ["oneOf", "one of", "Exactly one option fits"],
  ["allOf", "all of", "Every part fits"],
  ["any", "any", "No type"],
  ["null", "null", "Only null"],
];

/** What JSON Schema calls them. */
const OTHER_NAMES: Partial<Record<Kind, string>> = { list: "array", choice: "enum" };

/** What a `$ref` can point to. */
function targets() {
  const body = currentView().tool?.body;
  const definitions = body?.type === "custom" ? body.outline.children.filter(isDefinition) : [];
  return [...definitions, { pointer: "", name: "the whole schema" }];
}

export function TypePicker({ row, label, prefix = "" }: { row: Row; label: string; prefix?: string }) {
  const { intent, change } = useRowEdits(row);
  const setKind = (kind: Kind) =>
    sendThenFocus(
      intent({ type: "setKind", kind }),
      () => kind === "choice" && focusSpot(`add enum ${row.pointer}`),
    );
  const isRoot = row.pointer === "";
  const typing = useTypedChoice((): Named[] =>
    KINDS.map(([kind, label]) => ({
      names: [label, OTHER_NAMES[kind] ?? label, kind.toLowerCase()],
      choose: () => change({ type: "setKind", kind }),
    })),
  );
  const entries = (): Entry[] => [
    ...KINDS.map(([kind, label, hint]) => ({
      label,
      hint,
      checked: kind === row.kind,
      run: () => kind !== row.kind && setKind(kind),
    })),
    "-",
    {
      label: "May be null",
      checked: row.nullable,
      disabled: row.kind === "null",
      run: () => change({ type: "setNullable", nullable: !row.nullable }),
    },
    !isRoot && "Same as",
    ...(isRoot ? [] : targets()).map(({ pointer, name }) => ({
      label: name ?? "",
      checked: name === row.target,
      run: () => change({ type: "setReference", target: pointer }),
    })),
  ];
  const name =
    row.target === null ? (KINDS.find(([kind]) => kind === row.kind)?.[1] ?? "other") : `→ ${row.target}`;
  return (
    <Menu
      label={label}
      className="button small"
      spot={`type ${row.pointer}`}
      entries={entries}
      onKeyDown={typing.onKeyDown}
      onBlur={typing.onBlur}
    >
      <span className={`ellipsis ${typing.isUnknown ? "error" : ""}`}>
        {prefix}
        {typing.shown ?? name}
        {row.nullable && " or null"}
      </span>
    </Menu>
  );
}
