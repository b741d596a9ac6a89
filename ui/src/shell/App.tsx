import { PreloadCodeEditor } from "../components/CodeEditor";
import { useDialog } from "../components/Dialog";
import { AgentBar } from "../features/agent";
import { BudgetView } from "../features/budget";
import { CheckView, useJobDialog } from "../features/check";
import { DesignView, SentAs } from "../features/design";
import { LiveCalls } from "../features/mcp";
import { usePreviews } from "../features/previews";
import { ChangedSource, useSourceDialogs } from "../features/sources";
import { StepView } from "../features/step";
import { useView } from "../ipc/store";
import { Footer } from "./Footer";
import { Header, SavingBanner } from "./Header";
import { Inspector } from "./Inspector";
import { Notices } from "./NoticeList";
import { Panes } from "./Panes";
import { Sidebar } from "./Sidebar";
import { WholeText } from "./WholeText";

const VIEWS = { design: DesignView, step: StepView, budget: BudgetView, check: CheckView };

export function App() {
  const serial = useView((view) => view.project.serial);
  const Middle = VIEWS[useView((view) => view.selection.view)];
  return (
    <div className="column">
      <Header />
      <SavingBanner />
      <ChangedSource />
      <AgentBar />
      <LiveCalls />
      <Panes sidebar={<Sidebar key={serial} />} inspector={<Inspector key={serial} />}>
        <main key={serial} className="column">
          <SentAs />
          <Middle />
        </main>
      </Panes>
      <Footer />
      <Notices />
      <WholeText />
      <OpenDialog />
      <PreloadCodeEditor />
    </div>
  );
}

function OpenDialog() {
  usePreviews();
  useSourceDialogs();
  useJobDialog();
  return useDialog((state) => state.open);
}
