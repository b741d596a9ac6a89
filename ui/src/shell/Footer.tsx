import { figure } from "../components/numbers";
import type { Bill, Tone } from "../ipc/bindings";
import { useView } from "../ipc/store";

const TONES: Record<Tone, [name: string, about: string]> = {
  preamble: [
    "Hidden preamble",
    "Instructions that the provider adds once when there are tools. They are billed, and not in the body.",
  ],
  system: ["System", "The system prompt."],
  tools: ["Tools", "Every tool that is switched on, sent again with each request."],
  output: ["Output format", "The schema for the answer."],
  user: ["You", "Your messages."],
  model: ["Model", "The model's text and calls, sent back to it."],
  results: ["Results", "Every result so far."],
  framing: ["Framing", "Markers between the turns."],
};

export function Footer() {
  const bill = useView((view) => view.bill);
  return (
    <footer className="footer">
      {bill ? <Shares bill={bill} /> : <span className="muted">Counting…</span>}
    </footer>
  );
}

function Shares({ bill: { total, shares, accuracy, caveat, window } }: { bill: Bill }) {
  return (
    <>
      <strong className="total">Next request ≈ {figure(total)}</strong>
      <span className="bar" aria-hidden>
        {shares.map(([tone, tokens]) => (
          <span key={tone} data-tone={tone} style={{ flexGrow: tokens }} />
        ))}
      </span>
      <ul className="shares">
        {shares.map(([tone, tokens]) => (
          <li key={tone} data-tone={tone} title={TONES[tone][1]}>
            {TONES[tone][0]} <span className="tokens">{figure(tokens)}</span>
          </li>
        ))}
      </ul>
      {window !== null && total > window && (
        <span className="badge bad">Over the window of {figure(window)}</span>
      )}
      {caveat && (
        <span className="badge warn" title={caveat}>
          Some parts are not counted
        </span>
      )}
      <span className="hint accuracy" title={accuracy.note}>
        {accuracy.measured && accuracy.error
          ? `estimate, median error ${accuracy.error[0]}%`
          : "estimate, model not measured"}
      </span>
    </>
  );
}
