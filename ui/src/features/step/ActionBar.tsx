import { ArrowLeft, ArrowRight, ChevronLeft, ChevronRight, FastForward } from "lucide-react";
import * as bar from "../../components/action-bar.module.css";
import { run } from "../../components/commands";
import { Button, IconButton, Keys } from "../../components/controls";
import { Menu } from "../../components/Menu";
import { counted } from "../../components/numbers";
import type { StepView } from "../../ipc/bindings";
import { step } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { asksModel, stop } from "./actions";
import * as css from "./step.module.css";

function primaryLabel({ composer, suggestion, flights }: StepView, asks: boolean, refused: boolean): string {
  if (asks) return flights.length > 0 ? "Retry" : refused ? "Send anyway" : "Ask the model";
  if (suggestion?.type === "results" && suggestion.results.every(({ source }) => source.type === "mistakes"))
    return "Answer with the mistakes";
  if (suggestion) return `Use the suggested ${suggestion.type}`;
  switch (composer.type) {
    case "message":
      return "Package";
    case "results":
      return composer.confirmed ? "Send results" : "Use these results";
    case "reply":
      return composer.calls.length > 0 ? `Make ${counted(composer.calls.length, "call")}` : "Answer";
  }
}

export function ActionBar({ stepping }: { stepping: StepView }) {
  const { at, canGoForward, canRunOn, flights, compared } = stepping;
  const refused = useView((view) => view.notes.some(({ level }) => level === "refused"));
  const action = primaryLabel(stepping, useView(asksModel), refused);
  const waiting = flights.some(({ failure }) => !failure);
  return (
    <div className={`sheet ${bar.actionBar}`}>
      <Button disabled={at === 0} onClick={() => run("back")}>
        <ArrowLeft /> Back
      </Button>
      {canGoForward && (
        <Button onClick={() => run("forward")}>
          Forward <ArrowRight />
        </Button>
      )}
      <Branches stepping={stepping} />
      <span className="grow" />
      {canRunOn && !waiting && compared.length === 0 && stepping.progress.current !== null && (
        <Button
          title="Go through the cycle with saved results, as far as they reach"
          onClick={() => run("run-on")}
        >
          <FastForward /> Run on
        </Button>
      )}
      {waiting ? (
        <Button key="stop" data-spot="primary" onClick={stop}>
          Stop
        </Button>
      ) : compared.length > 0 ? (
        <Button key="close" onClick={() => send(step({ type: "compare", leaves: [] }))}>
          Close the comparison
        </Button>
      ) : (
        <Button className="primary" data-spot="primary" onClick={() => run("primary")}>
          {action} <Keys keys="↵" />
        </Button>
      )}
    </div>
  );
}

function Branches({ stepping: { leaves, leaf } }: { stepping: StepView }) {
  if (leaves.length < 2) return null;
  const index = leaves.indexOf(leaf);
  const go = (by: number) =>
    send(step({ type: "switchBranch", leaf: leaves.at((index + by) % leaves.length) ?? leaf }));
  const compare = (other: number) =>
    send(step({ type: "compare", leaves: [leaf, other].toSorted((a, b) => a - b) }));
  const others = () =>
    leaves.flatMap((other, position) =>
      other === leaf ? [] : [{ label: `With branch ${position + 1}`, run: () => compare(other) }],
    );
  return (
    <>
      <span className={`button ${css.branches}`}>
        <IconButton icon={ChevronLeft} label="Previous branch" onClick={() => go(-1)} />
        {index < 0 ? `${leaves.length} branches` : `Branch ${index + 1} of ${leaves.length}`}
        <IconButton icon={ChevronRight} label="Next branch" onClick={() => go(1)} />
      </span>
      {leaves.length === 2 ? (
        <Button onClick={() => send(step({ type: "compare", leaves }))}>Compare</Button>
      ) : (
        <Menu label="Compare" entries={others}>
          Compare
        </Menu>
      )}
    </>
  );
}
