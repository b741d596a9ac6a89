import { Fragment } from "react";

/** One of the engine's messages, in which backticks mark names and values. */
export function Words({ text }: { text: string }) {
  return text
    .split("`")
    .map((part, index) => <Fragment key={index}>{index % 2 === 1 ? <code>{part}</code> : part}</Fragment>);
}
