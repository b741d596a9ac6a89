import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useId, useRef } from "react";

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

export function Menu({ label, entries, children, className = "button", spot }: Props) {
  const chosen = useRef<Item>(undefined);
  const trigger = useRef<HTMLButtonElement>(null);
  const id = useId();
  // An item runs once the menu has given the focus back, so that the item can move it on.
  const onCloseAutoFocus = (event: Event) => {
    if (!chosen.current) return;
    event.preventDefault();
    trigger.current?.focus();
    chosen.current.run();
    chosen.current = undefined;
  };
  const choose = (item: Item) => {
    chosen.current = item;
  };
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        ref={trigger}
        className={className}
        id={id}
        aria-label={label}
        // Its name is the label and then the value that it shows.
        aria-labelledby={children === label ? undefined : `${id} ${id}-value`}
        title={label}
        data-spot={spot}
      >
        <span id={`${id}-value`} className="contents">
          {children}
        </span>
        {!className.includes("icon") && <ChevronDown className="caret" />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu"
          aria-labelledby={id}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={onCloseAutoFocus}
        >
          <Entries entries={entries} choose={choose} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

function Entries({ entries, choose }: { entries: () => Entry[]; choose: (item: Item) => void }) {
  return entries().map((entry, index) => {
    if (entry === false) return null;
    if (entry === "-") return <DropdownMenu.Separator key={index} className="rule" />;
    if (typeof entry === "string") {
      return (
        <DropdownMenu.Label key={index} className="heading">
          {entry}
        </DropdownMenu.Label>
      );
    }
    const state =
      entry.checked === undefined ? {} : { role: "menuitemcheckbox", "aria-checked": entry.checked };
    return (
      <DropdownMenu.Item
        key={index}
        className="item"
        disabled={entry.disabled}
        onSelect={() => choose(entry)}
        {...state}
      >
        <span className={entry.mono ? "mono" : undefined}>{entry.label}</span>
        {entry.checked && <Check />}
        {entry.hint && <span className="hint">{entry.hint}</span>}
      </DropdownMenu.Item>
    );
  });
}
