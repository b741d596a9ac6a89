// Writing the missing descriptions one after another, from the keyboard.

import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { Button } from "../../components/controls";
import { closeDialog, Dialog, Refusal } from "../../components/Dialog";
import { figure } from "../../components/numbers";
import type { Gap } from "../../ipc/bindings";
import { editTool } from "../../ipc/intents";
import { attempt, send } from "../../ipc/queue";
import { pathOf } from "./Group";
import * as css from "./problems.module.css";

const describe = ({ tool, pointer }: Gap, text: string) =>
  editTool(
    tool,
    pointer === null
      ? { type: "setDescription", text }
      : { type: "schema", edit: { type: "setDescription", at: pointer, text } },
  );

export function DescribeDialog({ gaps }: { gaps: Gap[] }) {
  const [index, setIndex] = useState(0);
  const [refusal, setRefusal] = useState<string | null>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const written = useRef(new Map<Gap, string>());
  // What was typed and not yet sent is kept when the dialog closes.
  const unsent = useRef<[Gap, string]>(undefined);
  useEffect(() => () => void (unsent.current?.[1] && send(describe(...unsent.current))), []);
  const gap = gaps[index];
  if (!gap) return null;

  // The field changes at once, and not after the engine's answer, so that no key of the next text is lost.
  const show = (to: number) => {
    const next = gaps[to];
    unsent.current = undefined;
    if (!next || !field.current) return closeDialog();
    const before = gaps[to - 1];
    const alike = next.pointer !== null && before?.pointer === next.pointer && written.current.get(before);
    field.current.value = written.current.get(next) ?? (alike || "");
    field.current.select();
    field.current.focus();
    setIndex(to);
  };
  const save = async (to: number) => {
    const text = field.current?.value.trim() ?? "";
    const isLast = to === gaps.length;
    if (text === (written.current.get(gap) ?? "")) return show(to);
    written.current.set(gap, text);
    unsent.current = undefined;
    if (!isLast) show(to);
    const why = (await attempt(describe(gap, text))).refusal;
    setRefusal(why && `The text for \`${gap.name}\` was not saved. ${why}`);
    if (why) written.current.delete(gap);
    else if (isLast) closeDialog();
  };
  const back = () => (unsent.current ? save(index - 1) : show(index - 1));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void save(index + 1);
  };

  return (
    <Dialog
      title="Write the missing descriptions"
      about="Enter saves one and goes to the next. An empty one is skipped."
    >
      <div className="row">
        <h3 className="mono grow">
          {[gap.name, gap.pointer && pathOf(gap.pointer)].filter(Boolean).join(" › ")}
        </h3>
        <span className="muted" role="status">
          {figure(index + 1)} of {figure(gaps.length)}
        </span>
      </div>
      <textarea
        ref={field}
        className="input"
        rows={3}
        dir="auto"
        aria-label="The missing description"
        placeholder={
          gap.pointer === null
            ? "What it does, what it gives back, and when to use it."
            : "Its unit or format, and where the value comes from."
        }
        onChange={({ target }) => {
          unsent.current = [gap, target.value.trim()];
        }}
        onKeyDown={onKeyDown}
      />
      <div className={css.context}>
        <code>{gap.schema}</code>
        <p className="prose" dir="auto">
          {gap.about}
        </p>
      </div>
      <Refusal text={refusal} />
      <footer>
        <Button disabled={index === 0} onClick={back}>
          Back
        </Button>
        <Button className="primary" onClick={() => save(index + 1)}>
          {index + 1 === gaps.length ? "Finish" : "Next"}
        </Button>
      </footer>
    </Dialog>
  );
}
