import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./controls";
import { closeDialog } from "./Dialog";

export interface Props {
  title: string;
  /** One line on what it is for. */
  about: string;
  className?: string;
  children: ReactNode;
}

export function Modal({ title, about, className = "", children }: Props) {
  const [opener] = useState(document.activeElement);
  // Whatever the dialog's action has focused meanwhile keeps the focus.
  const onCloseAutoFocus = (event: Event) => {
    event.preventDefault();
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  };
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content className={`dialog ${className}`} onCloseAutoFocus={onCloseAutoFocus}>
          <header>
            <Radix.Title>{title}</Radix.Title>
            <Radix.Description className="muted">{about}</Radix.Description>
          </header>
          {children}
          <IconButton icon={X} label="Close" className="close" onClick={closeDialog} />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
