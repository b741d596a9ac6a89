// A closed menu is only its button, since a page holds dozens.

import { ChevronDown } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { later } from "./later";
import type { Opening } from "./OpenMenu";

export interface Item {
  label: string;
  hint?: string;
  checked?: boolean;
  disabled?: boolean;
  mono?: boolean;
  run: () => unknown;
}

/** A string is a heading, `"-"` a rule, and `false` nothing. */
export type Entry = Item | string | false;

interface Props {
  label: string;
  /** Called only while the menu is open. */
  entries: () => Entry[];
  children: ReactNode;
  className?: string;
  spot?: string;
}

const OpenMenu = later(async () => (await import("./OpenMenu")).OpenMenu);

export function Menu({ label, entries, children, className = "button", spot }: Props) {
  const [opening, setOpening] = useState<Opening>();
  const id = useId();
  return (
    <>
      <button
        type="button"
        className={className}
        id={id}
        aria-haspopup="menu"
        aria-expanded={opening !== undefined}
        aria-label={label}
        // Its name is the label and then the value that it shows.
        aria-labelledby={children === label ? undefined : `${id} ${id}-value`}
        title={label}
        data-spot={spot}
        onClick={({ currentTarget, detail }) =>
          setOpening(opening ? undefined : { button: currentTarget, byKeys: detail === 0 })
        }
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown") return;
          event.preventDefault();
          setOpening({ button: event.currentTarget, byKeys: true });
        }}
      >
        <span id={`${id}-value`} className="contents">
          {children}
        </span>
        {!className.includes("icon") && <ChevronDown className="caret" />}
      </button>
      {opening && <OpenMenu {...opening} entries={entries} close={() => setOpening(undefined)} />}
    </>
  );
}
