import { type FormEvent, type ReactNode, useState } from "react";
import { create } from "zustand";
import { attempt, type Order } from "../ipc/queue";
import { Button } from "./controls";
import { later } from "./later";
import type { Props } from "./Modal";
import { Words } from "./Words";

export const useDialog = create<{ open: ReactNode }>(() => ({ open: null }));

export const openDialog = (open: ReactNode) => useDialog.setState({ open });

export const closeDialog = () => useDialog.setState({ open: null });

export const Dialog = later(async () => (await import("./Modal")).Modal);

interface FormProps extends Props {
  action: string;
  intent: () => Order;
  disabled?: boolean;
  /** Other buttons. */
  beside?: ReactNode;
}

/** A dialog that sends one intent. A refusal shows in it, and what was typed stays. */
export function FormDialog({ action, intent, disabled, beside, children, ...dialog }: FormProps) {
  const [refusal, setRefusal] = useState<string | null>(null);
  const submit = async (event: FormEvent) => {
    event.preventDefault();
    const own = useDialog.getState().open;
    const why = (await attempt(intent())).refusal;
    setRefusal(why);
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
