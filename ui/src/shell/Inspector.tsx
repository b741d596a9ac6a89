import { useEffect, useState } from "react";
import { Savings } from "../budget/Savings";
import { Tabs } from "../components/controls";
import { mark, painted } from "../components/paint";
import { useView } from "../ipc/store";
import { ProblemsPane, requestNotes } from "../problems/ProblemsPane";
import { CodePane } from "../wire/CodePane";
import { WirePane } from "../wire/WirePane";
import { type InspectorTab, inspect, useInspector } from "./panes";

const PANES = { problems: ProblemsPane, savings: Savings, wire: WirePane, code: CodePane };

export function Inspector() {
  const mode = useView((view) => view.place.view);
  const tab = useInspector((tabs) => tabs[mode]);
  const count = useView((view) => view.problems.count + requestNotes(view.notes).length);
  const savings = useView((view) => view.budget?.savings.length ?? 0);
  const tabs: [InspectorTab, string][] = [
    ["problems", count > 0 ? `Problems ${count}` : "Problems"],
    ["wire", "Wire"],
    ["code", "Code"],
  ];
  if (mode === "budget") tabs.unshift(["savings", savings > 0 ? `Savings ${savings}` : "Savings"]);
  const Pane = PANES[tab];
  // At launch the editor is painted first, and the pane in the frame after.
  const [isDue, setDue] = useState(false);
  useEffect(() => void painted().then(() => setDue(true)), []);
  const isComplete = useView((view) => view.bill !== null) && isDue;
  useEffect(() => void (isComplete && mark("counted")), [isComplete]);
  return (
    <aside className="column inspector" aria-label="Problems and Wire">
      <Tabs label="Pane" value={tab} options={tabs} onChange={inspect} />
      {isDue && <Pane />}
    </aside>
  );
}
