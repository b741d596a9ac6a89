import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef, useState } from "react";
import { useView } from "../ipc/store";
import { resizePane, type Side, togglePane } from "./panes";

/** `towards` is the way that its edge moves to widen it. */
const SIDES = {
  sidebar: { label: "the project pane", usual: "224px", least: 160, most: 420, towards: 1 },
  inspector: { label: "the Problems and Wire pane", usual: "27%", least: 240, most: 1200, towards: -1 },
};
const ARROWS: Partial<Record<string, number>> = { ArrowLeft: -24, ArrowRight: 24 };

/** A pane with an edge to drag. Pushed well under its least width, it folds. */
export function SidePane({ side, children }: { side: Side; children: ReactNode }) {
  const { label, usual, least, most, towards } = SIDES[side];
  const stored = useView((view) => view.layout[side]);
  const [dragged, setDragged] = useState<number>();
  const pane = useRef<HTMLDivElement>(null);
  const width = dragged ?? stored;
  const bounded = (wanted: number) => Math.min(Math.max(wanted, least), most);

  const onPointerMove = ({ currentTarget, pointerId, clientX }: PointerEvent) => {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const wanted = Math.round(towards > 0 ? clientX : innerWidth - clientX);
    setDragged(wanted < least / 2 ? 0 : bounded(wanted));
  };
  const onLostPointerCapture = async () => {
    if (dragged !== undefined) await resizePane(side, dragged);
    setDragged(undefined);
  };
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const [by, now] = [ARROWS[key], pane.current?.offsetWidth ?? 0];
    if (key === "Enter") void togglePane(side);
    if (!by) return;
    const folds = now <= least && by * towards < 0;
    void resizePane(side, folds ? 0 : bounded(now + by * towards));
  };

  const edge = (
    <hr
      className="separator"
      tabIndex={0}
      aria-label={`Resize ${label}`}
      aria-orientation="vertical"
      aria-valuemax={most}
      aria-valuenow={width ?? least}
      aria-valuetext={width === null ? "the usual width" : `${width} pixels`}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={onPointerMove}
      onLostPointerCapture={onLostPointerCapture}
      onDoubleClick={() => resizePane(side, null)}
      onKeyDown={onKeyDown}
    />
  );
  return (
    <>
      {towards < 0 && edge}
      <div
        ref={pane}
        hidden={width === 0}
        style={{ width: width ?? usual, minWidth: `min(${least}px, ${least / 9}vw)` }}
      >
        {children}
      </div>
      {towards > 0 && edge}
    </>
  );
}
