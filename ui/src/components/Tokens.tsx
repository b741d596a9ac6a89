import { counted, figure } from "./numbers";

/** An estimated count. It is blank until the tokenizer has loaded, and for what cannot be counted. */
export function Tokens({ count, unit = false }: { count: number | null | undefined; unit?: boolean }) {
  if (count === null || count === undefined) return <span className="tokens" />;
  return (
    <span className="tokens" title={`About ${counted(count, "token")}`}>
      {unit ? counted(count, "token") : figure(count)}
    </span>
  );
}
