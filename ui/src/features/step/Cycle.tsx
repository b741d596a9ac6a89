// The five steps of the cycle, and a picture of the current one: who acts, what travels, and what that costs.

import { AppWindow, Check, Sparkles } from "lucide-react";
import { counted, figure, signed } from "../../components/numbers";
import type { StepView, Turn } from "../../ipc/bindings";
import { useView } from "../../ipc/store";
import { shownRequest } from "../agent";
import { asksModel } from "./actions";
import * as css from "./step.module.css";

const STEPS = [
  {
    name: "Package",
    actor: "app",
    travels: "tools, history, question",
    lesson: "Your app packs the tools, the history and the question into one request.",
  },
  {
    name: "Call",
    actor: "model",
    travels: "a call",
    lesson: "The model reads the request and asks for a tool. It cannot run anything itself.",
  },
  {
    name: "Execute",
    actor: "app",
    travels: null,
    lesson: "Your app would run the tool now. Here you write what the tool gives back.",
  },
  {
    name: "Send results",
    actor: "app",
    travels: "all of it again, with results",
    lesson: "The model remembers nothing, so the whole request goes again with the results added.",
  },
  {
    name: "Answer",
    actor: "model",
    travels: "an answer, or more calls",
    lesson: "The model reads the results and answers, or asks for another tool.",
  },
] as const;

const sum = (parts: ({ tokens: number | null } | null)[]) =>
  parts.reduce((total, part) => total + (part?.tokens ?? 0), 0);

/** What each of the five steps has added to the history, in the latest round of the cycle. */
function tokensAdded({ turns, composer, progress }: StepView): number[] {
  if (composer.type === "message" && progress.current === 1) return [sum([composer])];
  const question = turns.findLast((turn) => turn.type === "message") ?? null;
  const blocksOf = (turn: Turn | undefined) => (turn?.type === "reply" ? turn.blocks : []);
  const hasCalls = (turn: Turn) => blocksOf(turn).some(({ type }) => type === "call");
  const call = progress.rounds > 0 ? blocksOf(turns.findLast(hasCalls)) : [];
  const results = call.map((block) => (block.type === "call" ? block.answer : null));
  const answer = progress.current === null ? blocksOf(turns.at(-1)) : [];
  const [callTokens = 0, answerTokens = 0] = [call, answer].map((blocks) =>
    sum(blocks.filter((block) => "tokens" in block)),
  );
  return [sum([question]), callTokens, sum(results), 0, answerTokens];
}

export function Cycle({ stepping }: { stepping: StepView }) {
  const { current, phases, rounds } = stepping.progress;
  const added = tokensAdded(stepping);
  return (
    <div className={`sheet ${css.cyclePicture}`}>
      <ol className={css.cycle} aria-label="The tool cycle">
        {STEPS.map(({ name, actor }, index) => {
          const [phase, tokens] = [phases[index], added[index]];
          const details = [
            actor === "app" ? "your app" : "the model",
            tokens && signed(tokens),
            index === 3 && rounds > 1 && `round ${rounds}`,
          ];
          return (
            <li key={name} data-phase={phase} aria-current={phase === "current" ? "step" : undefined}>
              <strong>
                {phase === "done" && <Check role="img" aria-label="done" />}
                {index + 1} {name}
              </strong>
              <span
                className="hint"
                title={tokens ? `This step adds ${counted(tokens, "token")}` : undefined}
              >
                {phase === "skipped" ? "not needed" : details.filter(Boolean).join(" · ")}
              </span>
            </li>
          );
        })}
      </ol>
      {stepping.compared.length === 0 && (
        <Exchange step={current === null ? undefined : STEPS[current - 1]} />
      )}
    </div>
  );
}

function Exchange({ step }: { step: (typeof STEPS)[number] | undefined }) {
  const total = useView((view) => view.totals?.total);
  const isPlayed =
    useView((view) => shownRequest(view)?.isBeingWritten ?? !asksModel(view)) && step?.actor === "model";
  const toModel = step?.actor === "app";
  return (
    <div className={css.exchange}>
      <div className={css.actors}>
        <span className={`${css.actor} ${toModel ? css.acting : ""}`}>
          <AppWindow /> Your app
        </span>
        <span className={`${css.linkLine} ${step?.travels ? (toModel ? css.toModel : css.toApp) : ""}`}>
          {step?.travels ?? "nothing travels"}
          {step?.travels && toModel && total !== undefined && (
            <span className="tokens"> · {figure(total)} tokens</span>
          )}
        </span>
        <span className={`${css.actor} ${step?.actor === "model" ? css.acting : ""}`}>
          <Sparkles /> {isPlayed ? "You, as the model" : "The model"}
        </span>
      </div>
      <p className={css.lesson}>
        {isPlayed && <strong>You are the model now. </strong>}
        {step?.lesson ?? "The cycle is complete. A follow-up question would send all of this again."}
      </p>
    </div>
  );
}
