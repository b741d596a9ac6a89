import { type ReactNode, useState } from "react";
import type { RowId } from "../ipc/bindings";
import { Button } from "./controls";
import { figure } from "./numbers";

/** A list of up to this many is drawn whole. Of a longer one, about a screenful is. */
const WHOLE = 60;
const FIRST = 16;
/** The end of the list is drawn too, since new items are added there. */
const LAST = 3;

interface Props<T> {
  items: T[];
  /** An item for which this has once been true is drawn wherever it stands. */
  isWanted?: (item: T) => boolean;
  children: (item: T, index: number) => ReactNode;
}

/** Draws the start of a form and the rest on request, so that a thousand empty fields do not bury the few that are filled. */
export function LongList<T extends { id: RowId }>({ items, isWanted, children }: Props<T>) {
  const [first, setFirst] = useState(items.length > WHOLE ? FIRST : WHOLE);
  const [wanted] = useState(() => new Set<RowId>());
  const drawn = items.map((item, index) => {
    if (isWanted?.(item)) wanted.add(item.id);
    return (index < first || index >= items.length - LAST || wanted.has(item.id)) && children(item, index);
  });
  const hidden = drawn.filter((row) => row === false).length;
  if (hidden === 0) return drawn;
  const more = <ShowMore key="more" hidden={hidden} onClick={() => setFirst(first * 8)} />;
  return drawn.with(drawn.indexOf(false), more);
}

export function ShowMore({ hidden, onClick }: { hidden: number; onClick: () => void }) {
  return (
    <Button className="quiet show-more" onClick={onClick}>
      Show more ({figure(hidden)} hidden)
    </Button>
  );
}
