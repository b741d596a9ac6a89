import type { CSSProperties } from "react";
import * as css from "./Name.module.css";

/** How many characters at the end of a name stay in view. */
const TAIL = 8;
/** How many characters a shared start keeps when it is folded. */
export const FOLDED = 7;

interface Props {
  name: string;
  /** How many characters at its start it shares with another name in its list. */
  shared?: number;
  className?: string;
}

/** A name that keeps what tells it from others. Where it does not fit, its shared start folds first, and then the rest. */
export function Name({ name, shared = 0, className = "" }: Props) {
  const own = Array.from(name.slice(shared));
  // After a shared start, the very next word is the one that differs.
  const tail = shared > 0 ? 0 : Math.min(own.length, TAIL);
  const lengths = {
    "--folded": `${Math.min(shared, FOLDED)}ch`,
    "--own": own.length,
    "--tail": tail,
  } as CSSProperties;
  return (
    <span className={`${css.cutName} ${className}`} style={lengths} data-whole>
      <span className={`ellipsis ${css.shared}`}>{name.slice(0, shared)}</span>
      <span className={`ellipsis ${css.middle}`}>{own.slice(0, own.length - tail).join("")}</span>
      <span>{own.slice(own.length - tail).join("")}</span>
    </span>
  );
}
