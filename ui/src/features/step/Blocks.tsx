// The parts of one reply, with each result under its call.

import { Pencil, Scissors } from "lucide-react";
import { Clipped } from "../../components/Clipped";
import { IconButton } from "../../components/controls";
import { Findings } from "../../components/Findings";
import { withLinks } from "../../components/links";
import { Tokens } from "../../components/Tokens";
import type { AnswerView, BlockView, CallView } from "../../ipc/bindings";
import { Images } from "./Images";
import { ResultEditor } from "./ResultEditor";
import * as css from "./step.module.css";

/** A result with at least this many tokens gets a Trim button. */
const WORTH_TRIMMING = 100;

interface Props {
  answering?: boolean;
  /** The reply is still arriving, so nothing is checked yet. */
  arriving?: boolean;
  unchecked?: boolean;
  /** Opens the results for editing, with the caret in that of one call. */
  editResults?: (call: number) => void;
  /** Opens the trimmer on the result of a call. */
  trim?: (call: number) => void;
}

export function Blocks({ blocks, ...props }: Props & { blocks: BlockView[] }) {
  return blocks.map((block, index) => <Block key={index} block={block} {...props} />);
}

function Block({ block, ...props }: Props & { block: BlockView }) {
  // Text that is still streaming shows only its end, which also limits the work of drawing it.
  const show = (text: string, first: number) =>
    props.arriving ? (
      `${text.length > first ? "…" : ""}${text.slice(-first)}`
    ) : (
      <Clipped text={text} first={first} draw={withLinks} />
    );
  switch (block.type) {
    case "text":
      return (
        <div className={css.said}>
          <p className="prose grow" dir="auto">
            {show(block.text, 6000)}
          </p>
          <Tokens count={block.tokens} />
        </div>
      );
    case "thinking":
      return block.text === "" ? (
        <p className="muted">Thinking, hidden by the provider.</p>
      ) : (
        <details open={props.arriving}>
          <summary>Thinking</summary>
          <p className="prose muted">{show(block.text, 3000)}</p>
        </details>
      );
    case "server":
      return (
        <details>
          <summary>
            <code>{block.name}</code> <span className="badge">run by the provider</span>
          </summary>
          <pre>{block.detail}</pre>
        </details>
      );
    case "search":
      return <Search query={block.query} found={block.found} />;
    case "unknown":
      return (
        <p className="muted">
          A block of type <code>{block.name}</code>, kept for its own provider.
        </p>
      );
    case "call":
      return <Call call={block} {...props} />;
  }
}

export function Search({ query, found }: { query: string; found: string[] }) {
  return (
    <p className="muted grow">
      Searched the tools{query && ` for “${query}”`} and found{" "}
      {found.length > 0 ? <code>{found.join(", ")}</code> : "none"}.
    </p>
  );
}

function Call({ call, answering, arriving, unchecked, editResults, trim }: Props & { call: CallView }) {
  const { id, name, kind, findings, tokens, answer } = call;
  const trimThis = trim && (answer?.tokens ?? 0) >= WORTH_TRIMMING ? () => trim(call.index) : undefined;
  const isValid =
    !arriving && !unchecked && kind === "custom" && findings.every(({ severity }) => severity !== "error");
  return (
    <section className={css.call} data-call={call.index}>
      <div className={css.said}>
        <p className="grow">
          <strong className="mono" title={`Call ${id}`}>
            {name}
          </strong>{" "}
          <code className="prose">
            <Clipped text={call.arguments} first={1500} />
          </code>{" "}
          {isValid && <span className="badge good">✓ matches schema</span>}
          {kind !== "custom" && (
            <span className="badge">{kind === "approval" ? "asks for approval" : kind}</span>
          )}
        </p>
        <Tokens count={tokens} />
      </div>
      <Findings findings={findings} />
      {answering ? (
        <ResultEditor call={call} trim={trimThis} />
      ) : (
        answer && (
          <Answer answer={answer} edit={editResults && (() => editResults(call.index))} trim={trimThis} />
        )
      )}
    </section>
  );
}

interface AnswerProps {
  answer: AnswerView;
  edit?: () => void;
  trim?: () => void;
}

function Answer({ answer: { outcome, text, images, tokens }, edit, trim }: AnswerProps) {
  return (
    <div className={`${css.answer} ${css.said}`} data-tone="results">
      <div className="grow">
        {outcome === "error" && <span className="badge bad">error</span>}
        {outcome === "decline" && <span className="badge warn">declined</span>}
        <pre>
          {text === "" && images.length === 0 ? (
            <span className="muted">An empty result</span>
          ) : (
            <Clipped text={text} first={400} />
          )}
        </pre>
        <Images images={images} of="Result" />
      </div>

      <Tokens count={tokens} />
      {trim && <IconButton icon={Scissors} label="Trim the result" onClick={trim} />}
      {edit && <IconButton icon={Pencil} label="Edit the results" onClick={edit} />}
    </div>
  );
}
