import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { notify } from "../ipc/notices";
import { attempt, type LazyIntent } from "../ipc/queue";
import { currentView } from "../ipc/store";
import * as css from "./CommitField.module.css";
import { flushDraft, holdDraft } from "./drafts";
import { Words } from "./Words";

interface Props {
  label: string;
  value: string;
  intent: (text: string) => LazyIntent;
  className?: string;
  /** It always shows its border, as in a form. */
  boxed?: boolean;
  placeholder?: string;
  suggestions?: string[];
  spot?: string;
  autoFocus?: boolean;
  /** This is called when the engine has accepted the text, or the user has abandoned it. */
  onDone?: (how: "entered" | "left") => void;
}

/** Text that the engine refused, by its field. It is there again when the field is next drawn. */
const refused = new Map<string, { text: string; why: string; isPointedOut: boolean }>();

function pointOut(key: string, label: string) {
  const left = refused.get(key);
  if (!left || left.isPointedOut) return;
  left.isPointedOut = true;
  notify(`${label}: \`${left.text}\` was not taken, and waits in its field. ${left.why}.`, "lasting");
}

/** A field for text that is useless half typed, such as a name. It sends on Enter or blur, and shows a refusal beside it. */
export function CommitField({
  label,
  value,
  intent,
  className = "",
  boxed,
  suggestions,
  spot,
  onDone,
  ...rest
}: Props) {
  const { project, selection } = currentView();
  const key = [project.serial, selection.view === "design" && selection.tool, label, value].join("\n");
  const [draft, setDraft] = useState(refused.get(key)?.text);
  const [refusal, setRefusal] = useState(refused.get(key)?.why ?? null);
  useEffect(() => () => pointOut(key, label), [key, label]);
  const unsent = useRef<string>(undefined);
  // A field that is scrolled out of a long list disappears without a blur.
  useEffect(() => () => void (unsent.current !== undefined && flushDraft()), []);
  const list = useId();
  const text = draft ?? value;

  const commit = async (how: "entered" | "left") => {
    const typed = unsent.current;
    unsent.current = undefined;
    holdDraft(undefined);
    if (typed === undefined) return draft === undefined ? onDone?.(how) : undefined;
    // A field that adds values is cleared at once, so that the next one can be typed.
    if (value === "") setDraft(undefined);
    const why = typed === value ? null : (await attempt(intent(typed))).refusal;
    if (unsent.current !== undefined) return why ? setRefusal(why) : undefined;
    if (why) refused.set(key, { text: typed, why, isPointedOut: false });
    setRefusal(why);
    setDraft(why ? typed : undefined);
    if (!why) onDone?.(how);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.nativeEvent.isComposing && !event.ctrlKey && !event.metaKey)
      void commit("entered");
    if (event.key !== "Escape") return;
    refused.delete(key);
    unsent.current = undefined;
    setDraft(undefined);
    setRefusal(null);
    onDone?.("left");
  };

  return (
    <span className={`${css.commitField} ${boxed ? css.boxed : ""} ${className}`}>
      <span className={css.sizer} data-text={text || rest.placeholder}>
        <input
          size={1}
          spellCheck={false}
          aria-label={label}
          aria-invalid={refusal !== null}
          data-spot={spot}
          list={suggestions?.length ? list : undefined}
          value={text}
          onChange={({ target }) => {
            refused.delete(key);
            unsent.current = target.value;
            holdDraft(() => void commit("left"));
            setDraft(target.value);
            setRefusal(null);
          }}
          onKeyDown={onKeyDown}
          onFocus={rest.autoFocus ? ({ target }) => target.select() : undefined}
          onBlur={() => void commit("left")}
          {...rest}
        />
      </span>
      {suggestions && suggestions.length > 0 && (
        <datalist id={list}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
      {refusal && (
        <span role="alert" className={css.refusal}>
          <Words text={refusal} />
        </span>
      )}
    </span>
  );
}
