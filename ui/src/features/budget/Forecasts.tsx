import { Plus, X } from "lucide-react";
import { Fragment, useState } from "react";
import { IconButton } from "../../components/controls";
import { Menu } from "../../components/Menu";
import { dollars, figure } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { Forecast } from "../../ipc/bindings";
import { toBudget } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./budget.module.css";

const compare = (models: string[]) => send(toBudget({ type: "compareModels", models }));

export function Forecasts({ forecasts, compared }: { forecasts: Forecast[]; compared: string[] }) {
  const [times, setTimes] = useState(1000);
  const { table, tableDate } = useView((view) => view.model);
  const others = () =>
    table
      .filter((id) => forecasts.every(({ model }) => model !== id))
      .map((label) => ({ label, run: () => compare([...compared, label]) }));
  const cost = (each: number | null) =>
    each === null ? <span className="muted">no price</span> : Number.isFinite(times) && dollars(each * times);
  return (
    <section className={`card ${css.forecasts}`}>
      <header>
        <h2 className="grow">The same conversation elsewhere</h2>
        <label className="row">
          <input
            className="input"
            type="number"
            min={1}
            defaultValue={times}
            onChange={({ target }) => setTimes(Math.abs(target.valueAsNumber))}
          />
          conversations
        </label>
        <Menu label="Add a model" entries={others}>
          <Plus /> Model
        </Menu>
      </header>
      <table>
        <thead>
          <tr>
            <th>Model</th>
            <th title="The preamble, the system prompt and the tools">In every request</th>
            <th title="Of one conversation">Input in all</th>
            <th>No caching</th>
            <th>With caching</th>
            <th colSpan={2}>Count</th>
          </tr>
        </thead>
        <tbody>
          {forecasts.map(
            (
              {
                model,
                standing,
                input,
                withoutCaching,
                withCaching,
                refusal,
                notes,
                accuracy: { measured, calibrated, error, note },
              },
              index,
            ) => (
              <Fragment key={model}>
                <tr>
                  <th>{model}</th>
                  <td>{figure(standing)}</td>
                  <td>{figure(input)}</td>
                  {refusal ? (
                    <td colSpan={2} className="error">
                      would be refused
                    </td>
                  ) : (
                    <>
                      <td>{cost(withoutCaching)}</td>
                      <td>{cost(withCaching)}</td>
                    </>
                  )}
                  <td>
                    <span className={measured ? "badge" : "badge warn"} title={note}>
                      {measured && error ? `±${error[1]}%` : calibrated ? "calibrated" : "not measured"}
                    </span>
                  </td>
                  <td>
                    {index > 0 && (
                      <IconButton
                        icon={X}
                        label={`Remove ${model}`}
                        onClick={() => compare(compared.filter((id) => id !== model))}
                      />
                    )}
                  </td>
                </tr>
                {(refusal || notes.length > 0) && (
                  <tr className={css.remarks}>
                    <td colSpan={7} className="hint">
                      <Words text={refusal ?? notes.join(" ")} />
                    </td>
                  </tr>
                )}
              </Fragment>
            ),
          )}
        </tbody>
      </table>
      <p className="hint">
        Estimates with the tools as they are now, at the prices of {tableDate}. Each conversation starts with
        an empty cache, so in a short one caching can cost more than it saves. New thinking is not included.
      </p>
    </section>
  );
}
