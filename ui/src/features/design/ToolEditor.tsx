import { ArrowRight, Ellipsis } from "lucide-react";
import { memo } from "react";
import { ArgumentForm, Arguments } from "../../components/Arguments";
import { CommitField } from "../../components/CommitField";
import { run } from "../../components/commands";
import { Button, Checkbox, Keys } from "../../components/controls";
import { openDialog } from "../../components/Dialog";
import { Findings, Notes } from "../../components/Findings";
import { type Entry, Menu } from "../../components/Menu";
import { counted } from "../../components/numbers";
import { TextField } from "../../components/TextField";
import { Tokens } from "../../components/Tokens";
import type { ArgumentsView, ToolBody, ToolView } from "../../ipc/bindings";
import { copy, design, editTool } from "../../ipc/intents";
import { catalog, useView } from "../../ipc/store";
import { ServersDialog } from "../mcp";
import { Strip } from "../targets";
import { AsClient } from "./AsClient";
import { deleteTool, duplicateTool } from "./actions";
import * as css from "./design.module.css";
import { JsonTab, Parameters } from "./Parameters";
import { changeOptions, ToolExtras } from "./ToolExtras";
import { Traffic } from "./Traffic";

export function ToolEditor({ tool }: { tool: ToolView }) {
  const { id, name, body, isOutput } = tool;
  const notes = useView((view) => view.notes).filter(({ tools }) => tools.includes(name));
  const changes = notes.filter(({ converted, level }) => converted && level !== "refused");
  const model = useView((view) => view.model.id);
  return (
    <>
      <Title tool={tool} />
      {tool.standings && <Strip standings={tool.standings} />}
      {tool.traffic && <Traffic {...tool.traffic} />}
      {tool.off && (
        <p className="callout">This is switched off: it stays in the project and is left out of requests.</p>
      )}
      <Notes notes={notes.filter(({ converted }) => !converted)} named={false} />
      {changes.length > 0 && (
        <details>
          <summary>
            The request to {model} makes {counted(changes.length, "change")} to a copy of it
          </summary>
          <Notes notes={changes} named={false} />
        </details>
      )}
      <AsClient tool={id} />
      {body.type === "provided" ? (
        <Provided tool={tool} body={body} />
      ) : (
        <>
          <section className="card">
            <header>
              <h2 className="grow">Description</h2>
              <Tokens count={tool.tokens?.description} unit />
            </header>
            <TextField
              label="Description"
              spot="tool description"
              placeholder={
                isOutput
                  ? "What the answer is for."
                  : "What it does, when to use it, and when not to. The model chooses by this."
              }
              value={tool.description}
              intent={(text) => editTool(id, { type: "setDescription", text })}
            />
          </section>
          <Parameters tool={tool} outline={body.outline} />
        </>
      )}
      {body.type === "custom" && <Trial id={id} isOutput={isOutput} trial={body.trial} />}
      {!isOutput && <ToolExtras tool={tool} />}
    </>
  );
}

function Title({ tool }: { tool: ToolView }) {
  const { id, name, body, isOutput, options } = tool;
  const kind = body.type === "custom" ? "custom" : body.offer?.server ? "server" : "provider-defined";
  const exports = (only: number | null): Entry[] => [
    ...catalog().dialects.map(({ id: dialect, label }) => ({
      label,
      run: () => copy({ type: "tools", tool: only, dialect }),
    })),
    { label: "MCP", run: () => copy({ type: "tools", tool: only, dialect: null }) },
  ];
  const actions = (): Entry[] => [
    !isOutput && { label: "Duplicate", run: () => duplicateTool(id) },
    { label: "Delete", run: () => deleteTool(id) },
    "-",
    tool.server !== null && {
      label: "Refresh from its server…",
      run: () => openDialog(<ServersDialog first={tool.server} />),
    },
    body.type === "custom" &&
      !isOutput && { label: "See it as an MCP client's model does", run: () => run("client") },
    { label: "Changes since the import…", run: () => run("changes") },
  ];
  return (
    <header className={`row ${css.toolTitle}`}>
      <h1>
        {body.type === "custom" ? (
          <CommitField
            label="Tool name"
            spot="tool name"
            value={name}
            intent={(name) => editTool(id, { type: "rename", name })}
          />
        ) : (
          name
        )}
      </h1>
      <span className="badge">
        {isOutput ? "structured output" : tool.server ? `from ${tool.server}` : kind}
      </span>
      <span className={`row ${css.actions}`}>
        <Tokens count={tool.tokens?.total} unit />
        {body.type === "custom" && (
          <Checkbox
            title="The provider holds the model to the schema"
            checked={options.strict ?? false}
            onChange={(strict) => changeOptions(tool, { strict })}
          >
            Strict
          </Checkbox>
        )}
        {!isOutput && (
          <Menu
            label="Export"
            entries={() => ["Copy this tool for", ...exports(id), "Copy all tools for", ...exports(null)]}
          >
            Export
          </Menu>
        )}
        <Menu label="Tool actions" className="icon" entries={actions}>
          <Ellipsis />
        </Menu>
      </span>
    </header>
  );
}

const Trial = memo(({ id, isOutput, trial }: { id: number; isOutput: boolean; trial: ArgumentsView }) => {
  const fits = trial.text !== "" && trial.findings.length === 0;
  const actions = (
    <>
      {fits && <span className="badge good">✓ matches schema</span>}
      {!isOutput && (
        <Button onClick={() => run("primary")}>
          Step with this call <ArrowRight />{" "}
          <span className="muted">
            <Keys keys="↵" />
          </span>
        </Button>
      )}
    </>
  );
  return (
    <section className="card trial">
      <Arguments
        title={<h2>{isOutput ? "Try an answer" : "Try arguments"}</h2>}
        actions={actions}
        value={trial}
        edit={(edit) => design({ type: "tryArguments", tool: id, edit })}
      />
    </section>
  );
});

function Provided({
  tool,
  body: { offer, form },
}: {
  tool: ToolView;
  body: Extract<ToolBody, { type: "provided" }>;
}) {
  return (
    <>
      <section className="card">
        <h2>{offer?.label ?? "A tool that Toolroom does not know"}</h2>
        <p>{offer?.hint ?? "It is sent to its own provider as written."}</p>
        {offer && (
          <p className="muted">
            {offer.server
              ? "The provider runs it, and asks you for no result."
              : "The provider defines its schema. You write its results; Toolroom runs nothing."}
            {offer.beta && ` It is sent with the beta header ${offer.beta}.`}
          </p>
        )}
      </section>
      {form && (
        <section className="card">
          <h2>Options</h2>
          <ArgumentForm form={form} edit={(edit) => editTool(tool.id, { type: "definition", edit })} />
        </section>
      )}
      <section className="card">
        <h2>Definition</h2>
        <JsonTab tool={tool} />
        <Findings findings={tool.findings} />
      </section>
    </>
  );
}
