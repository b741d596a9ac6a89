import { run } from "../components/commands";
import { Button } from "../components/controls";
import { closeDialog, Dialog, openDialog, Refusal } from "../components/Dialog";
import { host } from "../ipc/host";
import { sync } from "../ipc/queue";

/** Waits until the engine has everything that was typed. */
export async function quit() {
  await sync();
  await host.close(false).catch((why: unknown) => openDialog(<Unsaved why={String(why)} />));
}

function Unsaved({ why }: { why: string }) {
  const saveAs = () => {
    closeDialog();
    run("save-as");
  };
  return (
    <Dialog title="The project is not saved" about="Closing now loses the latest changes.">
      <Refusal text={why} />
      <footer>
        <Button onClick={() => host.close(true)}>Close anyway</Button>
        <Button className="primary" onClick={saveAs}>
          Save as…
        </Button>
      </footer>
    </Dialog>
  );
}
