// Chooses from a closed menu by typing a name. The letters on the way to that name choose nothing.

import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { holdDraft } from "../../../components/drafts";

export interface Named {
  /** The first is the one to show. */
  names: string[];
  choose: () => unknown;
}

/** After a pause this long, letters that only one choice starts with choose it. */
const PAUSE_MS = 700;

/** Those whose shown name fits come first, and before them one that is spelt out in full. */
function matching(choices: Named[], text: string): Named[] {
  const rank = ({ names }: Named) => (names.includes(text) ? 0 : names[0]?.startsWith(text) ? 1 : 2);
  const fitting = choices.filter(({ names }) => names.some((name) => name.startsWith(text)));
  return fitting.toSorted((one, other) => rank(one) - rank(other));
}

/** A name is taken once it is whole or, after a pause, certain. Enter or leaving takes the one that is shown. */
export function useTypedChoice(choices: () => Named[]) {
  const [shown, show] = useState<{ name: string; isUnknown: boolean }>();
  // The text outlasts a choice that a pause has made, so that a slow typist's next letters begin no other name.
  const typed = useRef({ text: "", isTaken: false, timer: 0 }).current;
  useEffect(() => () => clearTimeout(typed.timer), [typed]);

  const take = () => {
    clearTimeout(typed.timer);
    if (typed.text === "" || typed.isTaken) return;
    typed.isTaken = true;
    holdDraft(undefined);
    void Promise.resolve(matching(choices(), typed.text)[0]?.choose()).then(() => {
      if (typed.isTaken || typed.text === "") show(undefined);
    });
  };
  const type = (text: string) => {
    clearTimeout(typed.timer);
    Object.assign(typed, { text, isTaken: false });
    const [first, ...others] = text === "" ? [] : matching(choices(), text);
    show(text === "" ? undefined : { name: first?.names[0] ?? `${text}?`, isUnknown: !first });
    holdDraft(first && take);
    if (!first || others.length > 0) return;
    if (first.names.includes(text)) take();
    else typed.timer = window.setTimeout(take, PAUSE_MS);
  };
  const finish = () => {
    take();
    typed.text = "";
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const longer = typed.text + key.toLowerCase();
    const goesOn = typed.text !== "" && (!typed.isTaken || matching(choices(), longer).length > 0);
    if (/^[a-z]$/i.test(key) || (key === " " && goesOn)) type(goesOn ? longer : key.toLowerCase());
    else if (typed.text === "" || typed.isTaken) return;
    else if (key === "Enter") finish();
    else if (key === "Backspace") type(typed.text.slice(0, -1));
    else if (key === "Escape" || key === "ArrowDown") type("");
    else return;
    if (key !== "ArrowDown") event.preventDefault();
  };
  return { shown: shown?.name, isUnknown: shown?.isUnknown, onKeyDown, onBlur: finish };
}
