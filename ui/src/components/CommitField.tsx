import { type KeyboardEvent, useId, useRef, useState } from "react";
import { attempt, type Order } from "../ipc/queue";
import { holdDraft } from "./drafts";
import { Words } from "./Words";

interface Props {
  label: string;
  value: string;
  intent: (text: string) => Order;
  className?: string;
  placeholder?: string;
  suggestions?: string[];
  spot?: string;
  autoFocus?: boolean;
  /** Called when the text is taken or given up. */
  onDone?: (how: "entered" | "left") => void;
}

/** A name or a value that means nothing half typed. Enter or leaving sends it; a refusal shows beside it. */
export function CommitField({
  label,
  value,
  intent,
  className = "",
  suggestions,
  spot,
  onDone,
  ...rest
}: Props) {
  const [draft, setDraft] = useState<string>();
  const [refusal, setRefusal] = useState<string | null>(null);
  const unsent = useRef<string>(undefined);
  const list = useId();
  const text = draft ?? value;

  const commit = async (how: "entered" | "left") => {
    const typed = unsent.current;
    unsent.current = undefined;
    holdDraft(undefined);
    if (typed === undefined) return draft === undefined ? onDone?.(how) : undefined;
    // A field that adds values is at once free for the next one.
    if (value === "") setDraft(undefined);
    const why = typed === value ? null : (await attempt(intent(typed))).refusal;
    if (unsent.current !== undefined) return why ? setRefusal(why) : undefined;
    setRefusal(why);
    setDraft(why ? typed : undefined);
    if (!why) onDone?.(how);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.nativeEvent.isComposing && !event.ctrlKey && !event.metaKey)
      void commit("entered");
    if (event.key !== "Escape") return;
    unsent.current = undefined;
    setDraft(undefined);
    setRefusal(null);
    onDone?.("left");
  };

  return (
    <span className={`commit-field ${className}`}>
      <span className="sizer" data-text={text || rest.placeholder}>
        <input
          size={1}
          spellCheck={false}
          aria-label={label}
          aria-invalid={refusal !== null}
          data-spot={spot}
          list={suggestions?.length ? list : undefined}
          value={text}
          onChange={({ target }) => {
            unsent.current = target.value;
            holdDraft(() => void commit("left"));
            setDraft(target.value);
            setRefusal(null);
          }}
          onKeyDown={onKeyDown}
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
        <span role="alert" className="refusal">
          <Words text={refusal} />
        </span>
      )}
    </span>
  );
}
