// The ways to read a source. Each shows what it would run, and none runs until it is allowed.

import { type MouseEvent, useState } from "react";
import { Button } from "../../components/controls";
import { closeDialog, Dialog } from "../../components/Dialog";
import { Words } from "../../components/Words";
import type { SourceRunView, WayKind, WayView } from "../../ipc/bindings";
import { toSource } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import * as css from "./sources.module.css";

const REMEMBERED = "Toolroom remembers the permission in your settings, and not in the project.";
const KINDS: Record<WayKind, { action: string; hint: string }> = {
  document: { action: "Read it", hint: "This file is only read. Nothing runs." },
  code: {
    action: "Allow and run",
    hint: `This runs the code with your rights, so allow it only if you trust it. ${REMEMBERED}`,
  },
  server: {
    action: "Allow and run",
    hint: `This starts the server with your rights, so allow it only if you trust it. ${REMEMBERED}`,
  },
  address: { action: "Allow and connect", hint: `This asks the server at that address. ${REMEMBERED}` },
};

export function RunDialog() {
  const run = useView((view) => view.sources.run);
  return run && <Ways key={run.name} {...run} />;
}

function Ways({ name, ways }: SourceRunView) {
  const [picked, setPicked] = useState<number | null>(null);
  const running = ways.findIndex(({ isRunning }) => isRunning);
  const untried = ways.findIndex(({ failure }) => failure === null);
  // After a failure, the next way is the one to try.
  const chosen = running >= 0 ? running : (picked ?? Math.max(untried, 0));
  const way = ways[chosen];
  if (!way) return null;
  const start = ({ detail }: MouseEvent) => {
    // A way can fail between the two clicks of a double click, and the next one has not been allowed.
    if (detail > 1) return;
    setPicked(null);
    void send(toSource({ type: "run", way: chosen }));
  };
  return (
    <Dialog
      wide
      title={`Read the tools of ${name}`}
      about={
        ways.length > 1
          ? "These are the likely ways, with the best first. Nothing runs until you allow it."
          : way.kind === "document"
            ? "Its tools are read from a file."
            : "Only a run gives the schemas that a model sees."
      }
    >
      {ways.length > 1 ? (
        <div role="radiogroup" aria-label="Ways to read it" className={css.ways}>
          {ways.map((one, index) => (
            <label key={index} className={css.way}>
              <input
                type="radio"
                name="way"
                checked={index === chosen}
                disabled={running >= 0}
                onChange={() => setPicked(index)}
              />
              <Way {...one} />
            </label>
          ))}
        </div>
      ) : (
        <Way {...way} />
      )}
      <p className="hint">{KINDS[way.kind].hint}</p>
      <footer>
        <span className="grow muted" role="status">
          {running >= 0 && "Reading its tools…"}
        </span>
        <Button onClick={closeDialog}>{running >= 0 ? "Stop" : "Cancel"}</Button>
        <Button className="primary" disabled={running >= 0} onClick={start}>
          {way.failure ? "Try again" : KINDS[way.kind].action}
        </Button>
      </footer>
    </Dialog>
  );
}

function Way({ about, command, failure }: WayView) {
  return (
    <div className={css.about}>
      {about && (
        <span>
          <Words text={about} />
        </span>
      )}
      <pre className={css.sourceCommand}>{command}</pre>
      {failure && (
        <pre role="alert" className={`callout bad ${css.sourceFailure}`} ref={showEnd}>
          {failure}
        </pre>
      )}
    </div>
  );
}

/** What to try next comes last, after whatever the program printed. */
function showEnd(element: HTMLElement | null) {
  element?.scrollTo({ top: element.scrollHeight });
}
