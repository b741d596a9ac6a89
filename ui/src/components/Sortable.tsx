// A list whose rows are reordered by dragging a handle, or by pressing the arrow keys on it.

import * as dnd from "@dnd-kit/core";
import { useCombinedRefs } from "@dnd-kit/utilities";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { createPortal } from "react-dom";
import * as css from "./Sortable.module.css";

const ARROWS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };
const SENSORS = [{ sensor: dnd.PointerSensor, options: {} }];

interface Row {
  name: string;
  /** The handle's name for `focusSpot`. */
  spot: string;
  index: number;
  /** The arrow keys may ask for an index past either end of the list. */
  moveTo: (index: number) => void;
}

/** Rows differ in height, so the one under the pointer comes before the one whose centre is nearest. */
const collisions: dnd.CollisionDetection = (all) => [...dnd.pointerWithin(all), ...dnd.closestCenter(all)];

export function Sortable({ children }: { children: ReactNode }) {
  const [dragged, setDragged] = useState<Row>();
  return (
    <dnd.DndContext
      sensors={SENSORS}
      collisionDetection={collisions}
      onDragStart={({ active }) => setDragged(active.data.current as Row)}
      onDragCancel={() => setDragged(undefined)}
      onDragEnd={({ active, over }) => {
        if (over && over.id !== active.id) dragged?.moveTo(Number(over.id) - 1);
        setDragged(undefined);
      }}
    >
      {children}
      {dragged &&
        createPortal(
          <dnd.DragOverlay className={`${css.dragged} mono`}>{dragged.name}</dnd.DragOverlay>,
          document.body,
        )}
    </dnd.DndContext>
  );
}

/** Returns the row's handle, and the props for the row's own element. */
export function useSortableRow(row: Row) {
  // Screen readers announce the id, so it is the position counted from one.
  const id = row.index + 1;
  const drag = dnd.useDraggable({ id, data: row });
  const { setNodeRef, isOver, active } = dnd.useDroppable({ id });
  const side = Number(active?.id) < id ? "after" : "before";
  const onKeyDown = (event: KeyboardEvent) => {
    const by = ARROWS[event.key];
    if (!by) return;
    event.preventDefault();
    row.moveTo(row.index + by);
  };
  const label = `Move ${row.name}: drag, or press up or down`;
  return {
    handle: (
      <button
        type="button"
        className={`icon ${css.handle}`}
        data-handle
        aria-label={label}
        title={label}
        data-spot={row.spot}
        onKeyDown={onKeyDown}
        {...drag.listeners}
      />
    ),
    props: {
      ref: useCombinedRefs(drag.setNodeRef, setNodeRef),
      "data-drop": isOver && !drag.isDragging ? side : undefined,
    },
  };
}
