import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { loadCodeEditor } from "./components/CodeEditor";
import { mark, painted } from "./components/paint";
import { connect } from "./ipc/queue";
import { App } from "./shell/App";
import { Guard } from "./shell/Guard";
import { listenForInput } from "./shell/input";
import { restoreZoom } from "./shell/panes";

await Promise.all([connect(), listenForInput()]);
await restoreZoom();
const root = createRoot(document.getElementById("root") ?? document.body);
flushSync(() =>
  root.render(
    <Guard>
      <App />
    </Guard>,
  ),
);
mark("usable");
void painted().then(loadCodeEditor);
