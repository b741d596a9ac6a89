// Which side panes are open, and what the right one shows.

import { createRef } from "react";
import type { PanelImperativeHandle } from "react-resizable-panels";
import { create } from "zustand";
import type { Mode } from "../ipc/bindings";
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
}
