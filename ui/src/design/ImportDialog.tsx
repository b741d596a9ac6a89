import { useState } from "react";
import { Button } from "../components/controls";
import { closeDialog, FormDialog } from "../components/Dialog";
import { design, withPath } from "../ipc/intents";

async function chooseFile() {
  const update = await withPath("file", "Import tools", (path) => design({ type: "importFile", path }));
  if (update && !update.refusal) closeDialog();
}

export function ImportDialog() {
  const [text, setText] = useState("");
  return (
    <FormDialog
      title="Import tools"
      about="A tool, a list in any provider's format, an MCP tools/list result or a whole request."
      action="Import"
      disabled={text.trim() === ""}
      intent={() => design({ type: "importText", text })}
      beside={<Button onClick={chooseFile}>Choose a file…</Button>}
    >
      <textarea
        className="input mono"
        rows={14}
        aria-label="Tools as JSON"
        placeholder="Paste JSON here, or drop a file anywhere in the window."
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </FormDialog>
  );
}
