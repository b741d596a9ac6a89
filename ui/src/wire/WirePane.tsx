import { ChevronDown, ChevronRight } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { Clipped } from "../components/Clipped";
import { Button, Select } from "../components/controls";
import { Notes } from "../components/Findings";
import { counted } from "../components/numbers";
import { Tokens } from "../components/Tokens";
import { TONES } from "../components/tones";
import type { Stretch, Tone } from "../ipc/bindings";
import { copy } from "../ipc/intents";
import { send } from "../ipc/queue";
import { catalog, useView } from "../ipc/store";
import "./wire.css";

/** More tools than this in a row start as one line. */
const FEW_TOOLS = 8;

export function DialectPicker() {
  const dialect = useView((view) => view.wire.dialect);
  const usual = useView((view) => view.lens.request === null && view.model.dialect);
  return (
    <Select
      label="Dialect on show"
      value={dialect}
      options={catalog().dialects.map(({ id, label }) => [id, label] as const)}
      onChange={(dialect) => send({ type: "previewDialect", dialect: dialect === usual ? null : dialect })}
    />
  );
}

export function WirePane() {
  const { dialect, model, stretches, notes, unseen, total, exact } = useView((view) => view.wire);
  const earlier = useView((view) => view.lens.request !== null);
  const own = useView((view) => view.model);
  const sentAgain = stretches.some(({ tone, fresh }) => tone && !fresh);
  return (
    <>
      <div className="wire-controls">
        <DialectPicker />
        <span className="grow" />
        <Button title="Copy the body as JSON" onClick={() => copy({ type: "body" })}>
          Copy
        </Button>
        <Button
          title="Copy as a curl command, with the key as a variable"
          onClick={() => copy({ type: "curl" })}
        >
          curl
        </Button>
      </div>
      <div className="scroll wire">
        <div className="about hint">
          {earlier && (
            <p className="callout row">
              <span className="grow">An earlier request, as it was.</span>
              <Button className="quiet" onClick={() => send({ type: "showRequest", reply: null })}>
                Show the next
              </Button>
            </p>
          )}
          {!earlier && dialect !== own.dialect && (
            <p className="callout">A preview for {model}. The project stays as it is.</p>
          )}
          <p>{sentAgain ? "Grey is sent again. Highlighted is new." : "The exact body. All of it is new."}</p>
          <Notes notes={notes} />
        </div>
        {unseen.filter(([tone]) => tone === "preamble").map(unseenLine)}
        <div className={sentAgain ? "body marked" : "body"}>
          {runs(stretches).map((run, index) =>
            run.length > FEW_TOOLS ? (
              <Tools key={index} tools={run} />
            ) : (
              run.map((stretch, at) => <Part key={`${index} ${at}`} stretch={stretch} />)
            ),
          )}
        </div>
        {unseen.filter(([tone]) => tone !== "preamble").map(unseenLine)}
        {total !== null && (
          <Line tokens={total}>
            <em>in all, {exact ? "as the provider counts" : "estimated"}</em>
          </Line>
        )}
      </div>
    </>
  );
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

/** Each stretch alone, except that neighbouring tools go together. */
function runs(stretches: Stretch[]): Stretch[][] {
  const all: Stretch[][] = [];
  for (const stretch of stretches) {
    const last = all.at(-1);
    if (stretch.tool !== null && last?.[0]?.tool) last.push(stretch);
    else all.push([stretch]);
  }
  return all;
}

interface LineProps {
  tone?: Tone | null;
  tokens: number | null;
  fresh?: boolean;
  children: ReactNode;
}

function Line({ tone, tokens, fresh, children }: LineProps) {
  return (
    <div className={fresh ? "line fresh" : "line"} data-tone={tone}>
      <Tokens count={tokens} />
      <pre>{children}</pre>
    </div>
  );
}

function Fold({
  open,
  toggle,
  children,
}: {
  open: boolean;
  toggle: (open: boolean) => void;
  children: ReactNode;
}) {
  return (
    <button type="button" className="fold" aria-expanded={open} onClick={() => toggle(!open)}>
      {open ? <ChevronDown /> : <ChevronRight />}
      {children}
    </button>
  );
}

function Tools({ tools }: { tools: Stretch[] }) {
  const [open, setOpen] = useState(false);
  const tokens = tools.reduce((sum, { tokens }) => sum + (tokens ?? 0), 0);
  const fresh = tools.filter((tool) => tool.fresh).length;
  return (
    <>
      <Line tone="tools" tokens={open || tokens === 0 ? null : tokens} fresh={fresh > 0 && !open}>
        <Fold open={open} toggle={setOpen}>
          {counted(tools.length, "tool")}
          {fresh > 0 && fresh < tools.length && `, ${fresh} changed`}
        </Fold>
      </Line>
      {open && tools.map((stretch, index) => <Part key={index} stretch={stretch} />)}
    </>
  );
}

const Part = memo(({ stretch: { text, tone, tool, tokens, fresh } }: { stretch: Stretch }) => {
  const [chosen, setOpen] = useState<boolean>();
  const isBeingDesigned = useView((view) => view.tool?.name === tool);
  const open = tool === null || (chosen ?? isBeingDesigned);
  return (
    <Line tone={tone} tokens={tokens} fresh={fresh}>
      {tool !== null && (
        <Fold open={open} toggle={setOpen}>
          {tool}
        </Fold>
      )}
      {open && <Clipped text={text} first={tool === null ? 1200 : 6000} draw={hanging} />}
    </Line>
  );
});

/** A line that wraps goes on under its own start. */
export function hanging(text: string) {
  return text.split(/(?<=\n)/).map((line, index) => {
    const indent = Math.min(line.length - line.trimStart().length + 1, 16);
    return (
      <span
        key={index}
        className="hanging"
        style={{ paddingLeft: `${indent}ch`, textIndent: `-${indent}ch` }}
      >
        {line}
      </span>
    );
  });
}
