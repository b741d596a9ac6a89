import { useEffect } from "react";
import { Tabs } from "../components/controls";
import { type InspectorTab, inspect, useInspector } from "../components/layout";
import { Savings } from "../features/budget";
import { FindingsPane, requestNotes } from "../features/problems";
import { CodePane, WirePane } from "../features/wire";
import { useView } from "../ipc/store";
import * as css from "./Inspector.module.css";

const PANES = { findings: FindingsPane, savings: Savings, wire: WirePane, code: CodePane };

export function Inspector() {
  const mode = useView((view) => view.selection.view);
  const tab = useInspector((tabs) => tabs[mode]);
  const count = useView((view) => view.findings.count + requestNotes(view.notes).length);
  const savings = useView((view) => view.savings?.length ?? 0);
  const pastedFaults = useView((view) => view.findings.pasted?.groups.length ?? 0) > 0;
  useEffect(() => void (pastedFaults && inspect("findings")), [pastedFaults]);
  const tabs: [InspectorTab, string][] = [
    ["findings", count > 0 ? `Problems ${count}` : "Problems"],
    ["wire", "Wire"],
    ["code", "Code"],
  ];
  if (mode === "budget") tabs.unshift(["savings", savings > 0 ? `Savings ${savings}` : "Savings"]);
  const Pane = PANES[tab];
  return (
    <aside className={`column ${css.inspector}`} aria-label="Problems and Wire">
      <Tabs label="Pane" value={tab} options={tabs} onChange={inspect} />
      <Pane />
    </aside>
  );
}
