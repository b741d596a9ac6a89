// What a model chose where: the pairs that it confused, each tool's precision and recall, and the whole matrix.

import { useState } from "react";
import { Button } from "../../components/controls";
import { figure, wholePercent } from "../../components/numbers";
import type { Score } from "../../ipc/bindings";
import * as css from "./check.module.css";

const FIRST_PAIRS = 6;
/** With more tools than this, a matrix cannot be read. */
const MOST_IN_MATRIX = 12;

export function Confusion({ score }: { score: Score }) {
  const { model, confusedPairs, tools } = score;
  if (score.confusion.length === 0) return null;
  return (
    <div className={`stack ${css.chosen}`}>
      {confusedPairs.length > 0 && <Pairs {...score} />}
      <details>
        <summary>Precision and recall of each tool, on {model}</summary>
        <table className={`table ${css.toolScores}`}>
          <thead>
            <tr>
              <th>Tool</th>
              <th title="Of the times that it was chosen, the share in which it was expected">Precision</th>
              <th title="Of the times that it was expected, the share in which it was chosen">Recall</th>
            </tr>
          </thead>
          <tbody>
            {tools.map(({ tool, precision, recall, chosen, expected }) => (
              <tr key={tool}>
                <th className="mono">{tool}</th>
                <Share rate={precision} of={chosen} />
                <Share rate={recall} of={expected} />
              </tr>
            ))}
          </tbody>
        </table>
      </details>
      {tools.length <= MOST_IN_MATRIX && <Matrix {...score} />}
    </div>
  );
}

function Share({ rate, of }: { rate: number | null; of: number }) {
  return (
    <td>
      {rate === null ? "–" : wholePercent(rate)} <span className="muted">of {figure(of)}</span>
    </td>
  );
}

function Pairs({ model, confusedPairs }: Score) {
  const [most, setMost] = useState(FIRST_PAIRS);
  return (
    <div>
      <table className={`table ${css.confused}`}>
        <thead>
          <tr>
            <th>Expected</th>
            <th>{model} chose instead</th>
            <th>Times</th>
          </tr>
        </thead>
        <tbody>
          {confusedPairs.slice(0, most).map(({ expected, chosen, count }) => (
            <tr key={`${expected} ${chosen}`}>
              <td className="mono">{expected}</td>
              <td className="mono">{chosen}</td>
              <td>
                <span className="badge bad">{figure(count)}</span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {confusedPairs.length > most && (
        <Button className="quiet show-more" onClick={() => setMost(most * 4)}>
          Show more pairs ({figure(confusedPairs.length - most)} hidden)
        </Button>
      )}
    </div>
  );
}

function Matrix({ model, confusion }: Score) {
  const names = [...new Set(confusion.flatMap(({ expected, chosen }) => [expected, chosen]))].toSorted();
  const count = (row: string, column: string) =>
    confusion.find(({ expected, chosen }) => expected === row && chosen === column)?.count;
  return (
    <details>
      <summary>The confusion matrix of {model}</summary>
      <table className={`table ${css.confusion}`}>
        <thead>
          <tr>
            <th>Expected ↓ Chosen →</th>
            {names.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {names
            .filter((row) => confusion.some(({ expected }) => expected === row))
            .map((row) => (
              <tr key={row}>
                <th>{row}</th>
                {names.map((column) => (
                  <td key={column}>
                    {count(row, column) && (
                      <span className={`badge ${row === column ? "good" : "bad"}`}>{count(row, column)}</span>
                    )}
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </details>
  );
}
