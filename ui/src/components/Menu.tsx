import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useId, useRef } from "react";
import * as css from "./Menu.module.css";

export interface Item {
  label: string;
  hint?: string;
  checked?: boolean;
  disabled?: boolean;
  mono?: boolean;
  run: () => unknown;
}

/** A string is a heading, `"-"` is a separator, and `false` is left out. */
export type Entry = Item | string | false;

interface Props {
  label: string;
  /** This is called only while the menu is open. */
  entries: () => Entry[];
  children: ReactNode;
  className?: string;
  spot?: string;
  /** This gets the keys that are pressed on the closed menu's button. */
  onKeyDown?: (event: KeyboardEvent) => void;
  onBlur?: () => void;
}

export function Menu({ label, entries, children, className = "button", spot, onKeyDown, onBlur }: Props) {
  const id = useId();
  const trigger = useRef<HTMLButtonElement>(null);
  const chosen = useRef<Item>(undefined);
  // An item runs after the menu has given the focus back, so that the item can move it elsewhere.
  const onCloseAutoFocus = (event: Event) => {
    event.preventDefault();
    const item = chosen.current;
    chosen.current = undefined;
    if (item || document.activeElement === document.body) trigger.current?.focus({ preventScroll: true });
    item?.run();
  };
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        ref={trigger}
        id={id}
        className={className}
        aria-label={label}
        // A screen reader hears the label and then the value that the button shows.
        aria-labelledby={children === label ? undefined : `${id} ${id}-value`}
        title={label}
        data-spot={spot}
        onKeyDown={onKeyDown}
        onBlur={onBlur}
      >
        <span id={`${id}-value`} className="contents">
          {children}
        </span>
        {!className.includes("icon") && <ChevronDown className="caret" />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className={css.menu}
          aria-labelledby={id}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={onCloseAutoFocus}
        >
          <Entries entries={entries} choose={(item) => (chosen.current = item)} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

function Entries({ entries, choose }: { entries: () => Entry[]; choose: (item: Item) => void }) {
  return entries().map((entry, index) => {
    if (entry === false) return null;
    if (entry === "-") return <DropdownMenu.Separator key={index} className={css.rule} />;
    if (typeof entry === "string") {
      return (
        <DropdownMenu.Label key={index} className="heading">
          {entry}
        </DropdownMenu.Label>
      );
    }
    const { label, hint, checked, disabled, mono } = entry;
    const Row = checked === undefined ? DropdownMenu.Item : DropdownMenu.CheckboxItem;
    return (
      <Row
        key={index}
        className={css.item}
        checked={checked}
        disabled={disabled}
        onSelect={() => choose(entry)}
      >
        <span className={mono ? "mono" : undefined}>{label}</span>
        {checked && <Check />}
        {hint && <span className="hint">{hint}</span>}
      </Row>
    );
  });
}
