import type { ComponentProps } from "react";

/** A line in a list of things to open. `current` marks the one on show. */
export function ListRow({ current, ...button }: ComponentProps<"button"> & { current?: boolean }) {
  return (
    <div className="entry" aria-current={current}>
      <button type="button" className="open" {...button} />
    </div>
  );
}
