import { ChevronRight } from "lucide-react";
import { Fragment, useEffect, useState } from "react";
import { Clipped } from "../../components/Clipped";
import { run } from "../../components/commands";
import { Button } from "../../components/controls";
import { focusSpot } from "../../components/focus";
import { Name } from "../../components/Name";
import { figure, percent } from "../../components/numbers";
import { Tokens } from "../../components/Tokens";
import { TONES } from "../../components/tones";
import type { Editor, Slice, Totals } from "../../ipc/bindings";
import { step, toBudget } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { goToField } from "../design";
import { focusComposer } from "../step";
import { openTrimmer } from "../trimmer";
import * as css from "./budget.module.css";

const ROWS = 4;
/** A slice with less than this share of the width is not drawn, and appears only in the list. */
const THINNEST = 0.004;

/** A slice with less than this share of the width has no room for its name. */
const THINNEST_NAMED = 0.07;
const DEAREST_NAMED = 6;

const nameOf = ({ name, tone }: Slice) => name || TONES[tone].name;

async function edit(editor: Editor) {
  if (editor.type === "system") return run("system");
  if (editor.type === "tool") return goToField(editor.tool, editor.pointer);
  if (editor.type === "result") return openTrimmer(editor.reply, editor.call);
  await send({ type: "showView", view: "step" });
  if (editor.step !== null) await send(step({ type: "edit", step: editor.step }));
  focusComposer();
}

const placed = (slices: Slice[], above: number[]) =>
  slices.map((slice, index) => ({ slice, path: [...above, index] }));

/** The largest of many tools, unless the chart has room for their names. */
function dearestTools(slices: Slice[], total: number) {
  const toolsIn = (group: Slice[], above: number[]): ReturnType<typeof placed> =>
    placed(group, above)
      .filter(({ slice }) => slice.tone === "tools")
      .flatMap((one) => (one.slice.isGroup ? toolsIn(one.slice.children, one.path) : one));
  const tools = toolsIn(slices, []);
  const isUnnamed = tools.slice(0, 3).some(({ slice }) => slice.tokens / total <= 2 * THINNEST_NAMED);
  return isUnnamed && tools.length >= 2 * DEAREST_NAMED ? tools.slice(0, DEAREST_NAMED) : [];
}

export function Icicle({
  slices,
  totals,
  rendering,
}: {
  slices: Slice[];
  totals: Totals;
  rendering: string | null;
}) {
  const [zoom, setZoom] = useState<number[]>([]);
  const trail = zoom.reduce<Slice[]>(
    (above, index) => above.concat((above.at(-1)?.children ?? slices)[index] ?? []),
    [],
  );
  const chosen = trail.at(-1);
  const { editor = null, tokens = totals.total } = chosen ?? {};
  const tool = editor?.type === "tool" && chosen?.tone === "tools" ? editor.tool : null;
  useEffect(() => void send(toBudget({ type: "showRendering", tool })), [tool]);
  const zoomTo = (path: number[]) => {
    setZoom(path);
    focusSpot("icicle");
  };
  const parts = chosen?.children ?? slices;
  const listed = chosen ? placed(parts, zoom) : dearestTools(slices, totals.total);
  return (
    <section className={`card ${css.icicle}`}>
      <header>
        <h2 data-spot="icicle" tabIndex={-1}>
          {chosen ? (
            <Button className="quiet" onClick={() => zoomTo([])}>
              The next request
            </Button>
          ) : (
            "Where the next request's tokens go"
          )}
        </h2>
        {trail.map((slice, depth) => (
          <Fragment key={depth}>
            <ChevronRight className="muted" />
            <Button
              className="quiet"
              aria-current={slice === chosen}
              onClick={() => zoomTo(zoom.slice(0, depth + 1))}
            >
              <span className="ellipsis">{nameOf(slice)}</span>
            </Button>
          </Fragment>
        ))}
        <span className="grow" />
        <span className="tokens">
          {[
            figure(tokens),
            chosen && `${percent(tokens, totals.total)} of the request`,
            totals.window && `${percent(tokens, totals.window)} of the window`,
          ]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {editor && (
          <Button onClick={() => edit(editor)}>{editor.type === "result" ? "Trim…" : "Edit"}</Button>
        )}
      </header>
      <Row slices={parts} path={zoom} share={1} depth={0} zoomTo={zoomTo} />
      {chosen?.name === "" && <p className="muted">{TONES[chosen.tone].about}</p>}
      {!chosen && listed.length > 0 && <h3 className="hint">The dearest tools</h3>}
      {listed.length > 0 && (
        <ul className={css.parts}>
          {listed.map(({ slice, path }) => (
            <li key={path.join()}>
              <button type="button" onClick={() => zoomTo(path)}>
                <Name
                  name={nameOf(slice)}
                  className={`grow ${slice.tone === "tools" && !slice.isGroup ? "mono" : ""}`}
                />
                <Tokens count={slice.tokens} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {tool !== null && rendering !== null && (
        <div className={css.rendering}>
          <p className="muted">
            <span className="badge warn">inferred</span> The tool as the model seems to get it. No provider
            documents this; it reproduces their counts.
          </p>
          <pre>
            <Clipped text={rendering} first={1500} />
          </pre>
        </div>
      )}
      <details className="hint">
        <summary>{!chosen && "Click a part to zoom in. "}How exact are these counts?</summary>
        {totals.explanation} {totals.caveat}
      </details>
    </section>
  );
}

interface RowProps {
  slices: Slice[];
  path: number[];
  /** The row's share of the chart's width. */
  share: number;
  depth: number;
  zoomTo: (path: number[]) => void;
}

function Row({ slices, path, share, depth, zoomTo }: RowProps) {
  const total = slices.reduce((sum, { tokens }) => sum + Math.max(tokens, 0), 0);
  if (total === 0 || depth === ROWS) return null;
  return (
    <div className={css.slices} data-depth={depth}>
      {slices.map((slice, index) => {
        const own = (share * slice.tokens) / total;
        const label = `${nameOf(slice)}: ${figure(slice.tokens)} tokens`;
        return (
          slice.tokens > 0 &&
          (depth === 0 || own >= THINNEST) && (
            <div
              key={index}
              className={css.slice}
              data-tone={slice.tone}
              style={{ width: `${(100 * slice.tokens) / total}%` }}
            >
              <button
                type="button"
                title={label}
                aria-label={label}
                tabIndex={depth + path.length === 0 ? 0 : -1}
                onClick={() => zoomTo([...path, index])}
              >
                {own > THINNEST_NAMED && (
                  <>
                    <span className="ellipsis">{nameOf(slice)}</span> <small>{figure(slice.tokens)}</small>
                  </>
                )}
              </button>
              <Row
                slices={slice.children}
                path={[...path, index]}
                share={own}
                depth={depth + 1}
                zoomTo={zoomTo}
              />
            </div>
          )
        );
      })}
    </div>
  );
}
