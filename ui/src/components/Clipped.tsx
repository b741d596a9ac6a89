import { type ReactNode, useState } from "react";
import * as css from "./Clipped.module.css";
import { figure } from "./numbers";

interface Props {
  text: string;
  first: number;
  draw?: (text: string) => ReactNode;
}

/** Shows the start of a long text. Each press shows ten times more, so that no size stalls the window. */
export function Clipped({ text, first, draw = (text) => text }: Props) {
  const [shown, setShown] = useState(first);
  if (text.length <= shown * 1.25) return draw(text);
  return (
    <>
      {draw(text.slice(0, shown).replace(/[\ud800-\udbff]$/u, ""))}
      <button type="button" className={css.more} onClick={() => setShown(shown * 10)}>
        … {figure(text.length - shown)} more characters
      </button>
    </>
  );
}
