import { Button } from "../../components/controls";
import type { ResultSource } from "../../ipc/bindings";
import { step } from "../../ipc/intents";
import { useView } from "../../ipc/store";
import { shownRequest } from "../agent";
import { sendAndFocus } from "./actions";
import * as css from "./step.module.css";

function inWords(source: ResultSource) {
  if (source.type === "saved") return `, saved as “${source.name}”`;
  return source.type === "madeUp" ? ", made up" : " as an error, since this call must not be run";
}

/** What the main button would write at a blank step. `call` says for which call, where results are written. */
export function Suggested({ call }: { call?: number }) {
  // A waiting agent gets only what the user has written for it.
  const suggestion = useView((view) => (shownRequest(view) ? null : view.step?.suggestion));
  if (!suggestion) return null;
  const result = suggestion.type === "results" ? suggestion.results[call ?? 0] : undefined;
  const source = result ? inWords(result.source) : "";
  return (
    <div className={`row ${css.suggested}`}>
      <p className="grow">
        <span className="muted">Suggested{source}:</span>{" "}
        {suggestion.type === "answer" ? (
          suggestion.text
        ) : (
          <code>
            {suggestion.type === "call" ? `${suggestion.name} ${suggestion.arguments}` : result?.text}
          </code>
        )}
      </p>
      <Button
        className="quiet"
        onClick={() => sendAndFocus(step({ type: "useSuggestion", advance: false }), call)}
      >
        Edit it
      </Button>
    </div>
  );
}
