// Shows a run's scores, and its comparison with an earlier run.

import { Button, Checkbox, Select } from "../../components/controls";
import { counted, dollars, figure, wholePercent } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { CheckIntent, Comparison, ModelComparison, Rename, RunView } from "../../ipc/bindings";
import { checking } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { ToolDiffs } from "../previews";
import { Confusion } from "./Confusion";
import * as css from "./check.module.css";
import { Verdict } from "./Verdict";

/** A longer list of what a comparison left out starts folded. */
const MOST_UNFOLDED = 5;

const renamed = ({ tool, from, to }: Rename) => `\`${from}\` to \`${to}\`${tool ? ` in \`${tool}\`` : ""}`;

const ask = (intent: CheckIntent) => () => send(checking(intent));

export function Results({ run, runs, pinned }: { run: RunView; runs: number[]; pinned: number | null }) {
  const { number, running, done, graded, total, open, halted, setAside, outdated, scores, comparison } = run;
  const left = [
    total > done && `${figure(total - done)} not run`,
    done > graded && `${figure(done - graded)} not graded, which count neither way`,
  ].filter(Boolean);
  return (
    <section className="card results">
      <header>
        <Select
          label="Run on show"
          value={number}
          options={runs.toReversed().map((one) => [one, `Run ${one}`] as const)}
          onChange={(run) => ask({ type: "show", run })()}
        />
        <Checkbox
          title="Compare every other run with this one"
          checked={pinned === number}
          onChange={(on) => ask({ type: "pin", run: on ? number : null })()}
        >
          Pinned
        </Checkbox>
        {outdated && <span className="badge warn">not the tools as they are now</span>}
      </header>
      {!running && graded < total && (
        <p className="callout warn row">
          <span className="grow">
            {halted} Of {counted(total, "trial")}: {left.join("; ")}.
          </span>
          {open > 0 && <Button onClick={ask({ type: "resume" })}>Resume</Button>}
        </p>
      )}
      <table className={`table ${css.scores}`}>
        <thead>
          <tr>
            <th>Model</th>
            <th>Passed</th>
            <th colSpan={2}>Rate, 95% interval</th>
            <th title="The provider's own counts">Tokens in / out</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          {scores.map(
            ({ model, passed, failed, rate, intervalByCheck: interval, input, output, cost }, index) => (
              <tr key={index}>
                <th>{model}</th>
                <td>
                  {figure(passed)} of {figure(passed + failed)}
                </td>
                <td>
                  {rate !== null && <strong>{wholePercent(rate)}</strong>}{" "}
                  <span className="muted">{interval?.map(wholePercent).join("–")}</span>
                </td>
                <td className={css.range}>
                  {rate !== null && interval && (
                    <div>
                      <span
                        style={{ left: wholePercent(interval[0]), right: wholePercent(1 - interval[1]) }}
                      />
                      <span style={{ left: wholePercent(rate) }} />
                    </div>
                  )}
                </td>
                <td>
                  {figure(input)} / {figure(output)}
                </td>
                <td>{cost === null ? <span className="muted">no price</span> : dollars(cost)}</td>
              </tr>
            ),
          )}
        </tbody>
      </table>
      {setAside && <p className="hint">{setAside}</p>}
      {comparison && <Compared earlier={comparison[0]} comparison={comparison[1]} />}
      {scores.map((score, index) => (
        <Confusion key={index} score={score} />
      ))}
    </section>
  );
}

function Compared({
  earlier,
  comparison: { tools, otherChanges, shifts, renames, leftOut },
}: {
  earlier: number;
  comparison: Comparison;
}) {
  return (
    <div className={`stack ${css.compared}`}>
      {shifts.length === 0 && (
        <p className="muted">Run {earlier} has no check and model in common with this one.</p>
      )}
      {shifts.map((shift, index) => (
        <Moved key={index} earlier={earlier} shift={shift} />
      ))}
      {renames.length > 0 && (
        <p className="muted prose">
          <Words
            text={`The checks were followed through ${renames.length === 1 ? "a rename" : "renames"}: ${renames.map(renamed).join(", ")}.`}
          />
        </p>
      )}
      {leftOut.map(({ summary, names }) => (
        <details key={summary} open={names.length <= MOST_UNFOLDED}>
          <summary>
            <span className="badge warn">left out</span> {summary}
          </summary>
          <ul className={`notes ${css.leftOut}`}>
            {names.map((name, index) => (
              <li key={index} className="ellipsis">
                {name}
              </li>
            ))}
          </ul>
        </details>
      ))}
      {tools.length > 0 ? (
        <details>
          <summary>
            {counted(tools.length, "tool")} changed between the two
            {otherChanges && ", and so did the prompt or the settings"}
          </summary>
          <ToolDiffs tools={tools} />
        </details>
      ) : (
        <p className="muted">
          The tools are the same in both{otherChanges && "; the prompt or the settings are not"}.
        </p>
      )}
    </div>
  );
}

function Moved({ earlier, shift }: { earlier: number; shift: ModelComparison }) {
  const { models, checks, rates, mended, broken } = shift;
  const flipped = (labels: string[], tone: string, words: string) =>
    labels.slice(0, 20).map((label, index) => (
      <li key={`${words} ${index}`} className="ellipsis">
        <span className={`badge ${tone}`}>{words}</span> {label}
      </li>
    ));
  return (
    <>
      <p>
        Against run {earlier}
        {models[0] !== models[1] && ` on ${models[0]}`}, {models[1]} went from {wholePercent(rates[0])} to{" "}
        <strong>{wholePercent(rates[1])}</strong> on {counted(checks, "check")}.
      </p>
      <Verdict of={shift} />
      {mended.length + broken.length > 0 && (
        <ul className="notes">
          <li>
            {figure(mended.length)} flipped to passing, and {figure(broken.length)} to failing:
          </li>
          {[...flipped(broken, "bad", "now fails"), ...flipped(mended, "good", "now passes")]}
        </ul>
      )}
    </>
  );
}
