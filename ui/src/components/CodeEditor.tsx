// CodeMirror is a third of the page's script, so it loads after the first paint.

import { Activity, lazy, Suspense } from "react";
import * as css from "./CodeEditor.module.css";
import type { Props } from "./CodeMirror";

const CodeMirror = lazy(() => import("./CodeMirror"));

export function CodeEditor(props: Props) {
  return (
    <Suspense fallback={<div className={css.codeEditor} data-loading />}>
      <CodeMirror {...props} />
    </Suspense>
  );
}

/** Loads the editor ahead of its first use. React runs no effects in a hidden tree, so no editor is made. */
export function PreloadCodeEditor() {
  return (
    <Activity mode="hidden">
      <Suspense>
        <CodeMirror label="" value="" intent={() => ({ type: "sync" })} />
      </Suspense>
    </Activity>
  );
}
