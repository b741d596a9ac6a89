import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type FormEvent, type ReactNode, useRef, useState } from "react";
import { create } from "zustand";
import { attempt, type LazyIntent } from "../ipc/queue";
import { Button, IconButton } from "./controls";
import * as css from "./Dialog.module.css";
import { Words } from "./Words";

export const useDialog = create<{ open: ReactNode; openedAt: number }>(() => ({ open: null, openedAt: 0 }));

export const openDialog = (open: ReactNode) => useDialog.setState({ open, openedAt: performance.now() });

export const closeDialog = () => useDialog.setState({ open: null });

interface Props {
  title: string;
  /** One line that says what the dialog is for. */
  about: string;
  wide?: boolean;
  children: ReactNode;
}

/** Notices lie over a dialog, so a press on one is not meant to close it. */
function stayOpenForNotices(event: Event) {
  if (event.target instanceof Element && event.target.closest("[data-notice]")) event.preventDefault();
}

export function Dialog({ title, about, wide, children }: Props) {
  const [opener] = useState(document.activeElement);
  // If the dialog's action has moved the focus, the focus stays there.
  const onCloseAutoFocus = (event: Event) => {
    event.preventDefault();
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  };
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className={css.overlay} />
        <Radix.Content
          className={`${css.dialog} ${wide ? css.wide : ""}`}
          onCloseAutoFocus={onCloseAutoFocus}
          onInteractOutside={stayOpenForNotices}
        >
          <header>
            <Radix.Title>{title}</Radix.Title>
            <Radix.Description className="muted">{about}</Radix.Description>
          </header>
          {children}
          <IconButton icon={X} label="Close" className={css.close} onClick={closeDialog} />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface FormProps extends Props {
  action: string;
  intent: () => LazyIntent;
  disabled?: boolean;
  /** This is called once the engine has accepted the intent. */
  onDone?: () => void;
  /** What the footer holds besides the submit button. */
  beside?: ReactNode;
}

/** A dialog that sends one intent. A refusal shows in it, and what was typed stays. */
export function FormDialog({ action, intent, disabled, onDone, beside, children, ...dialog }: FormProps) {
  const [refusal, setRefusal] = useState<string | null>(null);
  const isSubmitting = useRef(false);
  const submit = async (event: FormEvent) => {
    event.preventDefault();
    if (isSubmitting.current) return;
    isSubmitting.current = true;
    const own = useDialog.getState().open;
    const why = (await attempt(intent())).refusal;
    isSubmitting.current = false;
    setRefusal(why);
    if (!why) onDone?.();
    // The intent may have opened another dialog.
    if (!why && useDialog.getState().open === own) closeDialog();
  };
  return (
    <Dialog {...dialog}>
      <form onSubmit={submit}>
        {children}
        <Refusal text={refusal} />
        <footer>
          {beside}
          <Button type="submit" className="primary" disabled={disabled}>
            {action}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

export function Refusal({ text }: { text: string | null }) {
  return (
    text && (
      <p role="alert" className="callout bad prose">
        <Words text={text} />
      </p>
    )
  );
}
