import { later } from "./later";
import "./code.css";

export const CodeEditor = later(
  async () => (await import("./CodeMirror")).CodeMirror,
  <div className="code-editor" />,
);
