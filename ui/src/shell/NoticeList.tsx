import { X } from "lucide-react";
import { Button, IconButton } from "../components/controls";
import { dismiss, useNotices } from "../components/notices";
import { Words } from "../components/Words";
import { run } from "./commands";

export function Notices() {
  const all = useNotices((state) => state.all);
  return (
    <div className="notices" aria-live="polite">
      {all.map(({ id, text, kind }) => (
        <div key={id} className={`notice ${kind}`}>
          <p className="prose grow">
            <Words text={text} />
          </p>
          {kind === "undoable" && (
            <Button className="quiet" onClick={() => run("undo")}>
              Undo
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
