// The findings of one rule: what they say, where, and their fixes.

import { ChevronDown, ChevronRight, Ellipsis, Wrench } from "lucide-react";
import { memo } from "react";
import { Button } from "../../components/controls";
import { SeverityIcon } from "../../components/Findings";
import { type Entry, Menu } from "../../components/Menu";
import { counted, figure } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { FindingGroup, FindingView, PlaceView, Subject } from "../../ipc/bindings";
import { editProject, preview, toFindings } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { goToField } from "../design";
import { targetsInWords } from "../targets";
import * as css from "./problems.module.css";

export const silence = (rule: string, tool: number | null, silent = true) =>
  send(editProject({ type: "silence", rule, tool, silent }));

/** A pointer into a schema, as the path of a parameter. */
export const pathOf = (pointer: string) => pointer.replaceAll("/properties/", "/").slice(1);

/** What a group is about: the tool on show, the rest of the project, or the pasted request. */
type Scope = "tool" | "project" | "pasted";

export const Group = memo(({ group, scope }: { group: FindingGroup; scope: Scope }) => {
  const { key, rule, severity, count, listed, unlisted, fixes, describes } = group;
  const open = listed.length > 0;
  const places = listed.flatMap(({ places }) => places);
  const tools = new Map(places.flatMap(({ tool, name }) => (tool === null ? [] : [[tool, name] as const])));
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
        {scope === "project" ? (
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
        ) : (
          <h3 className={css.title}>{title}</h3>
        )}
        {open && scope !== "pasted" && (
          <Menu label={`Silence ${rule.name}`} className="icon" entries={silences}>
            <Ellipsis />
          </Menu>
        )}
      </header>
      {(describes || fixes.length > 0) && (
        <div className={css.finding}>
          {describes && (
            <Action
              title={count === 1 ? "Write it" : "Write them one after another"}
              of={{ type: "undescribed", tool: scope === "tool" ? (places[0]?.tool ?? null) : null }}
            />
          )}
          {fixes.map(({ id, title, count }) => (
            <Action
              key={id.kind}
              title={`${title} (all ${figure(count)})`}
              of={{ type: "fixes", fixes: id }}
            />
          ))}
        </div>
      )}
      {listed.map((finding, index) => (
        <Statement
          key={index}
          finding={finding}
          scope={scope}
          advice={severity === "advice"}
          alone={count === 1}
        />
      ))}
      {unlisted > 0 && <p className="muted">and {figure(unlisted)} more</p>}
      {open && (
        <p className="hint">
          <Words text={rule.reason} /> {rule.source && `Source: ${rule.source}.`}
        </p>
      )}
    </section>
  );
});

function Action({ title, of }: { title: string; of: Subject }) {
  return (
    <Button className={css.fix} onClick={() => preview(of)}>
      <span>
        <Words text={title} />…
      </span>
    </Button>
  );
}

function actionsAt({ tool, other, fixes }: PlaceView) {
  const actions: { title: string; of: Subject }[] = fixes.map(({ id, title }) => ({
    title,
    of: { type: "fix", fix: id },
  }));
  if (tool !== null && other !== null)
    actions.push({ title: "See them side by side", of: { type: "pair", tools: [other, tool] } });
  return actions;
}

interface StatementProps {
  finding: FindingView;
  scope: Scope;
  advice: boolean;
  /** It has the group's only place, whose fixes are then buttons and not a menu. */
  alone: boolean;
}

function Statement({ finding, scope, advice, alone }: StatementProps) {
  const { message, targets, source, rewritten, places, unlisted } = finding;
  const isEveryProvider = useView(
    ({ findings }) => findings.chosen.length === 0 && findings.targets.length === targets.length,
  );
  return (
    <div className={css.finding}>
      <p>
        <Words text={message} />
        {!/[.?]$/.test(message) && "."}{" "}
        {!advice && (
          <span className="badge">{isEveryProvider ? "every provider" : targetsInWords(targets)}</span>
        )}
      </p>
      {places.map((place, index) => (
        <Place key={index} place={place} named={scope !== "tool"} withMenu={!alone} />
      ))}
      {unlisted > 0 && <p className="muted">and {counted(unlisted, "more place")}</p>}
      {rewritten.length > 0 && (
        <p className="hint">Toolroom's own request rewrites it for {targetsInWords(rewritten)}.</p>
      )}
      {source && <p className="hint">Source: {source}.</p>}
      {alone && places.flatMap(actionsAt).map((action) => <Action key={action.title} {...action} />)}
    </div>
  );
}

function Place({ place, named, withMenu }: { place: PlaceView; named: boolean; withMenu: boolean }) {
  const { tool, name, pointer } = place;
  const actions = withMenu ? actionsAt(place) : [];
  const path = [named && name, place.place, pointer && pathOf(pointer)].filter(Boolean).join(" › ");
  const words = path || (actions.length > 0 && name);
  if (!words) return null;
  const entries = () =>
    actions.map(({ title, of }) => ({ label: `${title.replaceAll("`", "")}…`, run: () => preview(of) }));
  return (
    <div className={css.place}>
      {tool === null ? (
        <span className="mono muted">{words}</span>
      ) : (
        <button
          type="button"
          className="link mono"
          title="Go there"
          onClick={() => goToField(tool, pointer ?? "")}
        >
          {words}
        </button>
      )}
      {actions.length > 0 && (
        <Menu label={`Fix ${words}`} className="icon" entries={entries}>
          <Wrench />
        </Menu>
      )}
    </div>
  );
}
