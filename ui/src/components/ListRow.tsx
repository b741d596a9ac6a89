import type { ComponentProps } from "react";
import * as css from "./ListRow.module.css";

/** A row in a list of things to open. `current` marks the one that is open. */
export function ListRow({ current, ...button }: ComponentProps<"button"> & { current?: boolean }) {
  return (
    <div className={css.listRow} aria-current={current}>
      <button type="button" className={css.open} {...button} />
    </div>
  );
}
