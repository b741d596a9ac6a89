import { commands } from "../components/commands";
import { Keys } from "../components/controls";
import { Dialog } from "../components/Dialog";
import * as css from "./Shortcuts.module.css";

export function Shortcuts() {
  return (
    <Dialog
      wide
      title="Shortcuts"
      about="Among parameters, Tab goes from name to type to description, and Shift+Tab stops at every control. On a handle or a divider, the arrow keys move it."
    >
      <ul className={css.shortcuts}>
        {commands().map(
          ({ id, label, keys }) =>
            keys && (
              <li key={id}>
                {label} <Keys keys={keys} />
              </li>
            ),
        )}
      </ul>
    </Dialog>
  );
}
