// Lists that are reordered by dragging a handle, or with the arrow keys on it.

import {
  closestCenter,
  DndContext,
  type DragEndEvent,
  PointerSensor,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { SortableContext, useSortable, verticalListSortingStrategy } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { GripVertical } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { IconButton } from "./controls";

type Id = string | number;

const DRAG_START = { activationConstraint: { distance: 4 } };

export function SortableList({ ids, children }: { ids: Id[]; children: ReactNode }) {
  const sensors = useSensors(useSensor(PointerSensor, DRAG_START));
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={drop}>
      <SortableContext items={ids} strategy={verticalListSortingStrategy}>
        {children}
      </SortableContext>
    </DndContext>
  );
}

function drop({ active, over }: DragEndEvent) {
  if (over && over.id !== active.id) active.data.current?.moveTo(over.id);
}

/** `moveTo` gets the id of the item whose place this one takes. */
export function useSortableItem<T extends Id>(id: T, name: string, moveTo: (other: T) => void) {
  const { setNodeRef, listeners, transform, isDragging, items, index } = useSortable({
    id,
    data: { moveTo },
  });
  const onKeyDown = (event: KeyboardEvent) => {
    const other = items[index + ({ ArrowUp: -1, ArrowDown: 1 }[event.key] ?? Number.NaN)];
    if (other === undefined) return;
    event.preventDefault();
    moveTo(other as T);
  };
  const handle = (
    <IconButton
      icon={GripVertical}
      className="handle"
      label={`Move ${name}: drag, or press up or down`}
      data-spot={`handle ${id}`}
      {...listeners}
      onKeyDown={onKeyDown}
    />
  );
  const style = { transform: CSS.Translate.toString(transform && { ...transform, x: 0 }) };
  return { handle, frame: { ref: setNodeRef, style, "data-dragging": isDragging || undefined } };
}
