import { Check } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type Ref, useImperativeHandle, useRef } from "react";
import type { Entry, Item } from "./Menu";

export interface Opening {
  button: HTMLButtonElement;
  byKeys: boolean;
}

/** Gives Radix a button that is already on the page as its trigger. */
export function Existing({ button, ref }: { button: HTMLButtonElement; ref?: Ref<HTMLButtonElement> }) {
  useImperativeHandle(ref, () => button, [button]);
  return null;
}

function focusFirst(menu: HTMLElement | null) {
  menu?.querySelector<HTMLElement>(".item:not([data-disabled])")?.focus({ preventScroll: true });
}

export function OpenMenu({
  button,
  byKeys,
  entries,
  close,
}: Opening & { entries: () => Entry[]; close: () => void }) {
  const chosen = useRef<Item>(undefined);
  const choose = (item: Item) => {
    chosen.current = item;
  };
  // An item runs once the menu has given the focus back, so that the item can move it on.
  const onCloseAutoFocus = (event: Event) => {
    event.preventDefault();
    if (chosen.current || document.activeElement === document.body) button.focus({ preventScroll: true });
    chosen.current?.run();
  };
  return (
    <DropdownMenu.Root open onOpenChange={close} modal={false}>
      <DropdownMenu.Trigger asChild>
        <Existing button={button} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          ref={byKeys ? focusFirst : undefined}
          className="menu"
          aria-labelledby={button.id}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          // The button closes it by itself.
          onInteractOutside={(event) => button.contains(event.target as Node) && event.preventDefault()}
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
