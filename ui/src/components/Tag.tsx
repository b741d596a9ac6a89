import { Lock, type LucideIcon, PowerOff, Search } from "lucide-react";
import * as css from "./Tag.module.css";

/** Every tool of a list may be in these states, and as words they would crowd out the names. */
const ICONS: Partial<Record<string, [icon: LucideIcon, meaning: string]>> = {
  deferred: [Search, "Deferred until a search finds it"],
  strict: [Lock, "Strict"],
  off: [PowerOff, "Switched off"],
};

/** Stands after a tool's name in a list, and says what kind of tool it is or what state it is in. */
export function Tag({ tag }: { tag: string }) {
  const [Icon, meaning] = ICONS[tag] ?? [];
  if (!Icon) return <span className="badge">{tag}</span>;
  return (
    <span className={css.state} title={meaning}>
      <Icon role="img" aria-label={meaning} />
    </span>
  );
}
