// The step being written: a question, or the model's reply.

import { ImagePlus, Plus, X } from "lucide-react";
import { Arguments } from "../../components/Arguments";
import { CommitField } from "../../components/CommitField";
import { Button, IconButton } from "../../components/controls";
import { openDialog } from "../../components/Dialog";
import { Notes } from "../../components/Findings";
import { sendThenFocus } from "../../components/focus";
import { type Entry, Menu } from "../../components/Menu";
import { useAtRow } from "../../components/rows";
import { TextField } from "../../components/TextField";
import { Tokens } from "../../components/Tokens";
import type { Composer as Composing } from "../../ipc/bindings";
import { step, withPath, write } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { useView } from "../../ipc/store";
import { shownRequest } from "../agent";
import { AskSeveralDialog } from "../connections";
import { asksModel, sendAndFocus } from "./actions";
import { Search } from "./Blocks";
import { Images } from "./Images";
import { Suggested } from "./Suggested";
import * as css from "./step.module.css";

type Reply = Extract<Composing, { type: "reply" }>;

const setText = (text: string) => write({ type: "setText", text });

const addImage = () =>
  withPath("file", "An image for the question", (path) => step({ type: "addImage", path }));

export function Composer({ composer, first }: { composer: Composing; first: boolean }) {
  const asks = useView(asksModel);
  switch (composer.type) {
    case "results":
      return null;
    case "reply":
      return asks ? <ReadyToAsk composer={composer} /> : <PlayTheModel composer={composer} />;
    case "message":
      return (
        <section className={`card ${css.composer}`} data-tone="user">
          <header>
            <h2 className="grow">You</h2>
            <Tokens count={composer.tokens} unit />
            <IconButton icon={ImagePlus} label="Add an image" onClick={addImage} />
          </header>
          <TextField
            label="Question"
            spot="composer"
            placeholder={first ? "Ask something that needs a tool." : "Ask a follow-up question."}
            value={composer.text}
            intent={setText}
          />
          <Images
            images={composer.images}
            of="Attachment"
            remove={(index) => write({ type: "removeMessageImage", index })}
          />
        </section>
      );
  }
}

function ReadyToAsk({ composer }: { composer: Reply }) {
  const model = useView((view) => view.agentSetup?.model ?? view.model.id);
  const name = useView(
    (view) => view.connections.find(({ connection }) => connection.id === view.repliesFrom)?.connection.name,
  );
  const notes = useView((view) => view.notes);
  return (
    <section className={`card ${css.composer}`} data-tone="model">
      <header>
        <h2>Model</h2>
        <span className="grow muted">
          Ready for {model} on {name}.
        </span>
        <Button onClick={() => sendAndFocus(write({ type: "setByHand", on: true }))}>Write it myself</Button>
        <Button onClick={() => openDialog(<AskSeveralDialog />)}>Ask several…</Button>
        <ToolChanges composer={composer} />
      </header>
      <Notes notes={notes} />
    </section>
  );
}

function PlayTheModel({ composer }: { composer: Reply }) {
  const { text, calls, searches, callable, hasDeferred } = composer;
  const connected = useView((view) => view.repliesFrom !== null);
  const waitingOn = useView((view) => shownRequest(view)?.on);
  const atSearch = useAtRow(searches);
  const atCall = useAtRow(calls);
  const addCall = (name: string) =>
    sendThenFocus(write({ type: "addCall", name, arguments: null }), () => {
      const added = [...document.querySelectorAll("[data-draft-call]")].at(-1);
      added?.querySelector<HTMLElement>("[data-value] :is(textarea, select, button)")?.focus();
    });
  const FEW = 4;
  const all = (): Entry[] => callable.map((label) => ({ label, mono: true, run: () => addCall(label) }));
  return (
    <section className={`card ${css.composer}`} data-tone="model">
      <header>
        <h2>Model</h2>
        <span className="grow muted">
          {waitingOn === "pausedReply"
            ? "Edit its reply, or send it as it is."
            : "You play it: answer in text, or call tools."}
        </span>
        {connected && !waitingOn && (
          <Button onClick={() => sendAndFocus(write({ type: "setByHand", on: false }))}>
            Ask the model instead
          </Button>
        )}
        {!waitingOn && <ToolChanges composer={composer} />}
      </header>
      <TextField
        label="The model's text"
        spot="composer"
        placeholder="What the model says"
        value={text}
        intent={setText}
      />
      <Suggested />
      {searches.map(({ id, value: [query, found] }) => (
        <div key={id} className="row">
          <Search query={query} found={found} />
          {!waitingOn && (
            <IconButton
              icon={X}
              label="Remove this search"
              onClick={() => send(atSearch(id, (index) => write({ type: "removeSearch", index })))}
            />
          )}
        </div>
      ))}
      {calls.map(({ id, value: [name, value] }, index) => (
        <section key={id} className={`card ${css.call}`} data-draft-call={index}>
          <Arguments
            title={<h3 className="mono">{name}</h3>}
            actions={
              <IconButton
                icon={X}
                label={`Remove the call to ${name}`}
                onClick={() => send(atCall(id, (call) => write({ type: "removeCall", call })))}
              />
            }
            value={value}
            edit={(edit) => atCall(id, (call) => write({ type: "arguments", call, edit }))}
          />
        </section>
      ))}
      <div className="row">
        {callable.length > FEW ? (
          <Menu label="Call a tool" entries={all}>
            <Plus /> Call a tool
          </Menu>
        ) : (
          callable.map((name) => (
            <Button key={name} onClick={() => addCall(name)}>
              <Plus /> Call <code>{name}</code>
            </Button>
          ))
        )}
        {hasDeferred && !waitingOn && (
          <CommitField
            boxed
            label="Search the deferred tools"
            placeholder="Search the deferred tools…"
            value=""
            intent={(query) => write({ type: "search", query })}
          />
        )}
      </div>
    </section>
  );
}

/** Adds or removes a tool as a step, where the model allows that. */
function ToolChanges({ composer: { visible, changesTools } }: { composer: Reply }) {
  if (!changesTools || visible.length === 0) return null;
  const entries = (): Entry[] => [
    "From here on, the model sees",
    ...visible.map(([name, seen]) => ({
      label: name,
      mono: true,
      checked: seen,
      run: () => send(step({ type: "changeTools", added: seen ? [] : [name], removed: seen ? [name] : [] })),
    })),
  ];
  return (
    <Menu label="Add or remove tools as a step" className="button quiet" entries={entries}>
      Change tools
    </Menu>
  );
}
