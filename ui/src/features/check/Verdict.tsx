import { signed } from "../../components/numbers";
import type { ModelComparison } from "../../ipc/bindings";
import * as css from "./check.module.css";

type Judgement = Pick<ModelComparison, "verdict" | "summary" | "gain" | "gainInterval" | "pByCheck">;

const TONES = { better: "good", worse: "bad", "no-difference": "", "too-few": "warn" };

const pValue = (p: number) => (p < 0.001 ? "p < 0.001" : `p = ${p.toPrecision(2)}`);

/** The verdict in plain words. The statistics behind it are folded away. */
export function Verdict({ of }: { of: Judgement }) {
  const [gain, low, high] = [of.gain, ...of.gainInterval].map((rate) => signed(Math.round(rate * 100)));
  return (
    <>
      <p className={`callout ${css.judged} ${TONES[of.verdict]}`}>{of.summary}</p>
      <details>
        <summary>The statistics</summary>
        <p>
          The pass rate changed by {gain} points, with a 95% interval from {low} to {high}. Each check counts
          once, however often it was repeated. The sign-flip test over the checks gives {pValue(of.pByCheck)}.
        </p>
      </details>
    </>
  );
}
