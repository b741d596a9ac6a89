import * as css from "./Name.module.css";

/** How many characters at the end of a name stay in view. */
const TAIL = 8;

/** A name that is cut in the middle where it does not fit, since long names often share their start. */
export function Name({ name, className = "" }: { name: string; className?: string }) {
  const letters = Array.from(name);
  if (letters.length <= TAIL + 4) return <span className={`ellipsis ${className}`}>{name}</span>;
  return (
    <span className={`${css.cutName} ${className}`}>
      <span className="ellipsis">{letters.slice(0, -TAIL).join("")}</span>
      <span>{letters.slice(-TAIL).join("")}</span>
    </span>
  );
}
