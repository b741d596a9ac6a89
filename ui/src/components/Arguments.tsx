// Arguments as a form made from the schema, or as JSON. The text is the engine's, and is never parsed here.

import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ArgumentEdit, ArgumentsView, Field } from "../ipc/bindings";
import { type LazyIntent, send } from "../ipc/queue";
import * as css from "./Arguments.module.css";
import { CodeEditor } from "./CodeEditor";
import { CommitField } from "./CommitField";
import { Button, IconButton, Select, Tabs } from "./controls";
import { Findings } from "./Findings";
import { LongList } from "./LongList";
import { useAtRow } from "./rows";
import { TextField } from "./TextField";

type Edit = (edit: ArgumentEdit) => LazyIntent;

const MODES = [
  ["form", "Form"],
  ["json", "JSON"],
] as const;

interface Props {
  title: ReactNode;
  actions: ReactNode;
  value: ArgumentsView;
  edit: Edit;
}

export function Arguments({ title, actions, value: { text, form, findings }, edit }: Props) {
  const [mode, setMode] = useState<"form" | "json">("form");
  // Malformed text has no form. The mode is switched for good, or the editor would vanish as soon as the text parsed.
  if (!form && mode === "form") setMode("json");
  return (
    <>
      <header>
        {title}
        <Tabs label="Arguments as" value={mode} options={MODES} onChange={setMode} />
        <span className="grow" />
        {actions}
      </header>
      {mode === "form" && form ? (
        <ArgumentForm form={form} edit={edit} />
      ) : (
        <CodeEditor
          label="Arguments as JSON"
          hint="{}"
          value={text}
          findings={findings}
          intent={(text) => edit({ type: "replace", text })}
        />
      )}
      <Findings findings={findings} />
    </>
  );
}

export function ArgumentForm({ form, edit }: { form: Field; edit: Edit }) {
  const { control } = form;
  if (control.type !== "object" || form.variants.length > 0) {
    return <FieldRow field={{ ...form, name: "arguments" }} edit={edit} />;
  }
  if (control.fields.length === 0 && control.entry === null)
    return <p className="muted">It takes no arguments.</p>;
  return <Members field={form} edit={edit} />;
}

function Members({ field: { control, pointer, name }, edit }: { field: Field; edit: Edit }) {
  if (control.type !== "object" && control.type !== "list") return null;
  const isList = control.type === "list";
  const addition: ArgumentEdit | false = isList
    ? { type: "setJson", at: `${pointer}/${control.items.length}`, text: control.item }
    : control.entry !== null && { type: "addKey", at: pointer, value: control.entry };
  return (
    <div className={css.fields}>
      <Rows fields={isList ? control.items : control.fields} list={isList ? pointer : null} edit={edit} />
      {addition && (
        <Button
          className="quiet"
          aria-label={`Add ${isList ? "an item" : "a key"} to ${name || "the arguments"}`}
          onClick={() => send(edit(addition))}
        >
          <Plus /> {isList ? "Item" : "Key"}
        </Button>
      )}
    </div>
  );
}

/** `list` is the pointer of the list that holds the fields, or null if an object holds them. */
function Rows({ fields, list, edit }: { fields: Field[]; list: string | null; edit: Edit }) {
  const at = useAtRow(fields);
  const row = (field: Field) => {
    // An earlier item may be removed while this edit waits, so its pointer gets the item's latest index.
    const editItem: Edit = (change) =>
      at(field.id, (index) =>
        edit(
          "at" in change
            ? { ...change, at: `${list}/${index}${change.at.slice(field.pointer.length)}` }
            : change,
        ),
      );
    return (
      <FieldRow key={field.id} field={field} edit={list === null ? edit : editItem} isItem={list !== null} />
    );
  };
  return (
    <LongList items={fields} isWanted={({ state }) => list === null && state !== "absent"}>
      {row}
    </LongList>
  );
}

/**
 * A field in the form that the user picked or is typing in, for as long as that form can show the value.
 * The value alone often fits several forms, and would switch between them in the middle of a word.
 */
function usePickedVariant(nearest: Field, editAny: Edit) {
  const [picked, pick] = useState(nearest.variant);
  const control = nearest.variants[picked]?.control;
  const field = control ? { ...nearest, control, variant: picked } : nearest;
  const edit: Edit = (change) => {
    pick(field.variant);
    return editAny(change);
  };
  return { field, edit, pick };
}

function FieldRow(props: { field: Field; edit: Edit; isItem?: boolean }) {
  const { field, edit, pick } = usePickedVariant(props.field, props.edit);
  const { isItem = false } = props;
  const { pointer: at, name, state, variants } = field;
  const setJson = (text: string) => send(edit({ type: "setJson", at, text }));
  const remove = () => send(edit({ type: "remove", at }));
  const removable = isItem || field.renamable;
  const states = (
    [
      ["present", "value"],
      ["null", "null"],
      ["absent", "left out"],
    ] as const
  ).filter(([option]) => !removable || option !== "absent");
  return (
    <div className={css.field} data-field={at}>
      <div className={`${css.fieldName} mono`} title={field.description}>
        {field.renamable ? (
          <CommitField
            label={`Key ${name}`}
            value={name}
            intent={(name) => edit({ type: "renameKey", at, name })}
          />
        ) : (
          <span>{isItem ? `[${name}]` : name}</span>
        )}
        {field.required && <abbr title="Required">*</abbr>}
      </div>
      <div className={css.fieldValue} data-value>
        {variants.length > 0 && (
          <Select
            label={`Form of ${name}`}
            value={String(field.variant)}
            options={variants.map(({ label }, index) => [String(index), label] as const)}
            onChange={(index) => {
              void setJson(variants[Number(index)]?.json ?? field.blank);
              pick(Number(index));
            }}
          />
        )}
        <Value field={field} edit={edit} removable={removable} />
      </div>
      <div className={css.fieldState}>
        <Select
          label={`State of ${name}`}
          value={state}
          options={states}
          onChange={(wanted) =>
            wanted === "absent" ? remove() : setJson(wanted === "null" ? "null" : field.blank)
          }
        />
        {removable && <IconButton icon={X} label={`Remove ${name}`} onClick={remove} />}
      </div>
      {state === "present" && <Members field={field} edit={edit} />}
    </div>
  );
}

function Value({ field, edit, removable }: { field: Field; edit: Edit; removable: boolean }) {
  const { pointer: at, name, state, control } = field;
  const placeholder = { absent: field.hint, null: "null", present: "empty" }[state];
  const setJson = (text: string) =>
    edit(text === "" && !removable ? { type: "remove", at } : { type: "setJson", at, text });
  switch (control.type) {
    case "string":
      return (
        <TextField
          className="grow"
          label={name}
          placeholder={placeholder}
          value={control.text}
          intent={(text) => edit({ type: "setString", at, text })}
        />
      );
    case "json":
      return (
        <TextField
          className="mono grow"
          label={name}
          placeholder={placeholder}
          value={control.text}
          intent={setJson}
        />
      );
    case "choice": {
      const options = control.options.map(({ json, label }) => [json, label] as const);
      const chosen = control.chosen ?? "";
      const unlisted = options.some(([json]) => json === chosen)
        ? []
        : [[chosen, chosen || "Choose…"] as const];
      return (
        <Select
          label={name}
          value={chosen}
          options={[...unlisted, ...options]}
          onChange={(json) => send(setJson(json))}
        />
      );
    }
    default:
      return state === "present" ? null : (
        <Button className="quiet" aria-label={`Fill in ${name}`} onClick={() => send(setJson(field.blank))}>
          <Plus /> Fill in
        </Button>
      );
  }
}
