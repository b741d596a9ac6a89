// Changes the side panes and the zoom. The engine keeps the widths and the zoom in the user's settings.

import { create } from "zustand";
import type { Layout, ViewName } from "../ipc/bindings";
import { host } from "../ipc/host";
import { notify } from "../ipc/notices";
import { send } from "../ipc/queue";
import { currentView } from "../ipc/store";

export type InspectorTab = "findings" | "savings" | "wire" | "code";

export type Side = "sidebar" | "inspector";

/** Each view remembers which tab of the right pane it shows. */
export const useInspector = create<Record<ViewName, InspectorTab>>(() => ({
  design: "findings",
  step: "wire",
  budget: "savings",
  check: "findings",
}));

export function inspect(tab: InspectorTab) {
  useInspector.setState({ [currentView().selection.view]: tab });
  void unfoldPane("inspector");
}

const remember = (change: (layout: Layout) => Partial<Layout>) =>
  send(() => {
    const { layout } = currentView();
    return { type: "rememberLayout", layout: { ...layout, ...change(layout) } };
  });

/** The width is in pixels. Zero folds the pane, and null gives it its usual width. */
export const resizePane = (side: Side, width: number | null) => remember(() => ({ [side]: width }));

const beforeFolding: Record<Side, number | null> = { sidebar: null, inspector: null };

export const togglePane = (side: Side) =>
  remember((layout) => {
    if (layout[side] === 0) return { [side]: beforeFolding[side] };
    beforeFolding[side] = layout[side];
    return { [side]: 0 };
  });

export async function unfoldPane(side: Side) {
  if (currentView().layout[side] === 0) await resizePane(side, beforeFolding[side]);
}

const ZOOMS = [67, 80, 90, 100, 110, 125, 150, 175, 200];

/** Zooms in or out by that many levels. Zero returns to the actual size. */
export async function zoomBy(notches: number) {
  await remember(({ zoom }) => ({
    zoom: notches === 0 ? 100 : (ZOOMS[ZOOMS.indexOf(zoom ?? 100) + notches] ?? zoom),
  }));
  await restoreZoom();
  notify(`Zoom ${currentView().layout.zoom}%`);
}

export async function restoreZoom() {
  const { zoom } = currentView().layout;
  if (zoom) await host.zoom(zoom);
}
