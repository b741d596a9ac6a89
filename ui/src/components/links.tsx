import { Fragment } from "react";
import { host } from "../ipc/host";
import { notify } from "../ipc/notices";

/** Turns each web address in the text into a button that shows the address and opens it in the user's browser. */
export function withLinks(text: string) {
  const open = (url: string) => host.openLink(url).catch((error: unknown) => notify(String(error), "error"));
  return text.split(/(https?:\/\/[!#-&(-;=?-_a-~]*[\w/=#])/).map((part, index) =>
    index % 2 === 0 ? (
      <Fragment key={index}>{part}</Fragment>
    ) : (
      <button
        key={index}
        type="button"
        className="link"
        title="Open in your browser"
        onClick={() => open(part)}
      >
        {part}
      </button>
    ),
  );
}
