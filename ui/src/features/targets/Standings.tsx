// How each target takes a tool: the strip on one tool, the verdict in the footer, and the grid of all.

import { ArrowRightLeft, Check, CircleX, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { CommitField } from "../../components/CommitField";
import { Button, Checkbox, Scroller } from "../../components/controls";
import { closeDialog, Dialog } from "../../components/Dialog";
import { inspect } from "../../components/layout";
import { counted } from "../../components/numbers";
import type { PreviewContent, Standing } from "../../ipc/bindings";
import { editProject, preview } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { labelOf, targetsInWords } from "./targets";
import * as css from "./targets.module.css";

const LOOKS = {
  fine: { Icon: Check, tone: "good", words: "no problem known" },
  warned: { Icon: TriangleAlert, tone: "warn", words: "accepted, with a warning" },
  rewritten: { Icon: ArrowRightLeft, tone: "bad", words: "refused as written; Toolroom rewrites it" },
  refused: { Icon: CircleX, tone: "bad", words: "refused" },
};

function Badge({ standing, children }: { standing: Standing; children?: string }) {
  const { Icon, tone, words } = LOOKS[standing];
  return (
    <span className={`badge ${tone}`} title={words}>
      <Icon role="img" aria-label={words} />
      {children}
    </span>
  );
}

/** The targets with each standing, the worst first. `standings` has one for each of the project's targets. */
function useGrouped(standings: Standing[]) {
  const targets = useView((view) => view.findings.targets);
  return (["refused", "rewritten", "warned", "fine"] as const)
    .map((standing) => ({ standing, targets: targets.filter((_, index) => standings[index] === standing) }))
    .filter(({ targets }) => targets.length > 0);
}

export function Strip({ standings }: { standings: Standing[] }) {
  return (
    <button
      type="button"
      className={`row ${css.strip}`}
      title="Show the problems"
      onClick={() => inspect("findings")}
    >
      {useGrouped(standings).map(({ standing, targets }) => (
        <Badge key={standing} standing={standing}>
          {targetsInWords(targets)}
        </Badge>
      ))}
    </button>
  );
}

/** The footer's word on the whole project, once it has targets. */
export function Verdict() {
  const standings = useView((view) => view.findings.standings) ?? [];
  const groups = useGrouped(standings);
  const refusing = groups
    .filter(({ standing }) => LOOKS[standing].tone === "bad")
    .flatMap(({ targets }) => targets);
  if (!groups[0]) return null;
  const { standing, targets } = groups[0];
  const named = refusing.length > 0 ? refusing : targets;
  const who = named.length > 2 ? counted(named.length, "target") : targetsInWords(named);
  const lead = refusing.length > 0 ? "Refused by" : standing === "warned" ? "Warnings for" : "Fine for";
  const title = groups
    .map((one) => `${targetsInWords(one.targets)}: ${LOOKS[one.standing].words}`)
    .join("\n");
  return (
    <button
      type="button"
      className={`badge verdict ${LOOKS[standing].tone}`}
      title={title}
      onClick={() => inspect("findings")}
    >
      {lead} {who}
    </button>
  );
}

export function GridDialog({ rows }: Extract<PreviewContent, { type: "grid" }>) {
  const [troubled, setTroubled] = useState(rows.length > 20);
  const [most, setMost] = useState(200);
  const { prefix, targets } = useView((view) => view.findings);
  const shown = rows.filter(
    ([tool, , all]) => tool === null || !troubled || all.some((one) => one !== "fine"),
  );
  const go = (tool: number) => {
    closeDialog();
    void send({ type: "showTool", tool }).then(() => inspect("findings"));
  };
  return (
    <Dialog
      wide
      title="Tools by provider"
      about="Each tool as it is written, as your own code would send it."
    >
      <div className="row">
        <Checkbox checked={troubled} onChange={setTroubled}>
          Only tools with a problem
        </Checkbox>
        <span className="grow" />
        <span className="muted">Your host's prefix on names</span>
        <CommitField
          boxed
          className="mono"
          label="Prefix"
          placeholder="mcp__server__"
          value={prefix}
          intent={(text) => editProject({ type: "setPrefix", text })}
          onDone={(how) => how === "entered" && preview({ type: "grid" })}
        />
      </div>
      <Scroller label="Tools by target" className={css.gridScroll}>
        <table className={`table ${css.grid}`}>
          <thead>
            <tr>
              <th>Tool</th>
              {targets.map((id) => (
                <th key={id}>{labelOf(id)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.slice(0, most).map(([tool, name, all]) => (
              <tr key={tool}>
                <th>
                  {tool === null ? (
                    name
                  ) : (
                    <button type="button" className="link mono" onClick={() => go(tool)}>
                      {name}
                    </button>
                  )}
                </th>
                {all.map((standing, index) => (
                  <td key={index}>
                    <Badge standing={standing} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {shown.length > most && <Button onClick={() => setMost(most * 10)}>Show more</Button>}
      <p className="row hint">
        {(["fine", "warned", "rewritten", "refused"] as const).map((standing) => (
          <span key={standing}>
            <Badge standing={standing} /> {LOOKS[standing].words}
          </span>
        ))}
      </p>
    </Dialog>
  );
}
