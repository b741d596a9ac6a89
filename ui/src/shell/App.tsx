import { useState } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { BudgetView } from "../budget/BudgetView";
import { CheckView } from "../check/CheckView";
import { useDialog } from "../components/Dialog";
import { DesignView } from "../design/DesignView";
import { currentView, useView } from "../ipc/store";
import { LiveCalls } from "../mcp/Serving";
import { usePreviews } from "../previews/Previews";
import { StepView } from "../step/StepView";
import { Footer } from "./Footer";
import { Header, SavingBanner } from "./Header";
import { Inspector } from "./Inspector";
import { Notices } from "./NoticeList";
import { panes, rememberPanes } from "./panes";
import { Sidebar } from "./Sidebar";
import "./shell.css";

const VIEWS = { design: DesignView, step: StepView, budget: BudgetView, check: CheckView };

export function App() {
  const [layout] = useState(currentView().layout);
  const serial = useView((view) => view.project.serial);
  const Middle = VIEWS[useView((view) => view.place.view)];
  return (
    <div className="column">
      <Header />
      <SavingBanner />
      <LiveCalls />
      <Group
        className="grow"
        onLayoutChanged={(_, { isUserInteraction }) => isUserInteraction && rememberPanes()}
      >
        <Panel
          panelRef={panes.sidebar}
          defaultSize={layout.sidebar ?? 224}
          minSize={160}
          maxSize={420}
          groupResizeBehavior="preserve-pixel-size"
          collapsible
        >
          <Sidebar key={serial} />
        </Panel>
        <Separator className="separator" aria-label="Resize the project pane" />
        <Panel minSize={380}>
          <main key={serial} className="column">
            <Middle />
          </main>
        </Panel>
        <Separator className="separator" aria-label="Resize the Problems and Wire pane" />
        <Panel panelRef={panes.inspector} defaultSize={layout.inspector ?? "27%"} minSize={240} collapsible>
          <Inspector />
        </Panel>
      </Group>
      <Footer />
      <Notices />
      <OpenDialog />
    </div>
  );
}

function OpenDialog() {
  usePreviews();
  return useDialog((state) => state.open);
}
