import type { TextareaHTMLAttributes } from "react";
import type { Order } from "../ipc/queue";
import { useDraft } from "./drafts";

interface Props extends Omit<TextareaHTMLAttributes<HTMLTextAreaElement>, "value"> {
  label: string;
  value: string;
  intent: (text: string) => Order;
  /** Names it for `focusSpot`. */
  spot?: string;
}

/** Text that grows with what is typed, and is sent with every key. */
export function TextField({ label, value, intent, spot, className = "", ...rest }: Props) {
  const [text, type] = useDraft(value, intent);
  // A textarea turns every line ending into LF, which would change lines that the user did not touch.
  const crlf = text.includes("\r\n") && !/(^|[^\r])\n/.test(text);
  return (
    <div className={`text-field ${className}`} data-text={text}>
      <textarea
        rows={1}
        dir="auto"
        spellCheck={false}
        aria-label={label}
        data-spot={spot}
        value={text.replaceAll("\r\n", "\n")}
        onChange={({ target }) => type(crlf ? target.value.replaceAll("\n", "\r\n") : target.value)}
        {...rest}
      />
    </div>
  );
}
