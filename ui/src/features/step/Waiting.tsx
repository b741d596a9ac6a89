// What waits for the user in a conversation: news of background work, and what is half written.

import { PencilLine } from "lucide-react";
import { Button } from "../../components/controls";
import { Words } from "../../components/Words";
import { step } from "../../ipc/intents";
import { useView } from "../../ipc/store";
import { sendAndFocus } from "./actions";

export function News() {
  const news = useView((view) => view.step?.news);
  if (!news) return null;
  const [mark, text] = news;
  return (
    <p
      className={`callout ${mark === "failed" ? "bad" : mark === "stopped" ? "warn" : ""}`}
      role="status"
      data-news
    >
      <Words text={text} />
    </p>
  );
}

export function Unfinished() {
  const isEditing = useView((view) => view.step?.isEditing);
  const elsewhere = useView((view) => view.step?.unfinished);
  return (
    <>
      {isEditing && (
        <div className="row hint">
          <span className="grow">This edit becomes a branch, and waits here until you take it.</span>
          <Button className="quiet" onClick={() => sendAndFocus(step({ type: "discardEdit" }))}>
            Discard the edit
          </Button>
        </div>
      )}
      {elsewhere?.map(({ after, insteadOf, noun, text }) => {
        const go = step(
          insteadOf === null ? { type: "switchBranch", leaf: after } : { type: "edit", step: insteadOf },
        );
        return (
          <div key={`${after} ${insteadOf}`} className="row hint" data-unfinished>
            <PencilLine />
            <span className="grow ellipsis">
              {insteadOf === null ? `An unfinished ${noun}` : `An unfinished edit of a ${noun}`} waits: {text}
            </span>
            <Button className="quiet" onClick={() => sendAndFocus(go)}>
              Go on with it
            </Button>
          </div>
        );
      })}
    </>
  );
}

export function EditWaits({ id }: { id: number }) {
  const waits = useView((view) => view.step?.unfinished.some(({ insteadOf }) => insteadOf === id));
  return waits && <span className="badge">edit waits</span>;
}
