import { useEffect } from "react";
import { create } from "zustand";
import { Clipped } from "../../components/Clipped";
import { Button, Scroller, Select } from "../../components/controls";
import type { CodeForm } from "../../ipc/bindings";
import { copy, toWire } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { Caveat, DialectPicker, withHangingIndent } from "./WirePane";
import * as css from "./wire.module.css";

const TOOL_FORMS = [
  ["fastmcp", "This tool: FastMCP"],
  ["openai-agents", "This tool: OpenAI Agents"],
  ["pydantic", "This tool: pydantic model"],
  ["vercel-ai", "This tool: Vercel AI"],
  ["mcp-sdk", "This tool: MCP SDK with zod"],
] as const;

const PROGRAMS = [
  ["python", "Python loop"],
  ["typescript", "TypeScript loop"],
  ["rust", "Rust loop"],
  ["curl", "curl"],
] as const;

const useChoice = create<{ chosen: CodeForm }>(() => ({ chosen: "fastmcp" }));

export function CodePane() {
  const { chosen } = useChoice();
  const hasTool = useView(({ tool }) => tool !== null && tool.body.type !== "provided");
  const options = hasTool ? [...TOOL_FORMS, ...PROGRAMS] : PROGRAMS;
  const language = options.some(([form]) => form === chosen) ? chosen : "python";
  const isProgram = PROGRAMS.some(([form]) => form === language);
  const code = useView((view) => view.code);
  useEffect(() => void send(toWire({ type: "showCode", language })), [language]);
  useEffect(() => () => void send(toWire({ type: "showCode", language: null })), []);
  return (
    <>
      <div className={css.wireControls}>
        <Select
          label="Language"
          value={language}
          options={options}
          onChange={(chosen) => useChoice.setState({ chosen })}
        />
        {isProgram && <DialectPicker />}
        <span className={css.actions}>
          <Button title="Copy the code" onClick={() => copy({ type: "code" })}>
            Copy
          </Button>
        </span>
      </div>
      <Scroller className={`${css.wire} ${css.program}`} label="The program">
        {isProgram && <Caveat />}
        <p className={`${css.about} hint`}>
          {isProgram
            ? "A whole loop to run. Until you write a handler, it answers with the tool's first saved result."
            : "This tool, to paste into your code. Comments say what this form cannot express."}
        </p>
        <pre>
          <Clipped text={code ?? ""} first={12000} draw={withHangingIndent} />
        </pre>
      </Scroller>
    </>
  );
}
