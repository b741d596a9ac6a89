import { Ellipsis, Plug, Plus } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { CommitField } from "../components/CommitField";
import { run } from "../components/commands";
import { IconButton } from "../components/controls";
import * as list from "../components/ListRow.module.css";
import { Menu } from "../components/Menu";
import type { ConversationItem } from "../ipc/bindings";
import { step, toAgent } from "../ipc/intents";
import { send } from "../ipc/queue";
import { useView } from "../ipc/store";
import { ConversationMark } from "./Marks";

export function Conversations() {
  const conversations = useView((view) => view.sidebar.conversations);
  const shown = useView(
    (view) =>
      (view.selection.view === "step" || view.selection.view === "budget") && view.selection.conversation,
  );
  return (
    <section className="conversations" aria-label="Conversations">
      <header>
        <h2 className="heading grow">
          Conversations {conversations.length > 1 && <span className="tokens">{conversations.length}</span>}
        </h2>
        <IconButton icon={Plus} label="New conversation" onClick={() => run("new-conversation")} />
      </header>
      <div className="scroll">
        {conversations.map((conversation) => (
          <Conversation key={conversation.id} item={conversation} shown={conversation.id === shown} />
        ))}
      </div>
    </section>
  );
}

function Conversation({
  item: { id, title, step: current, isRecording },
  shown,
}: {
  item: ConversationItem;
  shown: boolean;
}) {
  const [renaming, setRenaming] = useState(false);
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => void (shown && row.current?.scrollIntoView({ block: "nearest" })), [shown]);
  const entries = () => [
    { label: "Rename", run: () => setRenaming(true) },
    isRecording && {
      label: "Keep for tests",
      hint: "Git no longer ignores it",
      run: () => send(toAgent({ type: "keepForTests", id })),
    },
    isRecording && {
      label: "Use its system prompt",
      hint: "Git then sees the prompt",
      run: () => send(toAgent({ type: "useSystemPrompt", id })),
    },
    { label: "Delete", run: () => send(step({ type: "deleteConversation", id })) },
  ];
  return (
    <div className={list.listRow} ref={row} aria-current={shown}>
      {renaming ? (
        <CommitField
          autoFocus
          label="Title"
          value={title}
          intent={(title) => step({ type: "renameConversation", id, title })}
          onDone={() => setRenaming(false)}
        />
      ) : (
        <>
          <button
            type="button"
            className={list.open}
            title={title}
            onClick={() => send({ type: "showConversation", id })}
          >
            {isRecording && <Plug role="img" aria-label="Recorded" />}
            <span className="ellipsis grow" dir="auto">
              {title}
            </span>
            <ConversationMark id={id} />
            <span className="tokens hint">{current === null ? "done" : `step ${current}`}</span>
          </button>
          <Menu label={`Actions for ${title}`} className={`icon ${list.over}`} entries={entries}>
            <Ellipsis />
          </Menu>
        </>
      )}
    </div>
  );
}
