// The request settings that few projects need, behind one disclosure.

import { useState } from "react";
import { CommitField } from "../../components/CommitField";
import { Button, Labelled } from "../../components/controls";
import { type Entry, Menu } from "../../components/Menu";
import { useDialect } from "../../ipc/dialects";
import { changeSettings, editProject } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { catalog, currentView, useView } from "../../ipc/store";

const SAMPLING = [
  ["temperature", "Temperature"],
  ["topP", "Top p"],
] as const;

export function RareSettings() {
  const settings = useView((view) => view.project.settings);
  const { allowedTools = [], extraFields = {} } = settings;
  const dialect = useDialect();
  const withFields = catalog().dialects.filter(({ id }) => id === dialect.id || extraFields[id]);
  const [startsOpen] = useState(
    allowedTools.length + Object.keys(extraFields).length > 0 || SAMPLING.some(([name]) => name in settings),
  );
  return (
    <details open={startsOpen}>
      <summary>More</summary>
      {SAMPLING.map(([parameter, label]) => (
        <Labelled key={parameter} label={label}>
          <CommitField
            boxed
            label={label}
            placeholder="The default"
            value={String(settings[parameter] ?? "")}
            intent={(text) => editProject({ type: "setSampling", parameter, text })}
          />
        </Labelled>
      ))}
      {(dialect.can.allowedTools || allowedTools.length > 0) && <AllowedTools allowed={allowedTools} />}
      {withFields.map(({ id, label }) => (
        <Labelled
          key={id}
          label="Extra fields"
          hint={`A JSON object that joins the body, for ${label} only.`}
        >
          <CommitField
            boxed
            className="mono"
            label={`Extra fields for ${label}`}
            placeholder='{"seed": 7}'
            value={extraFields[id] ?? ""}
            intent={(text) => editProject({ type: "setExtraFields", dialect: id, text })}
          />
        </Labelled>
      ))}
    </details>
  );
}

function AllowedTools({ allowed }: { allowed: string[] }) {
  const allow = (allowedTools: string[]) => send(changeSettings({ allowedTools }));
  const entries = (): Entry[] =>
    currentView()
      .sidebar.tools.filter(({ off }) => !off)
      .map(({ name }) => ({
        label: name,
        mono: true,
        checked: allowed.includes(name),
        run: () =>
          allow(allowed.includes(name) ? allowed.filter((other) => other !== name) : [...allowed, name]),
      }));
  return (
    <Labelled label="Allowed tools" hint="Every tool is still sent, so the cache holds.">
      <span className="row">
        <Menu label="Allowed tools" className="button" entries={entries}>
          {allowed.length === 0 ? "All" : allowed.length > 3 ? `${allowed.length} tools` : allowed.join(", ")}
        </Menu>
        {allowed.length > 0 && <Button onClick={() => allow([])}>Allow all</Button>}
      </span>
    </Labelled>
  );
}
