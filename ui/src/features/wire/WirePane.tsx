import { ChevronDown, ChevronRight } from "lucide-react";
import { type CSSProperties, memo, type ReactNode, useEffect, useRef } from "react";
import { Clipped } from "../../components/Clipped";
import { Button, Scroller, Select } from "../../components/controls";
import { Notes } from "../../components/Findings";
import { Tokens } from "../../components/Tokens";
import { TONES } from "../../components/tones";
import type { Stretch, Tone, Wire } from "../../ipc/bindings";
import { copy, toWire } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { catalog, useView } from "../../ipc/store";
import { Traffic, TrafficPicker } from "../mcp";
import * as css from "./wire.module.css";

export function DialectPicker() {
  const dialect = useView((view) => view.shownDialect);
  const usual = useView(
    (view) => view.options.wire.request === null && (view.agentSetup ?? view.model).dialect,
  );
  return (
    <Select
      label="Dialect on show"
      value={dialect}
      options={catalog().dialects.map(({ id, label }) => [id, label] as const)}
      onChange={(dialect) =>
        send(toWire({ type: "previewDialect", dialect: dialect === usual ? null : dialect }))
      }
    />
  );
}

/** Says so if the panes show another request than the next one as it would be sent. */
export function Caveat() {
  const caveat = useView((view) => view.shownCaveat);
  const showNext = () => {
    void send(toWire({ type: "showRequest", reply: null }));
    void send(toWire({ type: "previewDialect", dialect: null }));
  };
  return (
    caveat && (
      <p className="callout row hint">
        <span className="grow">{caveat}</span>
        <Button className="quiet" onClick={showNext}>
          Show the next
        </Button>
      </p>
    )
  );
}

export function WirePane() {
  const wire = useView((view) => view.wire);
  const traffic = useView((view) => view.mcp.traffic);
  useEffect(() => {
    void send(toWire({ type: "showWire", open: true }));
    return () => void send(toWire({ type: "showWire", open: false }));
  }, []);
  return (
    <>
      <TrafficPicker className={css.wireControls} />
      {traffic ? <Traffic key={traffic[0]} entries={traffic[1]} /> : wire && <Body wire={wire} />}
    </>
  );
}

function Body({ wire: { stretches, source, notes, unseen, elsewhere, total, exact } }: { wire: Wire }) {
  const isAgents = useView((view) => view.agentSetup !== null);
  const sentAgain = stretches.some(({ tone, fresh }) => tone && !fresh);
  const body = useScrollToShown(stretches);
  return (
    <>
      <div className={css.wireControls}>
        <DialectPicker />
        <span className={css.actions}>
          <Button title="Copy the body as JSON" onClick={() => copy({ type: "body" })}>
            Copy
          </Button>
          <Button
            title="Copy as a curl command, with the key as a variable"
            onClick={() => copy({ type: "curl" })}
          >
            curl
          </Button>
        </span>
      </div>
      <Scroller className={css.wire} label="The request">
        <Caveat />
        <div className={`${css.about} hint`}>
          <p>{sentAgain ? "Grey is sent again. Highlighted is new." : `${source} All of it is new.`}</p>
          {sentAgain && isAgents && <p>{source}</p>}
          <Notes notes={notes} />
        </div>
        {unseen.filter(([tone]) => tone === "preamble").map(unseenLine)}
        <div ref={body} className={sentAgain ? `body ${css.marked}` : "body"}>
          {stretches.map((stretch, index) => (
            <Part key={index} stretch={stretch} />
          ))}
        </div>
        {unseen.filter(([tone]) => tone !== "preamble").map(unseenLine)}
        {isAgents && elsewhere > 0 && (
          <Line tokens={elsewhere}>
            <em>kept by the provider, or not marked above</em>
          </Line>
        )}
        <Line tokens={total}>
          <em>in all, {exact ? "as the provider counts" : "estimated"}</em>
        </Line>
      </Scroller>
    </>
  );
}

/** Scrolls to what the middle of the window shows: in Design the open tool or the system prompt, and elsewhere the latest step. */
function useScrollToShown(stretches: Stretch[]) {
  const body = useRef<HTMLDivElement>(null);
  const { view, conversation } = useView((view) => view.selection);
  const tool = useView((view) => view.tool?.name);
  const at = useView((view) => view.step?.at);
  const index =
    view === "design"
      ? stretches.findIndex(({ tone, fold }) =>
          tool === undefined ? tone === "system" : fold?.label === tool,
        )
      : stretches.findLastIndex(({ tone }) => tone === "user" || tone === "model" || tone === "results");
  // Opening a fold moves the target without changing it, and must not scroll away from that fold.
  const target = stretches[index]?.fold?.key ?? stretches[index]?.text;
  useEffect(() => {
    const [line, scroller] = [body.current?.children[index], body.current?.parentElement];
    if (!scroller || !(line instanceof HTMLElement)) return;
    const top = line.offsetTop - scroller.scrollTop;
    if (top < 0 || top + Math.min(line.offsetHeight, scroller.clientHeight / 2) > scroller.clientHeight)
      scroller.scrollTop = line.offsetTop - scroller.clientHeight / 3;
  }, [conversation, at, target]);
  return body;
}

function unseenLine([tone, tokens]: [Tone, number]) {
  return (
    <Line key={tone} tone={tone} tokens={tokens}>
      <em title={TONES[tone].about}>
        {TONES[tone].name.toLowerCase()}
        {tone !== "unexplained" && ", not in the body"}
      </em>
    </Line>
  );
}

interface LineProps {
  tone?: Tone | null;
  tokens: number | null;
  fresh?: boolean;
  children: ReactNode;
}

function Line({ tone, tokens, fresh, children }: LineProps) {
  return (
    <div className={fresh ? `${css.line} ${css.fresh}` : css.line} data-tone={tone}>
      <Tokens count={tokens} />
      <pre>{children}</pre>
    </div>
  );
}

const Part = memo(({ stretch: { text, tone, fold, tokens, fresh } }: { stretch: Stretch }) => (
  <Line tone={tone} tokens={tokens} fresh={fresh}>
    {fold && (
      <button
        type="button"
        className={css.fold}
        aria-expanded={fold.open}
        onClick={() => send(toWire({ type: "toggleFold", key: fold.key }))}
      >
        {fold.open ? <ChevronDown /> : <ChevronRight />}
        {fold.label}
      </button>
    )}
    {text && <Clipped text={text} first={fold ? 6000 : 1200} draw={withHangingIndent} />}
  </Line>
));

/** Gives each line a hanging indent, so that a wrapped line continues under its own start. */
export function withHangingIndent(text: string) {
  return text.split(/(?<=\n)/).map((line, index) => {
    const indent = line.search(/[^ ]|$/);
    return (
      <span key={index} className={css.hanging} style={{ "--indent": Math.min(indent, 15) } as CSSProperties}>
        <span className={css.indent}>{line.slice(0, indent)}</span>
        {line.slice(indent)}
      </span>
    );
  });
}
