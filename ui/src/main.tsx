import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { defineCommands } from "./components/commands";
import { restoreZoom } from "./components/layout";
import { mark } from "./ipc/paint";
import { connect, followBackgroundChanges } from "./ipc/queue";
import { markStaleFigures } from "./ipc/stale";
import { App } from "./shell/App";
import { COMMANDS } from "./shell/commands";
import { ErrorBoundary } from "./shell/ErrorBoundary";
import { listenForInput } from "./shell/input";

async function start() {
  // Waiting for the fonts saves laying out the page in fallback fonts first.
  const fonts = ["Inter Variable", "JetBrains Mono Variable"].map((name) =>
    document.fonts.load(`1em "${name}"`),
  );
  const ready = Promise.all([connect(), Promise.allSettled(fonts)]);
  const root = createRoot(document.getElementById("root") ?? document.body);
  await ready;
  defineCommands(COMMANDS);
  await restoreZoom();
  flushSync(() =>
    root.render(
      <ErrorBoundary>
        <App />
      </ErrorBoundary>,
    ),
  );
  mark("usable");
  markStaleFigures();
  await Promise.all([listenForInput(), followBackgroundChanges()]);
}

void start();
