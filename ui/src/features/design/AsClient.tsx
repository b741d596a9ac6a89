// A tool beside what an MCP client makes of it.

import { X } from "lucide-react";
import { Checkbox, IconButton, Scroller, Select } from "../../components/controls";
import { Tokens } from "../../components/Tokens";
import { Words } from "../../components/Words";
import type { TargetId, ToolText } from "../../ipc/bindings";
import { editProject, toFindings } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { catalog, currentView, useView } from "../../ipc/store";
import { labelOf } from "../targets";
import * as css from "./AsClient.module.css";

export const clients = () => catalog().targets.filter(({ rewrites }) => rewrites);

const viewAs = (client: TargetId | null) => send(toFindings({ type: "viewAs", client }));

/** Starts with a client among the project's targets, if it has one. */
export async function viewAsClient() {
  const { chosen } = currentView().findings;
  await send({ type: "showView", view: "design" });
  await viewAs((clients().find(({ id }) => chosen.includes(id)) ?? clients()[0])?.id ?? null);
}

export function AsClient({ tool }: { tool: number }) {
  const view = useView((view) => view.client);
  const sendAs = useView((view) => view.project.sendAs);
  if (view?.tool !== tool) return null;
  const { client, written, seen, omitted, changes, declared, source } = view;
  return (
    <section className={`card ${css.asClient}`}>
      <header>
        <h2>As the model sees it in</h2>
        <Select
          label="Client"
          value={client}
          options={clients().map(({ id, label }) => [id, label] as const)}
          onChange={viewAs}
        />
        <span className="grow" />
        <Checkbox
          checked={sendAs === client}
          onChange={(on) => send(editProject({ type: "sendAs", client: on ? client : null }))}
        >
          Use this form in Step and checks
        </Checkbox>
        <IconButton icon={X} label="Stop showing the client's view" onClick={() => viewAs(null)} />
      </header>
      {omitted === null ? (
        <>
          {changes.length > 0 && (
            <ul className="notes">
              {changes.map(({ message, loss }) => (
                <li key={message}>
                  <span className={loss ? "badge warn" : "badge"}>{loss ? "Lost" : "Changed"}</span>{" "}
                  <Words text={message} />.
                </li>
              ))}
            </ul>
          )}
          <div className="pair">
            <Side title="As you wrote it" text={written} />
            <Side title={`In ${labelOf(client)}`} text={seen} />
          </div>
          {declared && (
            <p className="hint">
              The tool is not in the request. The model finds this text from its code, and pays for it then.
              Step and checks send the schema that is left as a function, as {labelOf(client)} does for older
              models.
            </p>
          )}
        </>
      ) : (
        <p className="callout bad">
          The model never sees this tool. <Words text={omitted} />.
        </p>
      )}
      {source && <p className="hint">Source: {source}.</p>}
    </section>
  );
}

function Side({ title, text: { name, description, schema, tokens } }: { title: string; text: ToolText }) {
  return (
    <div>
      <div className="row">
        <h3 className="grow">{title}</h3>
        <Tokens count={tokens ?? undefined} unit />
      </div>
      <Scroller label={title} className={css.side}>
        <strong className="mono">{name}</strong>
        <p className={schema ? "prose" : "prose mono"} dir="auto">
          {description}
        </p>
        {schema && <pre className="muted">{schema}</pre>}
      </Scroller>
    </div>
  );
}
