import { run } from "../../components/commands";
import { Button } from "../../components/controls";
import { TextField } from "../../components/TextField";
import { Tokens } from "../../components/Tokens";
import { editProject } from "../../ipc/intents";
import { useView } from "../../ipc/store";
import * as css from "./design.module.css";
import { ToolEditor } from "./ToolEditor";

export function DesignView() {
  const tool = useView((view) => view.tool);
  return (
    <div className="scroll" key={tool?.id}>
      <div className="sheet stack">{tool ? <ToolEditor tool={tool} /> : <SystemPrompt />}</div>
    </div>
  );
}

function SystemPrompt() {
  const text = useView((view) => view.system ?? "");
  const tokens = useView((view) => view.sidebar.systemTokens);
  const noTools = useView((view) => view.sidebar.tools.length === 0);
  return (
    <>
      {noTools && (
        <section className="card empty">
          <h1>Start with a tool</h1>
          <p>Make one here, or paste or drop the tools you have: any provider's format, or an MCP list.</p>
          <div className="row">
            <Button className="primary" onClick={() => run("new-tool")}>
              New tool
            </Button>
            <Button onClick={() => run("import")}>Import tools…</Button>
          </div>
        </section>
      )}
      <section className="card">
        <header>
          <h2 className="grow">System prompt</h2>
          <Tokens count={tokens} unit />
        </header>
        <TextField
          className={css.system}
          label="System prompt"
          spot="system"
          placeholder="Standing instructions for the model. They are sent again with every request."
          value={text}
          intent={(text) => editProject({ type: "setSystem", text })}
        />
      </section>
    </>
  );
}
