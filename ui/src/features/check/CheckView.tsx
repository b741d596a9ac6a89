import * as bar from "../../components/action-bar.module.css";
import { run as command } from "../../components/commands";
import { Button, Keys } from "../../components/controls";
import { openDialog } from "../../components/Dialog";
import { counted, dollars, figure, fromCache } from "../../components/numbers";
import type { CheckView as Checks, Intent, JobProgress } from "../../ipc/bindings";
import { checking, improving } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { planImprovement } from "./actions";
import { CheckTable } from "./Checks";
import * as css from "./check.module.css";
import { Improvement, StoredImprovements } from "./Improvement";
import { Offered, StoppedDrafts } from "./Offered";
import { Results } from "./Results";
import { RunSettings } from "./RunSettings";

export function CheckView() {
  const view = useView((view) => view.check);
  if (!view) return null;
  const { improvement, improvements, stoppedDrafting, running } = view.writer;
  return (
    <div className="column" data-loading={view.loading || undefined}>
      <div className="scroll">
        <div className="sheet stack">
          {improvement && !running && <Improvement {...improvement} />}
          {stoppedDrafting && !running && <StoppedDrafts {...stoppedDrafting} />}
          <Offered view={view} />
          {view.run && <Results run={view.run} runs={view.runs} pinned={view.pinned} />}
          <CheckTable view={view} models={view.run?.scores.map(({ model }) => model) ?? []} />
          {!running && (
            <StoredImprovements numbers={improvements.filter((one) => one !== improvement?.number)} />
          )}
        </div>
      </div>
      <RunBar view={view} />
    </div>
  );
}

function forecast({ next, noModel, count, anyFlawed, checking: { repeats, cap } }: Checks): string {
  if (anyFlawed) return "Fix the checks that cannot pass.";
  if (noModel || !next) return noModel ?? "";
  const [models, { requests, input, cached, assumedOutput, cost }] = next;
  const price =
    cost === null ? "no price is known" : `about ${dollars(cost)} if a reply is ${assumedOutput} tokens`;
  const asked = `${counted(count, "check")} × ${models.length === 1 ? models[0] : counted(models.length, "model")} × ${repeats}`;
  return `${asked}: ${counted(requests, "request")}, ≈ ${figure(input)} tokens in${fromCache(cached)}, ${price}.${cap === null ? "" : ` Capped at ${dollars(cap)}.`}`;
}

/** Stop is at the other end from Run, so that a second click, however late, does not land on it. */
function ProgressBar({ doing, done, total, stop }: JobProgress & { stop: Intent }) {
  return (
    <div className={`sheet ${bar.actionBar}`}>
      <Button onClick={() => send(stop)}>Stop</Button>
      <span className="muted">{doing}</span>
      <progress className="grow" aria-label={doing} value={done} max={total} />
      <span className="tokens">
        {figure(done)} of {figure(total)}
      </span>
    </div>
  );
}

function RunBar({ view }: { view: Checks }) {
  const { run, writer } = view;
  if (run?.running)
    return <ProgressBar {...run} doing="Running the checks" stop={checking({ type: "stop" })} />;
  if (writer.running) return <ProgressBar {...writer.running} stop={improving({ type: "stop" })} />;
  if (view.count === 0) return null;
  return (
    <div className={`sheet ${bar.actionBar}`}>
      <Button onClick={() => openDialog(<RunSettings saved={view.checking} />)}>Models and repeats…</Button>
      <span className={`grow hint ${css.forecast}`}>{forecast(view)}</span>
      <Button onClick={planImprovement}>Improve…</Button>
      <Button className="primary" onClick={() => command("primary")}>
        Run <Keys keys="↵" />
      </Button>
    </div>
  );
}
