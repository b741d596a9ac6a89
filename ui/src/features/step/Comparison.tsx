import { Button } from "../../components/controls";
import { figure } from "../../components/numbers";
import type { StepView } from "../../ipc/bindings";
import { step } from "../../ipc/intents";
import { sendAndFocus } from "./actions";
import { Flights } from "./Flights";
import * as css from "./step.module.css";
import { Turns } from "./Turns";

/** Branches side by side, from where they part. */
export function Comparison({ stepping: { compared, leaves, flights } }: { stepping: StepView }) {
  return (
    <div className={css.comparison}>
      {compared.map(({ leaf, turns, tokens }) => (
        <section key={leaf} className="stack">
          <header className="row">
            <h2>{leaves.includes(leaf) ? `Branch ${leaves.indexOf(leaf) + 1}` : "An earlier reply"}</h2>
            <span className="tokens grow" title="Tokens in all">
              {tokens !== null && `≈ ${figure(tokens)}`}
            </span>
            <Button onClick={() => sendAndFocus(step({ type: "switchBranch", leaf }))}>Go on here</Button>
          </header>
          <Turns turns={turns} />
        </section>
      ))}
      <Flights flights={flights} />
    </div>
  );
}
