import { defaultKeymap, insertNewlineAndIndent } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useLayoutEffect, useRef } from "react";
import type { Finding } from "../ipc/bindings";
import type { LazyIntent } from "../ipc/queue";
import * as css from "./CodeEditor.module.css";
import { useDraft } from "./drafts";

export interface Props {
  label: string;
  value: string;
  intent: (text: string) => LazyIntent;
  /** Their spans are positions in `value`. */
  findings?: Finding[];
  hint?: string;
  numbered?: boolean;
  spot?: string;
}

const fromEngine = Annotation.define<true>();
const language = new Compartment();
// Ctrl+Enter is the view's primary action. Undo is the engine's, so the editor keeps no history.
const keys = [
  { key: "Enter", run: insertNewlineAndIndent },
  ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter" && key !== "Mod-i"),
];

/** JSON or plain text, with the engine's findings marked in place. The text is never parsed here. */
export default function CodeMirror({
  label,
  value,
  intent,
  findings,
  hint = "",
  numbered = false,
  spot = "",
}: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const type = useDraft(value, intent, (text) => {
    const view = editor.current;
    const changes = view && difference(view.state.doc.toString(), text);
    if (changes) view.dispatch({ changes, annotations: fromEngine.of(true) });
  });
  const latest = useRef({ value, type });
  latest.current = { value, type };
  const isJson = /^\s*[[{]/.test(value);

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: editor.current?.state.doc ?? latest.current.value,
      extensions: [
        // Splitting lines only at LF keeps a carriage return in the text, where it is drawn as a symbol.
        EditorState.lineSeparator.of("\n"),
        highlightSpecialChars(),
        numbered ? lineNumbers() : [],
        language.of([]),
        syntaxHighlighting(classHighlighter),
        bracketMatching(),
        indentOnInput(),
        keymap.of(keys),
        placeholder(hint),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, "data-spot": spot, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.annotation(fromEngine))) {
            void latest.current.type(state.doc.toString());
          }
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, hint, numbered, spot]);

  useEffect(
    () => editor.current?.dispatch({ effects: language.reconfigure(isJson ? json() : []) }),
    [isJson],
  );

  useEffect(() => {
    const view = editor.current;
    if (!view || !findings || view.state.doc.length !== value.length) return;
    const marks = findings.flatMap(({ span, severity, message }) =>
      span
        ? [
            {
              from: Math.min(span.from, value.length),
              to: Math.min(span.to, value.length),
              severity: severity === "advice" ? ("info" as const) : severity,
              message,
            },
          ]
        : [],
    );
    view.dispatch(setDiagnostics(view.state, marks));
  }, [findings, value]);

  return <div ref={parent} className={css.codeEditor} />;
}

/** The one change that turns `old` into `text`, so that the caret and the scroll position stay. */
function difference(old: string, text: string) {
  if (old === text) return undefined;
  const shorter = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === text[start]) start++;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
