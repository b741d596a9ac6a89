import { Plus } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { CodeEditor } from "../../components/CodeEditor";
import { Button, Tabs } from "../../components/controls";
import { FormDialog, openDialog } from "../../components/Dialog";
import { Findings } from "../../components/Findings";
import { Words } from "../../components/Words";
import type { Row, ToolView } from "../../ipc/bindings";
import { design, editTool } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import * as css from "./design.module.css";
import { addToSchema } from "./schema/editing";
import { SchemaEditor } from "./schema/SchemaEditor";

const TABS = [
  ["visual", "Visual"],
  ["json", "JSON"],
  ["both", "Side by side"],
] as const;

/** The chosen tab stays the same from one tool to the next. */
const useTab = create<{ tab: (typeof TABS)[number][0] }>(() => ({ tab: "visual" }));

export function Parameters({ tool, outline }: { tool: ToolView; outline: Row }) {
  const { tab } = useTab();
  const addParameter = () => {
    if (tab === "json") useTab.setState({ tab: "visual" });
    void addToSchema(tool.id, { type: "addProperty", at: "" });
  };
  return (
    <section className="card">
      <header className={css.parametersHeader}>
        <h2>{tool.isOutput ? "Fields" : "Parameters"}</h2>
        <Tabs label="Editor" value={tab} options={TABS} onChange={(tab) => useTab.setState({ tab })} />
        <span className="grow" />
        <Button onClick={() => openDialog(<InferDialog tool={tool.id} />)}>From a sample…</Button>
        <Button
          aria-label={`Add a ${tool.isOutput ? "field" : "parameter"}`}
          data-spot="add parameter"
          onClick={addParameter}
        >
          <Plus /> {tool.isOutput ? "Field" : "Parameter"}
        </Button>
      </header>
      <div className={`${css.editors} ${tab === "both" ? css.both : ""}`}>
        {tab !== "json" && <SchemaEditor tool={tool} outline={outline} />}
        {tab !== "visual" && <JsonTab tool={tool} />}
      </div>
      {tab === "visual" ? (
        <Unapplied tool={tool} />
      ) : (
        <Findings findings={tool.findings.filter(({ rule }) => rule !== "malformed-json")} />
      )}
    </section>
  );
}

export function JsonTab({ tool }: { tool: ToolView }) {
  return (
    <div className={css.jsonTab}>
      <CodeEditor
        numbered
        label="Schema as JSON"
        spot="json"
        value={tool.json}
        findings={tool.findings}
        intent={(text) => design({ type: "typeJson", tool: tool.id, text })}
      />
      <Unapplied tool={tool} />
    </div>
  );
}

function Unapplied({ tool: { id, unapplied } }: { tool: ToolView }) {
  if (unapplied === null) return null;
  return (
    <div className="callout warn row" role="status">
      <span className="grow">
        The JSON text is kept, and not applied yet. <Words text={unapplied} />
      </span>
      <Button onClick={() => send(design({ type: "discardJson", tool: id }))}>Discard the text</Button>
    </div>
  );
}

function InferDialog({ tool }: { tool: number }) {
  const [sample, setSample] = useState("");
  return (
    <FormDialog
      title="Parameters from a sample"
      about="Paste arguments as the tool should get them. From a list of several sets, the fields that every set has become required. This replaces the schema, and Undo brings it back."
      action="Replace the schema"
      intent={() => editTool(tool, { type: "schema", edit: { type: "infer", sample } })}
    >
      <textarea
        className="input mono"
        rows={10}
        aria-label="Sample arguments"
        placeholder={'{"city": "Lisbon", "days": 3}'}
        spellCheck={false}
        value={sample}
        onChange={({ target }) => setSample(target.value)}
      />
    </FormDialog>
  );
}
