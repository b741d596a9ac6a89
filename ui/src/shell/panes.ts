// The side panes and the zoom.

import { createRef } from "react";
import type { PanelImperativeHandle } from "react-resizable-panels";
import { create } from "zustand";
import { painted } from "../components/paint";
import type { Layout, Mode } from "../ipc/bindings";
import { host } from "../ipc/host";
import { send } from "../ipc/queue";
import { currentView } from "../ipc/store";

export type InspectorTab = "problems" | "savings" | "wire" | "code";

export const panes = {
  sidebar: createRef<PanelImperativeHandle>(),
  inspector: createRef<PanelImperativeHandle>(),
};

/** Each view remembers its own. */
export const useInspector = create<Record<Mode, InspectorTab>>(() => ({
  design: "problems",
  step: "wire",
  budget: "savings",
  check: "problems",
}));

export function inspect(tab: InspectorTab) {
  useInspector.setState({ [currentView().place.view]: tab });
  panes.inspector.current?.expand();
}

export function togglePane(name: keyof typeof panes) {
  const pane = panes[name].current;
  if (pane?.isCollapsed()) pane.expand();
  else pane?.collapse();
  void rememberPanes();
}

const remember = (change: (layout: Layout) => Partial<Layout>) =>
  send(() => {
    const { layout } = currentView();
    return { type: "rememberLayout", layout: { ...layout, ...change(layout) } };
  });

export async function rememberPanes() {
  await painted();
  const width = (pane: keyof typeof panes) => Math.round(panes[pane].current?.getSize().inPixels ?? 0);
  await remember(() => ({ sidebar: width("sidebar"), inspector: width("inspector") }));
}

const ZOOMS = [67, 80, 90, 100, 110, 125, 150, 175, 200];

/** In or out by one notch, or with 0 back to the actual size. */
export async function zoomBy(notches: number) {
  await remember(({ zoom }) => ({
    zoom: notches === 0 ? 100 : (ZOOMS[ZOOMS.indexOf(zoom ?? 100) + notches] ?? zoom),
  }));
  await restoreZoom();
}

export async function restoreZoom() {
  const { zoom } = currentView().layout;
  if (zoom) await host.zoom(zoom);
}
