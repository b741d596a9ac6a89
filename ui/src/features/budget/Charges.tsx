import { Button } from "../../components/controls";
import { figure } from "../../components/numbers";
import { Words } from "../../components/Words";
import type { Charge } from "../../ipc/bindings";
import { useView } from "../../ipc/store";
import { goToField } from "../design";
import * as css from "./budget.module.css";

const SHARES = [
  ["read", "read from cache"],
  ["written", "written to cache"],
  ["full", "paid in full"],
] as const;

/** A bar for each request, and the edits that came between them. */
export function Charges({ charges }: { charges: Charge[] }) {
  const tallest = Math.max(1, ...charges.map(({ total }) => total));
  return (
    <section className={`card ${css.charges}`}>
      <header>
        <h2 className="grow">Each request in this conversation</h2>
        {SHARES.map(([share, label]) => (
          <span key={share} className={css.key}>
            <i data-share={share} /> {label}
          </span>
        ))}
      </header>
      <ol>
        {charges.map(({ total, read, written, reported, pending, lost }, index) => {
          const tokens = { read, written, full: total - read - written };
          return (
            <li key={index}>
              <span className="tokens">{`${reported ? "" : "≈ "}${figure(total)}`}</span>
              <span
                className={css.charge}
                role="img"
                style={{ height: `${(110 * total) / tallest}px` }}
                {...named(SHARES.map(([share, label]) => `${figure(tokens[share])} ${label}`).join(", "))}
              >
                {SHARES.map(
                  ([share]) =>
                    tokens[share] > 0 && (
                      <i key={share} data-share={share} style={{ flexGrow: tokens[share] }} />
                    ),
                )}
              </span>
              <span className={lost > 0 ? "warning" : "muted"}>
                {[index + 1, pending && "next", lost > 0 && "cache lost"].filter(Boolean).join(" · ")}
              </span>
            </li>
          );
        })}
      </ol>
      {charges.map((charge, index) => (
        <Edit key={index} charge={charge} number={index + 1} />
      ))}
      {charges.some(({ reported }) => !reported) && (
        <p className="hint">
          ≈ is predicted from the provider's rules, for a cache that starts empty and does not expire.
        </p>
      )}
    </section>
  );
}

const named = (label: string) => ({ title: label, "aria-label": label });

function Edit({ charge: { change, lost }, number }: { charge: Charge; number: number }) {
  const tool = useView((view) => view.sidebar.tools.find(({ name }) => name === change?.place?.[0])?.id);
  if (!change) return null;
  return (
    <div className={`callout row ${lost > 0 ? "warn" : ""}`}>
      <span className="grow">
        Before request {number}: <Words text={change.message} />.{" "}
        {lost > 0 ? `About ${figure(lost)} cached tokens are paid again.` : "No cached tokens are lost."}
      </span>
      {tool !== undefined && (
        <Button onClick={() => goToField(tool, change.place?.[1] ?? "")}>Show the edit</Button>
      )}
    </div>
  );
}
