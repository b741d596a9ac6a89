// Shows the whole of a text that is cut short, while its control has the pointer or the focus.

import { useEffect, useState } from "react";
import * as css from "./WholeText.module.css";

interface Shown {
  text: string;
  left: number;
  bottom: number;
}

const isCut = (element: Element) => element.scrollWidth > element.clientWidth;

function wholeTextOf({ target, type }: Event): Shown | undefined {
  const control = target instanceof Element ? target.closest("button, a, input:not([type=password])") : null;
  // The pointer brings up a title by itself, and a click should not leave a label behind.
  if (!control || (type === "focusin" ? !control.matches(":focus-visible") : control.matches("[title]")))
    return;
  const cut = [control, ...control.querySelectorAll(".ellipsis")].find(
    (part) => part.matches("input, .ellipsis") && isCut(part),
  );
  if (!cut) return;
  const whole = cut.closest("[data-whole]") ?? cut;
  const { left, bottom } = whole.getBoundingClientRect();
  return { text: whole instanceof HTMLInputElement ? whole.value : whole.textContent, left, bottom };
}

export function WholeText() {
  const [shown, setShown] = useState<Shown>();
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    let frame = 0;
    // The focus may scroll its control into view, so the place is read a frame later.
    const show = (event: Event) => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => setShown(wholeTextOf(event)));
    };
    for (const type of ["pointerover", "focusin"]) addEventListener(type, show, options);
    for (const type of ["focusout", "pointerdown", "keydown", "wheel"])
      addEventListener(type, () => setShown(undefined), options);
    return () => listening.abort();
  }, []);
  if (!shown) return null;
  return (
    <div className={css.wholeText} style={{ top: shown.bottom + 4 }} aria-hidden>
      <i style={{ width: shown.left - 6 }} />
      <span dir="auto">{shown.text}</span>
    </div>
  );
}
