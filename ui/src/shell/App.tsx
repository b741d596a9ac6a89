import { BudgetView } from "../budget/BudgetView";
import { CheckView } from "../check/CheckView";
import { useDialog } from "../components/Dialog";
import { DesignView } from "../design/DesignView";
import { useView } from "../ipc/store";
import { LiveCalls } from "../mcp/Serving";
import { usePreviews } from "../previews/Previews";
import { StepView } from "../step/StepView";
import { Footer } from "./Footer";
import { Header, SavingBanner } from "./Header";
import { Inspector } from "./Inspector";
import { Notices } from "./NoticeList";
import { Sidebar } from "./Sidebar";
import { SidePane } from "./SidePane";
import "./shell.css";

const VIEWS = { design: DesignView, step: StepView, budget: BudgetView, check: CheckView };

export function App() {
  const serial = useView((view) => view.project.serial);
  const Middle = VIEWS[useView((view) => view.place.view)];
  return (
    <div className="column">
      <Header />
      <SavingBanner />
      <LiveCalls />
      <div className="panes">
        <SidePane side="sidebar">
          <Sidebar key={serial} />
        </SidePane>
        <main key={serial} className="column">
          <Middle />
        </main>
        <SidePane side="inspector">
          <Inspector />
        </SidePane>
      </div>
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
