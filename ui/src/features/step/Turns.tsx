// The steps that have been taken.

import { ListChecks, ListX, Pencil, RotateCcw } from "lucide-react";
import { memo } from "react";
import { Clipped } from "../../components/Clipped";
import { Button, IconButton } from "../../components/controls";
import { Findings } from "../../components/Findings";
import { inspect } from "../../components/layout";
import { withLinks } from "../../components/links";
import { figure } from "../../components/numbers";
import { Tokens } from "../../components/Tokens";
import type { Stop, Turn } from "../../ipc/bindings";
import { step, toWire } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { openTrimmer } from "../trimmer";
import { sendAndFocus } from "./actions";
import { Blocks } from "./Blocks";
import { Images } from "./Images";
import { toRightCall } from "./RightCallDialog";
import * as css from "./step.module.css";
import { EditWaits } from "./Waiting";

type Reply = Extract<Turn, { type: "reply" }>;

const STOPS: Partial<Record<Stop, string>> = {
  "cut-off": "Cut off",
  refused: "Refused",
  paused: "Paused",
  failed: "Failed",
};

interface Props {
  /** The last turn's calls are waiting for their results. */
  answering?: boolean;
  editable?: boolean;
  /** An agent waits in the conversation, so the steps that are taken stay as they are. */
  locked?: boolean;
}

export function Turns({
  turns,
  answering = false,
  editable = false,
  locked = false,
}: Props & { turns: Turn[] }) {
  return turns.map((turn, index) => (
    <TurnCard
      key={turn.id}
      turn={turn}
      answering={answering && index === turns.length - 1}
      editable={editable}
      locked={locked}
    />
  ));
}

const edit = (id: number, call?: number) => sendAndFocus(step({ type: "edit", step: id }), call);

const TurnCard = memo(({ turn, answering, editable, locked }: Props & { turn: Turn }) => {
  switch (turn.type) {
    case "message":
      return (
        <article className={`card ${css.said}`} data-tone="user">
          <strong>You</strong>
          <div className="grow">
            <p className="prose" dir="auto">
              <Clipped text={turn.text} first={2000} draw={withLinks} />
            </p>
            <Images images={turn.images} of="Attachment" />
          </div>
          {editable && <EditWaits id={turn.id} />}
          <Tokens count={turn.tokens} />
          {editable && !locked && (
            <IconButton icon={Pencil} label="Edit this question" onClick={() => edit(turn.id)} />
          )}
        </article>
      );
    case "system":
      return (
        <article className={`card ${css.said}`} data-tone="system">
          <strong>System</strong>
          <p className="prose grow" dir="auto">
            <Clipped text={turn.text} first={400} />
          </p>
          <Tokens count={turn.tokens} />
        </article>
      );
    case "tools":
      return (
        <article className={`card ${css.said}`} data-tone="tools">
          <strong>Tools</strong>
          <p className="mono grow">
            {[...turn.added.map((name) => `+ ${name}`), ...turn.removed.map((name) => `− ${name}`)].join(
              "  ",
            )}
          </p>
        </article>
      );
    case "reply":
      return <ReplyCard reply={turn} answering={answering} editable={editable} locked={locked} />;
  }
});

const ALTERATIONS = { editedResult: "sent your result", projectDescriptions: "sent your descriptions" };

function ReplyCard({ reply, answering, editable, locked }: Props & { reply: Reply }) {
  const { id, model, isAnothers, alterations, blocks, stop, detail, usage, estimate, output, results } =
    reply;
  const onWire = useView((view) => view.options.wire.request === id);
  const showRequest = () => {
    inspect("wire");
    void send(toWire({ type: "showRequest", reply: onWire ? null : id }));
  };
  return (
    <article className={`card ${css.reply}`} data-tone="model">
      <header>
        <strong>Model</strong>
        <span className="badge">{isAnothers ? "another agent's" : (model ?? "played by you")}</span>
        {alterations.map((alteration) => (
          <span key={alteration} className="badge warn">
            {ALTERATIONS[alteration]}
          </span>
        ))}
        {editable && <EditWaits id={id} />}
        <span className="grow" />
        {editable && !isAnothers && (
          <span className={css.turnActions}>
            <Button
              className="quiet"
              aria-pressed={onWire}
              title="Show the request that this answered"
              onClick={showRequest}
            >
              Request
            </Button>
            <IconButton
              icon={ListX}
              label="Should have called…"
              onClick={() => send(toRightCall({ type: "start", reply: id }))}
            />
            <IconButton
              icon={ListChecks}
              label="Make this a check"
              onClick={() => send(step({ type: "makeCheck", reply: id }))}
            />
            {!locked && (
              <>
                <IconButton
                  icon={RotateCcw}
                  label="Retry this reply"
                  onClick={() => sendAndFocus(step({ type: "retry", step: id }))}
                />
                <IconButton icon={Pencil} label="Edit this reply" onClick={() => edit(id)} />
              </>
            )}
          </span>
        )}
      </header>
      <Blocks
        trim={editable && (answering || !locked) ? (call) => openTrimmer(id, call) : undefined}
        blocks={blocks}
        unchecked={isAnothers}
        answering={answering}
        editResults={editable && !locked && results !== null ? (call) => edit(results, call) : undefined}
      />
      {STOPS[stop] && (
        <p className="callout warn">
          <strong>{STOPS[stop]}.</strong> {detail} {stop === "paused" && "Ask again and it goes on."}
        </p>
      )}
      {output?.length === 0 && (
        <p>
          <span className="badge good">✓ matches the output format</span>
        </p>
      )}
      {output && <Findings findings={output} />}
      {usage && (
        <p className="hint usage">
          The provider counted {figure(usage.input)} in
          {usage.cached > 0 && ` (${figure(usage.cached)} cached)`} and {figure(usage.output)} out.
          {usage.extraInput !== undefined &&
            ` Its own tools took another ${figure(usage.extraInput)} in and ${figure(usage.extraOutput ?? 0)} out.`}
          {estimate !== null && ` Our estimate was ${figure(estimate)} in.`}
        </p>
      )}
    </article>
  );
}
