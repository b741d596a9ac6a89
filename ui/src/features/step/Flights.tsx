// Requests that are under way, or have failed.

import { LoaderCircle } from "lucide-react";
import { Clipped } from "../../components/Clipped";
import { Button } from "../../components/controls";
import type { Culprit, Failure, FlightView } from "../../ipc/bindings";
import { useView } from "../../ipc/store";
import { goToField } from "../design";
import { Blocks } from "./Blocks";
import * as css from "./step.module.css";

export function Flights({ flights }: { flights: FlightView[] }) {
  return flights.map(({ model, connection, blocks, retry, failure }, index) => (
    <article key={index} className={`card ${css.flight}`} data-tone="model" aria-busy={!failure}>
      <header>
        <strong>Model</strong>
        <span className="badge">{model}</span>
        <span className="muted grow">on {connection}</span>
        {!failure && <LoaderCircle className={css.spinner} role="img" aria-label="Waiting" />}
      </header>
      <Blocks blocks={blocks} arriving />
      {retry && (
        <p className="callout warn" role="status">
          {retry}
        </p>
      )}
      {failure && <Failed failure={failure[0]} time={failure[1]} />}
    </article>
  ));
}

/** Without its time, a retry that fails at once in the same way would look like a press that did nothing. */
function Failed({ failure: { message, advice, body, culprit }, time }: { failure: Failure; time: number }) {
  return (
    <>
      <p className="callout bad" role="alert">
        {message}
      </p>
      <p className="muted">
        {advice} It failed at {new Date(time).toLocaleTimeString()}, and added nothing.
      </p>
      {culprit && <NamedInError culprit={culprit} />}
      {body !== "" && (
        <details>
          <summary>Everything that the server sent</summary>
          <pre>
            <Clipped text={body} first={4000} />
          </pre>
        </details>
      )}
    </>
  );
}

function NamedInError({ culprit }: { culprit: Culprit }) {
  const id = useView(
    (view) => view.sidebar.tools.find(({ name }) => culprit.type === "tool" && name === culprit.name)?.id,
  );
  const call = useView((view) =>
    view.step?.turns
      .flatMap((turn) => (turn.type === "reply" ? turn.blocks : []))
      .find((block) => block.type === "call" && culprit.type === "call" && block.id === culprit.id),
  );
  if (culprit.type === "call") {
    return (
      <p>
        It names the call <code>{culprit.id}</code>
        {call?.type === "call" && (
          <code>
            : {call.name} <Clipped text={call.arguments} first={120} />
          </code>
        )}
      </p>
    );
  }
  return (
    <div className="row">
      <span>
        It names <code>{culprit.name}</code> {culprit.pointer && <code>{culprit.pointer}</code>}
      </span>
      {id !== undefined && <Button onClick={() => goToField(id, culprit.pointer)}>Go there</Button>}
    </div>
  );
}
