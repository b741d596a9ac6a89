import { useState } from "react";
import { Select } from "../../components/controls";
import { closeDialog, Dialog } from "../../components/Dialog";
import { useDialect } from "../../ipc/dialects";
import { editProject } from "../../ipc/intents";
import { send } from "../../ipc/queue";
import { catalog } from "../../ipc/store";
import * as css from "./design.module.css";

const GROUPS = [
  [true, "Server tools: the provider runs them"],
  [false, "Provider-defined: you write their results"],
] as const;

export function GalleryDialog() {
  const { gallery, dialects } = catalog();
  const stocked = dialects.filter(({ id }) => gallery.some((offer) => offer.dialect === id));
  const current = useDialect();
  // A dialect without tools of its own starts on another of the same provider.
  const nearest =
    stocked.find((other) => other === current) ??
    stocked.find(({ provider }) => provider === current.provider);
  const [dialect, setDialect] = useState((nearest ?? stocked[0] ?? current).id);
  const add = (id: string) => {
    closeDialog();
    void send(editProject({ type: "addProvided", dialect, id }));
  };
  return (
    <Dialog
      wide
      title="A provider's tool"
      about="It has no schema of yours, and goes only to its own dialect."
    >
      <div>
        <Select
          label="Dialect"
          value={dialect}
          options={stocked.map(({ id, label }) => [id, label] as const)}
          onChange={setDialect}
        />
      </div>
      {GROUPS.map(([server, heading]) => {
        const offers = gallery.filter((offer) => offer.dialect === dialect && offer.server === server);
        return (
          offers.length > 0 && (
            <section key={heading} className={css.gallery}>
              <h3 className="heading">{heading}</h3>
              {offers.map(({ id, label, hint, beta }) => (
                <button key={id} type="button" className="card" onClick={() => add(id)}>
                  <strong>
                    {label} {beta && <span className="badge">beta</span>}
                  </strong>
                  <span className="hint">{hint}</span>
                </button>
              ))}
            </section>
          )
        );
      })}
    </Dialog>
  );
}
