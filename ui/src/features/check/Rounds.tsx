// Each round of an improvement, and what became of it.

import { Button } from "../../components/controls";
import { figure, wholePercent } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { RoundSummary } from "../../ipc/bindings";
import { improving } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import * as css from "./check.module.css";

export function Rounds({ rounds, proposed }: { rounds: RoundSummary[]; proposed: number | undefined }) {
  if (rounds.length < 2) return null;
  return (
    <table className={`table ${css.rounds}`}>
      <thead>
        <tr>
          <th>Round</th>
          <th>Tokens</th>
          <th>Training passes</th>
          <td />
        </tr>
      </thead>
      <tbody>
        {rounds.map(({ round, about, tokens, trainingRate, dropped, canBeProposed, notes }) => (
          <tr key={round}>
            <th>
              <span className="tokens">{round}</span> {about}
              {dropped && <p className="hint">Dropped. {dropped}</p>}
              {notes.map((note) => (
                <p key={note} className="hint">
                  <Words text={note} />
                </p>
              ))}
            </th>
            <td>{figure(tokens)}</td>
            <td>{wholePercent(trainingRate)}</td>
            <td>
              {round === proposed && <span className="badge good">proposed</span>}
              {round !== proposed && canBeProposed && (
                <Button
                  aria-label={`Judge round ${round}`}
                  title="Runs the held-out checks on it, unless they have been run, and proposes it"
                  onClick={() => send(improving({ type: "resume", round }))}
                >
                  Judge this round
                </Button>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
