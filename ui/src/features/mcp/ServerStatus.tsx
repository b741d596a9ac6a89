// How a saved server stands, and what can be done with it: allowing it, signing in, and loading its tools.

import { useEffect, useRef } from "react";
import { Clipped } from "../../components/Clipped";
import { Button } from "../../components/controls";
import { closeDialog } from "../../components/Dialog";
import { inspect, unfoldPane } from "../../components/layout";
import { counted } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { Instructions, ServerView } from "../../ipc/bindings";
import { host } from "../../ipc/host";
import { server as toServer } from "../../ipc/intents";
import { notify } from "../../ipc/notices";
import { send } from "../../ipc/queue";
import * as css from "./mcp.module.css";

const TONES = { busy: "", worked: "good", failed: "bad" };

const report = (error: unknown) => notify(String(error), "error");

export function ServerStatus({ view, isEdited }: { view: ServerView; isEdited: boolean }) {
  const { server, unseen, status, toolsChanged, hasTraffic, instructionsInUse } = view;
  const { id, trusted, instructions } = server;
  const showTraffic = async () => {
    await send(toServer({ type: "showTraffic", id }));
    closeDialog();
    unfoldPane("inspector");
    inspect("wire");
  };
  return (
    <section className="stack server-state">
      {unseen !== null && (
        <div className="callout warn stack">
          {/^https?:/.test(unseen)
            ? "Toolroom will send calls and these headers here:"
            : "This will run on your computer, as you:"}
          <pre>{unseen}</pre>
        </div>
      )}
      {status && (
        <p role="status" className={`callout prose ${TONES[status.type]}`}>
          <Words text={status.message} />
        </p>
      )}
      {toolsChanged && <p className="callout warn">The server says that its tools have changed since.</p>}
      {instructions && <ServerInstructions id={id} instructions={instructions} inUse={instructionsInUse} />}
      {trusted.length > 0 && (
        <p className="row">
          <span className="grow">
            Always allowed: <code>{trusted.join(", ")}</code>
          </span>
          <Button onClick={() => send(toServer({ type: "distrust", id }))}>Ask again</Button>
        </p>
      )}
      <footer>
        {hasTraffic && !isEdited && (
          <Button className="quiet" onClick={showTraffic}>
            Show its traffic
          </Button>
        )}
        <span className="grow hint">{isEdited && "Save your changes first."}</span>
        <Actions view={view} isEdited={isEdited} />
      </footer>
    </section>
  );
}

function Actions({ view, isEdited }: { view: ServerView; isEdited: boolean }) {
  const { server, unseen, status, tools, isConnecting, signInPage, asksForSignIn } = view;
  const { id, target, signedIn } = server;
  // The browser opens once for each press, and not again when this dialog is reopened.
  const opensPage = useRef(false);
  useEffect(() => {
    if (signInPage === null || !opensPage.current) return;
    opensPage.current = false;
    host.openLink(signInPage).catch(report);
  }, [signInPage]);
  const signIn = () => {
    opensPage.current = true;
    void send(toServer({ type: "signIn", id }));
  };
  const load = async () => {
    if (unseen !== null) await send(toServer({ type: "allow", id, shown: unseen }));
    await send(toServer({ type: "load", id }));
  };
  const copyPage = (page: string) => host.copy(page).then(() => notify("Copied."), report);

  if (isConnecting)
    return (
      <>
        {signInPage !== null && <Button onClick={() => copyPage(signInPage)}>Copy the page's address</Button>}
        <Button key="cancel" onClick={() => send(toServer({ type: "cancel" }))}>
          Cancel
        </Button>
      </>
    );
  const disabled = isEdited || status?.type === "busy";
  const canSignIn = unseen === null && /^https?:/.test(target) && (asksForSignIn || !signedIn);
  const style = (isNext: boolean) => (isNext && !isEdited ? "primary" : "");
  return (
    <>
      {signedIn && (
        <Button disabled={disabled} onClick={() => send(toServer({ type: "signOut", id }))}>
          Sign out
        </Button>
      )}
      <Button className={style(!asksForSignIn)} disabled={disabled} onClick={load}>
        {unseen !== null ? "Allow, and load its tools" : tools > 0 ? "Refresh its tools" : "Load its tools"}
      </Button>
      {canSignIn && (
        <Button className={style(asksForSignIn)} disabled={disabled} onClick={signIn}>
          Sign in…
        </Button>
      )}
    </>
  );
}

interface InstructionsProps {
  id: string;
  instructions: Instructions;
  inUse: boolean;
}

function ServerInstructions({ id, instructions: { text, tokens, model }, inUse }: InstructionsProps) {
  return (
    <details className={css.instructions}>
      <summary>
        Its instructions for the model: ≈ {counted(tokens, "token")} on {model}
      </summary>
      <div className="stack">
        <pre className="callout">
          <Clipped text={text} first={800} />
        </pre>
        <p className="row">
          <span className="grow hint">
            {inUse
              ? "They are in the system prompt, and count in every request."
              : "Many clients put them in the system prompt. Toolroom does so only if you ask."}
          </span>
          {!inUse && (
            <Button onClick={() => send(toServer({ type: "useInstructions", id }))}>
              Add to the system prompt
            </Button>
          )}
        </p>
      </div>
    </details>
  );
}
