import { CommitField } from "../../components/CommitField";
import { Words } from "../../components/Words";
import type { Limit } from "../../ipc/bindings";
import { editProject } from "../../ipc/intents";
import { useView } from "../../ipc/store";
import * as css from "./budget.module.css";
import { Charges } from "./Charges";
import { Forecasts } from "./Forecasts";
import { Icicle } from "./Icicle";
import { ToolTable } from "./ToolTable";

export function BudgetView() {
  const budget = useView((view) => view.budget);
  const totals = useView((view) => view.totals);
  const conversation = useView((view) => view.selection.conversation);
  if (!budget || !totals) return <p className="empty">Counting…</p>;
  return (
    <div className="scroll" key={conversation}>
      <div className={`sheet stack ${css.budget}`}>
        {totals.overruns.map((overrun, index) => (
          <p key={index} className="callout bad">
            <Words text={overrun} />
          </p>
        ))}
        <Icicle slices={budget.slices} totals={totals} rendering={budget.rendering} />
        <ToolTable />
        {budget.charges.length > 1 && <Charges charges={budget.charges} />}
        <Forecasts forecasts={budget.forecasts} compared={budget.compared} />
        <Budgets />
      </div>
    </div>
  );
}

function Budgets() {
  const { tools, result } = useView((view) => view.project.budgets);
  const field = (limit: Limit, label: string, value: number | null | undefined) => (
    <span className="row">
      {label}
      <CommitField
        boxed
        label={`Budget for ${label.toLowerCase()}`}
        placeholder="No limit"
        value={String(value ?? "")}
        intent={(text) => editProject({ type: "setLimit", limit, text })}
      />
    </span>
  );
  return (
    <section className="card">
      <header>
        <h2>Budgets</h2>
        <span className="muted">
          In tokens, saved with the project. Past one, <code>toolroom tokens</code> exits 1.
        </span>
      </header>
      <div className={`row ${css.budgets}`}>
        {field("tools", "All tools", tools)}
        {field("result", "One result", result)}
      </div>
    </section>
  );
}
