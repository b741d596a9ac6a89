// The Budget view, and the Savings pane.

export { BudgetView } from "./BudgetView";
export { Savings } from "./Savings";
