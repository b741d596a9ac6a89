import { useState } from "react";
import { figure } from "./numbers";

/** The start of a long text. Each press shows ten times more, so that no size stalls the window. */
export function Clipped({ text, first = 600 }: { text: string; first?: number }) {
  const [shown, setShown] = useState(first);
  if (text.length <= shown * 1.25) return text;
  return (
    <>
      {text.slice(0, shown).replace(/[\ud800-\udbff]$/, "")}
      <button type="button" className="more" onClick={() => setShown(shown * 10)}>
        … {figure(text.length - shown)} more characters
      </button>
    </>
  );
}
