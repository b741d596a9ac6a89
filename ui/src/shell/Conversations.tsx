import { Ellipsis, Plug, Plus } from "lucide-react";
import { useState } from "react";
import { CommitField } from "../components/CommitField";
import { run } from "../components/commands";
import { IconButton } from "../components/controls";
import * as list from "../components/ListRow.module.css";
import { Menu } from "../components/Menu";
import type { ConversationItem } from "../ipc/bindings";
import { step, toRecordings } from "../ipc/intents";
import { send } from "../ipc/queue";
import { useView } from "../ipc/store";
import { useInView } from "./inView";
import { ConversationMark } from "./Marks";
import { More, Run, systemPromptEntry } from "./Runs";
import * as sidebar from "./Sidebar.module.css";

export function Conversations() {
  const conversations = useView((view) => view.sidebar.conversations);
  const runs = useView((view) => view.sidebar.runs);
  const hidden = useView((view) => view.sidebar.hidden);
  const isSearchable = useView((view) => view.sidebar.isSearchable);
  const isLoading = useView((view) => view.sidebar.isLoading);
  const serial = useView((view) => view.project.serial);
  const shown = useView(({ selection: { view, conversation } }) =>
    view === "step" || view === "budget" ? conversation : null,
  );
  return (
    <section className="conversations" aria-label="Conversations" data-loading={isLoading || undefined}>
      <header>
        <h2 className={isSearchable ? "heading" : "heading grow"}>Conversations</h2>
        {isSearchable && <Search key={serial} />}
        <IconButton icon={Plus} label="New conversation" onClick={() => run("new-conversation")} />
      </header>
      <div className="scroll">
        {conversations.map((conversation) => (
          <Conversation key={conversation.id} item={conversation} shown={conversation.id === shown} />
        ))}
        {runs.map((item) => (
          <Run key={item.id} item={item} shown={item.hasShown ? shown : null} />
        ))}
        <More hidden={hidden} />
        {conversations.length + runs.length === 0 && (
          <p className={`hint ${sidebar.none}`}>{isLoading ? "Looking…" : "Nothing has those words."}</p>
        )}
      </div>
    </section>
  );
}

function Search() {
  const [text, setText] = useState("");
  const search = (text: string) => {
    setText(text);
    void send(toRecordings({ type: "search", text }), Search);
  };
  return (
    <input
      className={sidebar.filter}
      aria-label="Search the conversations"
      title="Finds words in messages, calls and results. “error” and “invalid” find those that are marked"
      placeholder="Search"
      size={1}
      value={text}
      onChange={({ target }) => search(target.value)}
      onKeyDown={({ key }) => key === "Escape" && search("")}
    />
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
  const row = useInView(shown);
  const entries = () => [
    { label: "Rename", run: () => setRenaming(true) },
    isRecording && {
      label: "Keep for tests",
      hint: "Git no longer ignores it",
      run: () => send(toRecordings({ type: "keepConversation", id })),
    },
    isRecording && systemPromptEntry(id),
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
