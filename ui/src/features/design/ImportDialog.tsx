import { useState } from "react";
import { Button } from "../../components/controls";
import { closeDialog, FormDialog } from "../../components/Dialog";
import { design, withPath } from "../../ipc/intents";
import { currentView } from "../../ipc/store";

async function chooseFile() {
  const update = await withPath("file", "Import tools", (path) => design({ type: "importFile", path }));
  const { preview, log } = currentView();
  if (update && !update.refusal && !preview && !log) closeDialog();
}

export function ImportDialog() {
  const [text, setText] = useState("");
  return (
    <FormDialog
      title="Import tools"
      about="Tools in any provider's format, an MCP list, a whole request, a curl command, OpenAPI or an agent's log."
      action="Import"
      disabled={text.trim() === ""}
      intent={() => design({ type: "importText", text })}
      beside={<Button onClick={chooseFile}>Choose a file…</Button>}
    >
      <textarea
        className="input mono"
        rows={14}
        aria-label="Tools as JSON"
        placeholder="Paste JSON, YAML or code here, or drop a file or a repository anywhere in the window. Code is run only once you allow it."
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </FormDialog>
  );
}
