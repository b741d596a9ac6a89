import { counted, figure } from "./numbers";

/** A count, which the footer says how far to trust. It is blank until the tokenizer has loaded, and for what cannot be counted. */
export function Tokens({ count, unit = false }: { count: number | null | undefined; unit?: boolean }) {
  if (count === null || count === undefined) return <span className="tokens" />;
  return (
    <span className="tokens" title={counted(count, "token")}>
      {unit ? counted(count, "token") : figure(count)}
    </span>
  );
}
