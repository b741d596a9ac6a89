import { EqualApproximately } from "lucide-react";
import { useEffect } from "react";
import { run } from "../components/commands";
import { Button } from "../components/controls";
import { figure } from "../components/numbers";
import { TONES } from "../components/tones";
import { Verdict } from "../features/targets";
import type { Totals } from "../ipc/bindings";
import { mark } from "../ipc/paint";
import { useView } from "../ipc/store";
import * as css from "./Footer.module.css";

/** The font has no ≈, and finding one that has would hold up the first page. */
const ABOUT = <EqualApproximately role="img" aria-label="about" />;

export function Footer() {
  const totals = useView((view) => view.totals);
  return (
    <footer className={css.footer}>
      {totals ? <Shares totals={totals} /> : <span className="muted">Counting…</span>}
    </footer>
  );
}

function standing({ basis, accuracy: { measured, calibrated, error } }: Totals): string {
  if (basis === "exact") return "the provider's count";
  if (basis === "anchored") return "reported, plus an estimate";
  if (basis === "tools") return "tools counted exactly";
  if (calibrated) return "calibrated estimate";
  if (!error) return "a rough estimate";
  return measured ? `estimate ±${error[1]}%` : `not measured, ±${Math.ceil(error[1])}%`;
}

function Shares({ totals }: { totals: Totals }) {
  const { total, shares, basis, explanation, caveat, window, overruns } = totals;
  useEffect(() => void mark("counted"), []);
  const counting = useView((view) => view.countingExactly);
  return (
    <>
      <strong className={css.total}>
        Next request {basis === "exact" ? "=" : caveat ? "at least" : ABOUT} {figure(total)}
      </strong>
      <span className={css.bar} aria-hidden>
        {shares.map(
          ([tone, tokens]) => tokens > 0 && <span key={tone} data-tone={tone} style={{ flexGrow: tokens }} />,
        )}
      </span>
      <ul className={css.shares}>
        {shares.map(([tone, tokens]) => (
          <li key={tone} data-tone={tone} title={TONES[tone].about}>
            {TONES[tone].name} <span className="tokens">{figure(tokens)}</span>
          </li>
        ))}
      </ul>
      {window !== null && total > window && (
        <span className="badge bad">Over the window of {figure(window)}</span>
      )}
      {overruns.length > 0 && (
        <button type="button" className="badge bad" title={overruns.join("\n")} onClick={() => run("budget")}>
          Over budget
        </button>
      )}
      <Verdict />
      {caveat && (
        <span className={`badge warn ${css.caveat}`} title={caveat}>
          {caveat}
        </span>
      )}
      <span className={`hint ${css.updating}`}>Updating…</span>
      <span className={`hint ${css.accuracy}`} title={explanation}>
        {standing(totals)}
      </span>
      {basis !== "exact" && (
        <Button title="Sends the request to the provider's count endpoint" onClick={() => run("count")}>
          {counting ? "Stop counting" : "Count exactly"}
        </Button>
      )}
    </>
  );
}
