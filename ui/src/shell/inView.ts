import { useEffect, useRef } from "react";

/** A ref for a row, which scrolls into view when it becomes the one on show. */
export function useInView(isShown: boolean) {
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => void (isShown && row.current?.scrollIntoView({ block: "nearest" })), [isShown]);
  return row;
}
