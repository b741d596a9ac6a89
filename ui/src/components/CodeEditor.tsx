// CodeMirror is a third of the page's code, so it loads once the window has painted.

import type { ComponentType } from "react";
import { create } from "zustand";
import type { Props } from "./CodeMirror";
import "./code.css";

const useEditor = create<{ Editor?: ComponentType<Props> }>(() => ({}));

export async function loadCodeEditor() {
  useEditor.setState({ Editor: (await import("./CodeMirror")).CodeMirror });
}

export function CodeEditor(props: Props) {
  const { Editor } = useEditor();
  return Editor ? <Editor {...props} /> : <div className="code-editor" />;
}
