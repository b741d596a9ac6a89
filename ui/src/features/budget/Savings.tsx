import { Button } from "../../components/controls";
import { figure } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { Remedy } from "../../ipc/bindings";
import { toBudget } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { openTrimmer } from "../trimmer";
import * as css from "./budget.module.css";

function attempt(remedy: Remedy) {
  if (remedy.type !== "trim") return send(toBudget({ type: "trySaving", remedy }));
  return openTrimmer(remedy.trimming.reply, remedy.trimming.call, remedy.trimming.trim);
}

export function Savings() {
  const savings = useView((view) => view.savings);
  const isAgents = useView((view) => view.agentSetup !== null);
  if (!savings) return <p className="empty">Looking for savings…</p>;
  if (savings.length === 0) {
    return (
      <div className="empty">
        <h2>Nothing to cut</h2>
        <p>
          Idle tools, repeated or empty text, a missing cache breakpoint and oversized results would show
          here.
        </p>
      </div>
    );
  }
  return (
    <div className="scroll">
      <div className={`stack cards ${css.savings}`}>
        {isAgents && (
          <p className="hint">These are savings on all of the project's tools, not on this request.</p>
        )}
        {savings.map(({ title, detail, tokens, remedy }, index) => (
          <section key={index} className="card">
            <h2>
              <Words text={title} />
            </h2>
            <p className="muted prose">
              <Words text={detail} />
            </p>
            <div className="row">
              <Button onClick={() => attempt(remedy)}>
                {remedy.type === "trim" || remedy.type === "cut" ? "Try it…" : "Try it"}
              </Button>
              <span className="badge good">
                {remedy.type === "cache" ? "Worth " : "−"}
                {figure(tokens)} a request
              </span>
            </div>
          </section>
        ))}
      </div>
    </div>
  );
}
