// The dialog that comes before drafting checks or improving descriptions: the choices, and what they would cost.

import { useState } from "react";
import { Checkbox, Labelled, Select, Tabs } from "../../components/controls";
import { FormDialog, Refusal } from "../../components/Dialog";
import { useEngineDialog } from "../../components/engineDialog";
import { counted, dollars, dollarsUp, figure, fromCache } from "../../components/numbers";
import { TextField } from "../../components/TextField";
import { Words } from "../../components/Words";
import type { CheckSettings, CheckView, JobForecast, WriterJob } from "../../ipc/bindings";
import { checking, editProject, improving } from "../../ipc/intents";
import { attempt, send } from "../../ipc/queue";
import { currentView, useView } from "../../ipc/store";
import * as css from "./check.module.css";
import { NumberSetting } from "./RunSettings";

const DIALOG = <JobDialog />;
const PER_TOOL = [2, 4, 8, 12, 20, 30].map((count) => [count, String(count)] as const);
const GOALS = [
  ["accuracy", "Accuracy"],
  ["tokens", "Tokens"],
] as const;
const WORDS = {
  draft: {
    title: "Draft checks",
    about: "A model writes prompts for each tool. You then keep, edit or drop each one.",
    action: "Draft",
  },
  improve: {
    title: "Improve descriptions",
    about: "A model proposes new ones, which are then tried on checks that it never saw.",
    action: "Improve",
  },
};

export function useJobDialog() {
  useEngineDialog(DIALOG, (view) => view.options.check.job !== null, improving({ type: "plan", job: null }));
}

const plan = (job: WriterJob) => send(improving({ type: "plan", job }));

type Configure = (change: Partial<CheckSettings>) => unknown;

function JobDialog() {
  const job = useView((view) => view.options.check.job);
  const view = useView((view) => view.check);
  const [refusal, setRefusal] = useState<string | null>(null);
  if (!job || !view) return null;
  const configure: Configure = async (change) => {
    const intent = () =>
      checking({ type: "configure", checking: { ...(currentView().check ?? view).checking, ...change } });
    setRefusal((await attempt(intent)).refusal);
  };
  const { forecast } = view.writer;
  return (
    <FormDialog
      {...WORDS[job.type]}
      disabled={forecast?.type !== "ready" || refusal !== null}
      intent={() => improving({ type: "start" })}
    >
      {job.type === "draft" ? (
        <DraftChoices job={job} view={view} />
      ) : (
        <ImproveChoices job={job} view={view} />
      )}
      {job.type === "improve" && (
        <NumberSetting name="tolerance" saved={view.checking} onChange={configure} />
      )}
      <Writer writer={view.checking.writer} configure={configure} />
      <Labelled label="Instructions" hint="They are saved with the project.">
        <TextField
          className={css.instructions}
          label="Instructions for the writer"
          placeholder="Your team's style, and facts that the descriptions leave out"
          value={view.writer.instructions}
          intent={(text) => editProject({ type: "setInstructions", text })}
        />
      </Labelled>
      <NumberSetting name="cap" saved={view.checking} onChange={configure} />
      <div className={`${css.jobForecast} stack`}>
        <Refusal text={refusal} />
        {forecast && !refusal && <Forecast job={job} forecast={forecast} />}
      </div>
    </FormDialog>
  );
}

interface ChoicesProps<Type> {
  job: Extract<WriterJob, { type: Type }>;
  view: CheckView;
}

function DraftChoices({ job, view: { count, uncovered } }: ChoicesProps<"draft">) {
  return (
    <Labelled
      label="For each tool"
      hint="Plain prompts, some close to its nearest neighbour, and some that need no call."
    >
      <div className="row">
        <Select
          label="Checks for each tool"
          value={job.perTool}
          options={PER_TOOL}
          onChange={(perTool) => plan({ ...job, perTool })}
        />
        {count > 0 && uncovered.length > 0 && (
          <Checkbox checked={job.onlyUncovered} onChange={(onlyUncovered) => plan({ ...job, onlyUncovered })}>
            Only for the {counted(uncovered.length, "tool")} that no check covers
          </Checkbox>
        )}
      </div>
    </Labelled>
  );
}

function ImproveChoices({ job: { request }, view }: ChoicesProps<"improve">) {
  const change = (part: Partial<typeof request>) =>
    plan({ type: "improve", request: { ...request, ...part } });
  return (
    <Labelled label="Rewrite for">
      <Tabs label="Goal" value={request.goal} options={GOALS} onChange={(goal) => change({ goal })} />
      {view.uncovered.length > 0 && (
        <Checkbox
          checked={request.includeUncovered}
          onChange={(includeUncovered) => change({ includeUncovered })}
        >
          Also the {counted(view.uncovered.length, "tool")} that no check covers
        </Checkbox>
      )}
    </Labelled>
  );
}

function Writer({ writer, configure }: Pick<CheckSettings, "writer"> & { configure: Configure }) {
  const connections = useView((view) => view.connections).map(({ connection }) => connection);
  return (
    <Labelled label="Writer" hint="A stronger model can write for a cheaper one.">
      <div className={css.writer}>
        <Select
          label="The writer's connection"
          value={writer?.connection ?? null}
          options={[
            [null, "The model under test"],
            ...connections.map(({ id, name }) => [id, name] as const),
          ]}
          onChange={(connection) => configure({ writer: connection ? { connection, model: null } : null })}
        />
        {writer && (
          <input
            key={writer.connection}
            className="input"
            aria-label="The writer's model"
            spellCheck={false}
            placeholder={connections.find(({ id }) => id === writer.connection)?.model ?? "Its usual model"}
            defaultValue={writer.model ?? ""}
            onChange={({ target }) =>
              configure({ writer: { ...writer, model: target.value.trim() || null } })
            }
          />
        )}
      </div>
    </Labelled>
  );
}

function Forecast({ job, forecast }: { job: WriterJob; forecast: JobForecast }) {
  if (forecast.type === "refused") return <Refusal text={forecast.why} />;
  const { model, writer, estimate, mostCost, notes } = forecast;
  const price =
    estimate.cost === null
      ? "No price is known."
      : `That is about ${dollars(estimate.cost)} if a reply is ${estimate.assumedOutput} tokens.`;
  return (
    <>
      <p className="callout">
        {writer} writes{model && `, and the checks run on ${model}`}.{" "}
        {job.type === "improve" ? "If every round is needed, it" : "It"} takes{" "}
        {counted(estimate.requests, "request")} with ≈ {figure(estimate.input)} tokens in
        {fromCache(estimate.cached)}. {price}
        {mostCost !== null && ` It costs at most ${dollarsUp(mostCost)}.`}
      </p>
      {notes.map((note) => (
        <p key={note} className="hint">
          <Words text={note} />
        </p>
      ))}
    </>
  );
}
