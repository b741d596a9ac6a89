import { counted, figure } from "../../components/numbers";
import type { ToolTraffic } from "../../ipc/bindings";
import * as css from "./design.module.css";

/** How models have used a tool in the project's conversations. */
export function Traffic({
  replies,
  calls,
  invalid,
  results,
  errors,
  resultTokens,
  largestResult,
}: ToolTraffic) {
  const whole = `${figure(replies)} ${replies === 1 ? "reply" : "replies"} from models`;
  return (
    <section className={`row ${css.traffic}`} aria-label="Use in conversations">
      <span className="muted">In {whole}:</span>
      <span className="badge">{calls === 0 ? "never called" : counted(calls, "call")}</span>
      {invalid > 0 && <span className="badge bad">{figure(invalid)} with invalid arguments</span>}
      {errors > 0 && <span className="badge warn">{counted(errors, "error")}</span>}
      {results > 0 && (
        <span className="badge" title={`The largest result has about ${counted(largestResult, "token")}`}>
          about {counted(Math.round(resultTokens / results), "token")} a result
        </span>
      )}
    </section>
  );
}
