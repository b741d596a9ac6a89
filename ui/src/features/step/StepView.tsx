import { useEffect, useRef } from "react";
import { Button } from "../../components/controls";
import { counted } from "../../components/numbers";
import type { StepView as Stepping } from "../../ipc/bindings";
import { step } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { AgentSetup, shownRequest, WaitingBar } from "../agent";
import { ActionBar } from "./ActionBar";
import { Comparison } from "./Comparison";
import { Composer } from "./Composer";
import { Cycle } from "./Cycle";
import { Flights } from "./Flights";
import { useRightCallDialog } from "./RightCallDialog";
import { RequestLine } from "./Settings";
import * as css from "./step.module.css";
import { Turns } from "./Turns";
import { News, Unfinished } from "./Waiting";

export function StepView() {
  const stepping = useView((view) => view.step);
  const conversation = useView((view) => view.selection.conversation);
  const request = useView(shownRequest);
  useRightCallDialog();
  if (!stepping) return null;
  return (
    <div className="column" key={conversation}>
      <Cycle stepping={stepping} />
      {stepping.compared.length > 0 ? <Comparison stepping={stepping} /> : <Transcript stepping={stepping} />}
      {request ? <WaitingBar request={request} /> : <ActionBar stepping={stepping} />}
    </div>
  );
}

function Transcript({ stepping: { at, hidden, turns, composer, flights } }: { stepping: Stepping }) {
  const request = useView(shownRequest);
  const agentSetup = useView((view) => view.agentSetup);
  const news = useView((view) => view.step?.news?.[1]);
  const isWriting = request?.isBeingWritten ?? true;
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const toEnd = () => scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  // A new step always comes into view. A stream does so only while the user has not scrolled away.
  useEffect(
    () => void (document.activeElement?.closest(`.${css.resultEditor}`) || toEnd()),
    [at, news, request?.on],
  );
  useEffect(() => void (flights.length > 0 && following.current && toEnd()));
  return (
    <div
      className="scroll"
      ref={scroller}
      onScroll={({ currentTarget: box }) => {
        following.current = box.scrollHeight - box.scrollTop - box.clientHeight < 60;
      }}
    >
      <div className={`sheet stack ${css.transcript}`}>
        {hidden > 0 && (
          <div>
            <Button onClick={() => send(step({ type: "showEarlier" }))}>
              Show earlier: {counted(hidden, "more step")}
            </Button>
          </div>
        )}
        <Turns
          turns={turns}
          answering={isWriting && composer.type === "results"}
          editable
          locked={!!request}
        />
        <Flights flights={flights} />
        <News />
        {flights.every(({ failure }) => failure) && isWriting && (
          <Composer key={at} composer={composer} first={turns.length === 0} />
        )}
        {!request && <Unfinished />}
        {agentSetup ? <AgentSetup setup={agentSetup} /> : <RequestLine />}
      </div>
    </div>
  );
}
