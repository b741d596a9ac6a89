import { useState } from "react";
import { Savings } from "../budget/Savings";
import { Button, Tabs } from "../components/controls";
import { Findings, Notes } from "../components/Findings";
import { goToField } from "../design/actions";
import { useView } from "../ipc/store";
import { WirePane } from "../wire/WirePane";
import { type InspectorTab, inspect, useInspector } from "./panes";

export function Inspector() {
  const mode = useView((view) => view.place.view);
  const tab = useInspector((tabs) => tabs[mode]);
  const count = useView(
    (view) => view.problems.length + view.notes.filter(({ level }) => level !== "changed").length,
  );
  const savings = useView((view) => view.budget?.savings.length ?? 0);
  const tabs: [InspectorTab, string][] = [
    ["problems", count > 0 ? `Problems ${count}` : "Problems"],
    ["wire", "Wire"],
  ];
  if (mode === "budget") tabs.unshift(["savings", savings > 0 ? `Savings ${savings}` : "Savings"]);
  const Pane = { problems: Problems, savings: Savings, wire: WirePane }[tab];
  return (
    <aside className="column inspector" aria-label="Problems and Wire">
      <Tabs label="Pane" value={tab} options={tabs} onChange={inspect} />
      <Pane />
    </aside>
  );
}

function Problems() {
  const [most, setMost] = useState(50);
  const problems = useView((view) => view.problems);
  const notes = useView((view) => view.notes).filter(({ level }) => level !== "changed");
  const shown = useView((view) => view.tool?.id);
  const model = useView((view) => view.model.id);
  const ordered = problems.toSorted((a, b) => Number(b.tool === shown) - Number(a.tool === shown));
  if (problems.length + notes.length === 0) {
    return (
      <div className="empty">
        <h2>No problems found</h2>
        <p>Mistakes in a schema show here, and whatever {model} is known to refuse or ignore.</p>
      </div>
    );
  }
  return (
    <div className="scroll">
      <div className="stack problems">
        {notes.length > 0 && (
          <section className="card">
            <h2>In the next request to {model}</h2>
            <Notes notes={notes} />
          </section>
        )}
        {ordered.slice(0, most).map(({ tool, name, finding }, index) => (
          <section key={index} className="card">
            <h2 className="mono ellipsis">{name}</h2>
            <Findings findings={[finding]} />
            <div className="row">
              <Button onClick={() => goToField(tool, finding.pointer)}>Go there</Button>
              <code className="muted">{finding.rule}</code>
            </div>
          </section>
        ))}
        {problems.length > most && <Button onClick={() => setMost(most * 4)}>Show more</Button>}
      </div>
    </div>
  );
}
