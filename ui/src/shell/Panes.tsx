// The window's three columns. The settings hold the widths of the outer two, and the panels follow them.

import { type KeyboardEvent, type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import { Group, Panel, Separator, useGroupRef, usePanelRef } from "react-resizable-panels";
import { resizePane, type Side, togglePane } from "../components/layout";
import { MONO_WIDTH, useToolNames } from "../components/toolNames";
import type { Layout } from "../ipc/bindings";
import { useView } from "../ipc/store";
import * as css from "./Panes.module.css";

const SIDES = {
  sidebar: { label: "the project pane", min: 160, max: 420, widens: "ArrowRight", narrows: "ArrowLeft" },
  inspector: {
    label: "the Problems and Wire pane",
    min: 240,
    max: 1200,
    widens: "ArrowLeft",
    narrows: "ArrowRight",
  },
};
const MIDDLE_MIN = 380;
const USUAL_SIDEBAR = 224;
/** What a tool's row in the sidebar needs beside its name. */
const AROUND_A_NAME = 122;
const KEY_STEP = 24;

function onResize(listener: () => void) {
  addEventListener("resize", listener);
  return () => removeEventListener("resize", listener);
}

/**
 * Returns each column's percentage of `width`. If they do not all fit, the right pane gives way and then the left.
 * Until the user has sized it, the sidebar grows to hold the tools' names, partly at the right pane's cost.
 */
function fit(layout: Layout, width: number, longestName: number) {
  const squeeze = (side: Side, wanted: number, other: number) =>
    wanted && Math.max(Math.min(wanted, width - MIDDLE_MIN - other), SIDES[side].min);
  const forNames = Math.min(
    Math.ceil(longestName * MONO_WIDTH) + AROUND_A_NAME,
    width * 0.27,
    SIDES.sidebar.max,
  );
  const growth = layout.sidebar === null ? Math.max(forNames - USUAL_SIDEBAR, 0) : 0;
  const wanted = layout.sidebar ?? USUAL_SIDEBAR + growth;
  const inspector = squeeze("inspector", layout.inspector ?? width * 0.27 - growth / 2, wanted);
  const sidebar = squeeze("sidebar", wanted, inspector);
  const percent = (pixels: number) => (100 * Math.max(pixels, 0)) / width;
  return {
    sidebar: percent(sidebar),
    middle: percent(width - sidebar - inspector),
    inspector: percent(inspector),
  };
}

export function Panes({ sidebar, inspector, children }: Record<Side | "children", ReactNode>) {
  const layout = useView((view) => view.layout);
  // Each of the two dividers takes one pixel.
  const width = useSyncExternalStore(onResize, () => innerWidth - 2);
  const { longest } = useToolNames();
  const [first] = useState(() => fit(layout, width, longest));
  const group = useGroupRef();
  useEffect(
    () => void group.current?.setLayout(fit(layout, width, longest)),
    [group, layout, width, longest],
  );
  const [left, right] = [useSidePane("sidebar", sidebar), useSidePane("inspector", inspector)];
  return (
    <Group className={css.panes} groupRef={group} defaultLayout={first}>
      {left.panel}
      {left.separator}
      <Panel id="middle" minSize={Math.min(MIDDLE_MIN, width * 0.38)}>
        {children}
      </Panel>
      {right.separator}
      {right.panel}
    </Group>
  );
}

function useSidePane(side: Side, children: ReactNode) {
  const { label, min, max, widens, narrows } = SIDES[side];
  const isFolded = useView((view) => view.layout[side] === 0);
  const panel = usePanelRef();
  const width = () => Math.round(panel.current?.getSize().inPixels ?? 0);

  // The library's own keys move by a twentieth of the window, and its Enter folds only a pane on the left.
  const onKeyDownCapture = (event: KeyboardEvent) => {
    if (event.key === "Enter") void togglePane(side);
    else if (event.key === widens) void resizePane(side, Math.min(Math.max(width() + KEY_STEP, min), max));
    else if (event.key === narrows)
      void resizePane(side, width() > min ? Math.max(width() - KEY_STEP, min) : 0);
    else return;
    event.preventDefault();
  };
  return {
    panel: (
      <Panel
        panelRef={panel}
        className={isFolded ? css.folded : undefined}
        collapsible
        id={side}
        minSize={min}
        maxSize={max}
      >
        {children}
      </Panel>
    ),
    separator: (
      <Separator
        className={css.separator}
        aria-label={`Resize ${label}`}
        disableDoubleClick
        onDoubleClick={() => resizePane(side, null)}
        onKeyDownCapture={onKeyDownCapture}
        onKeyUp={({ key }) => (key === "Home" || key === "End") && resizePane(side, width())}
        onLostPointerCapture={({ currentTarget }) => {
          // The library gives up the focus after a drag, but the arrow keys should be able to adjust the result.
          currentTarget.focus();
          void resizePane(side, width());
        }}
      />
    ),
  };
}
