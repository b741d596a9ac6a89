import { ChevronDown, ChevronRight, Ellipsis, X } from "lucide-react";
import { memo } from "react";
import { Button, IconButton } from "../../components/controls";
import { Notes, SeverityIcon } from "../../components/Findings";
import { type Entry, Menu } from "../../components/Menu";
import { counted, figure } from "../../components/numbers";
import { TextField } from "../../components/TextField";
import { Words } from "../../components/Words";
import type { FindingGroup, FindingView, Note, PastedView } from "../../ipc/bindings";
import { editProject, preview, toFindings } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { goToField } from "../design";
import { chooseTargets, targetsInWords } from "../targets";
import * as css from "./problems.module.css";

/** Returns the notes on the next request that no finding repeats. */
export const requestNotes = (notes: Note[]) =>
  notes.filter(({ level, converted }) => (level === "refused" || level === "dropped") && !converted);

const silence = (rule: string, tool: number | null, silent = true) =>
  send(editProject({ type: "silence", rule, tool, silent }));

export function FindingsPane() {
  const { own, others, safe, silenced, pasted } = useView((view) => view.findings);
  const notes = requestNotes(useView((view) => view.notes));
  const shown = useView((view) => view.tool?.name);
  const model = useView((view) => view.model.id);
  return (
    <div className="scroll">
      <div className="stack cards">
        <div className="row">
          <Button onClick={chooseTargets}>Targets…</Button>
          <Button onClick={() => preview({ type: "grid" })}>All providers…</Button>
          {safe > 0 && (
            <Button onClick={() => preview({ type: "safeFixes" })}>Fix {figure(safe)} safely…</Button>
          )}
        </div>
        {pasted && <Pasted {...pasted} />}
        {own.length + others.length + notes.length === 0 && !pasted && (
          <div className="empty">
            <h2>No problems found</h2>
            <p>What a provider would refuse shows here as you type, with mistakes and advice.</p>
          </div>
        )}
        {notes.length > 0 && (
          <section className="card">
            <h2>In the next request to {model}</h2>
            <Notes notes={notes} />
          </section>
        )}
        {own.length > 0 && <h2 className="mono ellipsis">{shown}</h2>}
        {own.map((group) => (
          <Group key={group.key} group={group} own />
        ))}
        {others.length > 0 && shown !== undefined && <h2>Elsewhere in the project</h2>}
        {others.map((group) => (
          <Group key={group.key} group={group} own={false} />
        ))}
        {silenced.length > 0 && (
          <details>
            <summary>{counted(silenced.length, "silenced rule")}</summary>
            {silenced.map(([rule, tool]) => (
              <div key={`${rule} ${tool?.[0]}`} className="row">
                <span className="grow">
                  <code>{rule}</code> {tool && <span className="muted">for {tool[1]}</span>}
                </span>
                <Button className="quiet" onClick={() => silence(rule, tool?.[0] ?? null, false)}>
                  Restore
                </Button>
              </div>
            ))}
          </details>
        )}
      </div>
    </div>
  );
}

function Pasted({ error, explained, groups }: PastedView) {
  const outcome = explained
    ? "This explains the error."
    : error.trim() !== ""
      ? "No finding explains that error."
      : groups.length === 0 && "No fault is known in it.";
  return (
    <section className={`stack ${css.pasted}`} aria-label="The pasted request">
      <header className="row">
        <h2 className="grow">In the request as it was pasted</h2>
        <IconButton
          icon={X}
          label="Dismiss the pasted request"
          onClick={() => send(toFindings({ type: "dismissPasted" }))}
        />
      </header>
      <TextField
        label="The provider's error"
        placeholder="Paste the provider's error to find its cause."
        value={error}
        intent={(text) => toFindings({ type: "setError", text })}
      />
      {outcome && (
        <p className="hint" role="status">
          {outcome}
        </p>
      )}
      {groups.map((group) => (
        <Group key={group.key} group={group} own pasted />
      ))}
    </section>
  );
}

interface GroupProps {
  group: FindingGroup;
  /** It is always unfolded. */
  own: boolean;
  /** It is about the pasted request, which silencing a rule for the project would not change. */
  pasted?: boolean;
}

const Group = memo(({ group: { key, rule, severity, count, listed }, own, pasted = false }: GroupProps) => {
  const open = listed.length > 0;
  const tools = new Map(listed.flatMap(({ tool, name }) => (tool === null ? [] : [[tool, name] as const])));
  const silences = (): Entry[] => [
    `Silence ${rule.name}`,
    { label: "For the whole project", run: () => silence(rule.name, null) },
    ...[...tools].map(([tool, name]) => ({ label: `For ${name}`, run: () => silence(rule.name, tool) })),
  ];
  const title = (
    <>
      <SeverityIcon severity={severity} />
      <strong className="grow">
        <Words text={rule.title} />
      </strong>
    </>
  );
  return (
    <section className={`card ${css.findingGroup}`} data-rule={rule.name}>
      <header>
        {own ? (
          <h3 className={css.title}>{title}</h3>
        ) : (
          <button
            type="button"
            className={css.title}
            aria-expanded={open}
            onClick={() => send(toFindings({ type: "unfold", group: open ? null : key }))}
          >
            {title}
            <span className="tokens">{figure(count)}</span>
            {open ? <ChevronDown /> : <ChevronRight />}
          </button>
        )}
        {open && !pasted && (
          <Menu label={`Silence ${rule.name}`} className="icon" entries={silences}>
            <Ellipsis />
          </Menu>
        )}
      </header>
      {listed.map((finding, index) => (
        <FindingItem key={index} finding={finding} named={!own || pasted} advice={severity === "advice"} />
      ))}
      {open && count > listed.length && <p className="muted">and {figure(count - listed.length)} more</p>}
      {open && (
        <p className="hint">
          <Words text={rule.reason} /> {rule.source && `Source: ${rule.source}.`}
        </p>
      )}
    </section>
  );
});

interface FindingItemProps {
  finding: FindingView;
  named: boolean;
  advice: boolean;
}

function FindingItem({ finding, named, advice }: FindingItemProps) {
  const { tool, name, pointer, message, targets, source, rewritten, fixes, other } = finding;
  const isEveryProvider = useView(
    ({ findings }) => findings.chosen.length === 0 && findings.targets.length === targets.length,
  );
  const place = [named && name, finding.place, pointer?.replaceAll("/properties/", "/").slice(1)]
    .filter(Boolean)
    .join(" › ");
  return (
    <div className={css.finding}>
      {tool !== null && place && (
        <button
          type="button"
          className="link mono"
          title="Go there"
          onClick={() => goToField(tool, pointer ?? "")}
        >
          {place}
        </button>
      )}
      {tool === null && place && <span className="mono muted">{place}</span>}
      <p>
        <Words text={message} />
        {!/[.?]$/.test(message) && "."}{" "}
        {!advice && (
          <span className="badge">{isEveryProvider ? "every provider" : targetsInWords(targets)}</span>
        )}
      </p>
      {rewritten.length > 0 && (
        <p className="hint">Toolroom's own request rewrites it for {targetsInWords(rewritten)}.</p>
      )}
      {source && <p className="hint">Source: {source}.</p>}
      {fixes.map(({ id, title }) => (
        <Button key={id.kind} className={css.fix} onClick={() => preview({ type: "fix", fix: id })}>
          <span>
            <Words text={title} />…
          </span>
        </Button>
      ))}
      {tool !== null && other !== null && (
        <Button className={css.fix} onClick={() => preview({ type: "pair", tools: [other, tool] })}>
          See them side by side…
        </Button>
      )}
    </div>
  );
}
