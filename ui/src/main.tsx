import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import { createRoot } from "react-dom/client";
import { connect } from "./ipc/queue";
import { App } from "./shell/App";
import { Guard } from "./shell/Guard";
import { listenForInput } from "./shell/input";

await Promise.all([connect(), listenForInput()]);
const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <Guard>
      <App />
    </Guard>,
  );
}
