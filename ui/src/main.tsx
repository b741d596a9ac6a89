import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { completeThePage } from "./components/later";
import { mark, painted } from "./components/paint";
import { connect, keepUp } from "./ipc/queue";
import { App } from "./shell/App";
import { Guard } from "./shell/Guard";
import { listenForInput } from "./shell/input";
import { restoreZoom } from "./shell/panes";

async function start() {
  // With the fonts at hand the page is laid out once, and not first in their stand-ins.
  const fonts = ["Inter Variable", "JetBrains Mono Variable"].map((name) =>
    document.fonts.load(`1em "${name}"`),
  );
  const ready = Promise.all([connect(), Promise.allSettled(fonts)]);
  const root = createRoot(document.getElementById("root") ?? document.body);
  await ready;
  await restoreZoom();
  flushSync(() =>
    root.render(
      <Guard>
        <App />
      </Guard>,
    ),
  );
  mark("usable");
  await painted();
  await Promise.all([listenForInput(), keepUp(), completeThePage()]);
}

void start();
