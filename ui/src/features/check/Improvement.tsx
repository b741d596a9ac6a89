// An improvement that has stopped or finished. Its proposal is accepted tool by tool.

import { Button, Checkbox } from "../../components/controls";
import { counted, dollars, figure, signed } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { Conclusion, ImproveIntent, ImprovementView, Proposal } from "../../ipc/bindings";
import { improving } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { Differences } from "../previews";
import { writeToCode } from "../sources";
import * as css from "./check.module.css";
import { Rounds } from "./Rounds";
import { Verdict } from "./Verdict";

/** With more tools than this, each one's changes start folded. */
const MOST_UNFOLDED = 5;

const ask = (intent: ImproveIntent) => () => send(improving(intent));

export function Improvement({ halted, conclusion, statuses, ticked }: ImprovementView) {
  return (
    <section className="card improvement">
      <header>
        <h2 className="grow">
          {!conclusion ? "The improvement has stopped" : conclusion.proposal ? "Proposal" : "No proposal"}
        </h2>
        {!conclusion && <Button onClick={ask({ type: "resume", round: null })}>Resume</Button>}
        <Button title="It stays under the checks, to be opened again" onClick={ask({ type: "close" })}>
          Close
        </Button>
      </header>
      {halted && (
        <p className="callout warn prose">
          <Words text={halted} />
        </p>
      )}
      {conclusion ? (
        <Findings {...conclusion} />
      ) : (
        <p className="muted">
          Nothing was changed. Resuming goes on from the replies that are already paid for.
        </p>
      )}
      {conclusion?.proposal && <Changes proposal={conclusion.proposal} statuses={statuses} ticked={ticked} />}
    </section>
  );
}

/** The way back to the improvements that are not on show. */
export function StoredImprovements({ numbers }: { numbers: number[] }) {
  if (numbers.length === 0) return null;
  return (
    <p className="row hint">
      Earlier improvements:
      {numbers.map((improvement) => (
        <Button
          key={improvement}
          className="quiet"
          aria-label={`Show improvement ${improvement}`}
          onClick={ask({ type: "show", improvement })}
        >
          {improvement}
        </Button>
      ))}
    </p>
  );
}

function Findings({ summary, notes, proposal, spent, rounds, mislabelled }: Conclusion) {
  const [before, after] = proposal?.costPerThousand?.map(dollars) ?? [];
  return (
    <>
      <p>{summary}</p>
      {proposal && <Verdict of={proposal} />}
      <ul className="notes hint">
        {proposal && (
          <li>
            By our estimate the tools go from {proposal.tokens.map(figure).join(" to ")} tokens
            {before && `, or from ${before} to ${after} for 1,000 requests without caching`}.
          </li>
        )}
        {spent !== null && <li>The improvement itself cost {dollars(spent)}.</li>}
        {notes.map((note) => (
          <li key={note}>
            <Words text={note} />
          </li>
        ))}
        {mislabelled.map(({ prompt, why }) => (
          <li key={prompt}>
            The writer takes the check “{prompt}” to be mislabelled. {why}
          </li>
        ))}
      </ul>
      <Rounds rounds={rounds} proposed={proposal?.round} />
    </>
  );
}

function Changes({
  proposal: { tools },
  statuses,
  ticked,
}: { proposal: Proposal } & Pick<ImprovementView, "statuses" | "ticked">) {
  const names = tools.map(({ name }) => name);
  const open = names.filter((name) => statuses[name] === "open");
  const anyAccepted = Object.values(statuses).includes("accepted");
  const tick = (tools: string[]) => (on: boolean) => send(improving({ type: "tick", tools, on }));
  return (
    <>
      <div className="row">
        {open.length > 0 && (
          <Checkbox checked={ticked.length === open.length} onChange={tick(open)}>
            All tools
          </Checkbox>
        )}
        <span className="grow hint">
          {ticked.length > 0 && ticked.length < open.length && "The verdict is of all the changes together."}
        </span>
        {open.length > 0 && (
          <Button
            className={ticked.length > 0 ? "primary" : ""}
            disabled={ticked.length === 0}
            onClick={ask({ type: "accept" })}
          >
            Accept {counted(ticked.length, "tool")}
          </Button>
        )}
        {anyAccepted && (
          <Button className={ticked.length === 0 ? "primary" : ""} onClick={writeToCode}>
            Write to code…
          </Button>
        )}
      </div>
      <ul className={css.proposed}>
        {tools.map(({ name, before, after, changes }) => (
          <li key={name}>
            {statuses[name] === "open" ? (
              <Checkbox label={`Accept ${name}`} checked={ticked.includes(name)} onChange={tick([name])} />
            ) : (
              <span />
            )}
            <details open={tools.length <= MOST_UNFOLDED}>
              <summary>
                <span className="mono">{name}</span>{" "}
                <span className="tokens">{signed(after - before)} tokens</span>{" "}
                {statuses[name] === "accepted" && <span className="badge good">accepted</span>}
                {statuses[name] === "outdated" && <span className="badge warn">edited since</span>}
              </summary>
              <Differences changes={changes} />
            </details>
          </li>
        ))}
      </ul>
    </>
  );
}
