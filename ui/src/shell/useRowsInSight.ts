import { type UIEvent, useEffect, useRef, useState, useSyncExternalStore } from "react";

/** Rows drawn above those in sight, for Tab and for a quick scroll. Below, a whole window's height leaves as many. */
const SPARE = 4;

function onResize(changed: () => void) {
  addEventListener("resize", changed);
  return () => removeEventListener("resize", changed);
}

/** Which of a long list's equally tall rows to draw. It scrolls to the row `chosen`, unless that is -1. */
export function useRowsInSight(count: number, height: number, chosen: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useEffect(() => {
    const box = ref.current;
    if (!box || chosen < 0) return;
    const [least, most] = [(chosen + 1) * height - box.clientHeight, chosen * height];
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), most);
  }, [chosen, height]);
  const fitting = useSyncExternalStore(onResize, () => Math.ceil(innerHeight / height));
  const end = Math.min(top + fitting, count);
  const onScroll = ({ currentTarget }: UIEvent) => setTop(Math.floor(currentTarget.scrollTop / height));
  return { first: Math.max(end - fitting - SPARE, 0), end, scroller: { ref, onScroll } };
}
