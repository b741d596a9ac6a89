import { type ChangeEvent, type TextareaHTMLAttributes, useRef, useState } from "react";
import { painted } from "../ipc/paint";
import type { LazyIntent } from "../ipc/queue";
import { useDraft } from "./drafts";
import * as css from "./TextField.module.css";

interface Props extends Omit<TextareaHTMLAttributes<HTMLTextAreaElement>, "value"> {
  label: string;
  value: string;
  intent: (text: string) => LazyIntent;
  /** The name by which `focusSpot` finds the field. */
  spot?: string;
  /** It shows its border only under the pointer or with the focus. */
  bare?: boolean;
}

/** A text area that grows with its text, and sends that text after every key. */
export function TextField({ label, value, intent, spot, bare, className = "", ...rest }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  // With its size known from the start, the page is not laid out again once the text is in.
  const [first] = useState(value);
  const type = useDraft(value, intent, (text) => {
    if (!field.current) return;
    field.current.value = text;
    fit(field.current);
  });
  const onChange = ({ target }: ChangeEvent<HTMLTextAreaElement>) => {
    // Resizing lays out the page around the field, so it waits until the key is painted, unless the text overflows.
    if (target.scrollHeight > target.clientHeight) fit(target);
    else void painted().then(() => fit(target));
    // A textarea turns every line ending into LF, which would change lines that the user did not touch.
    const crlf = value.includes("\r\n") && !/(^|[^\r])\n/.test(value);
    void type(crlf ? target.value.replaceAll("\n", "\r\n") : target.value);
  };
  return (
    <div className={`${css.textField} ${bare ? css.bare : ""} ${className}`} data-text={first}>
      <textarea
        ref={field}
        className="input"
        rows={1}
        dir="auto"
        spellCheck={false}
        aria-label={label}
        data-spot={spot}
        onChange={onChange}
        {...rest}
      />
    </div>
  );
}

const fit = (field: HTMLTextAreaElement) => field.parentElement?.setAttribute("data-text", field.value);
