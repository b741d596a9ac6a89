// The dialogs whose content the engine works out. One opens whenever the view has a preview.

import { useEngineDialog } from "../../components/engineDialog";
import { useView } from "../../ipc/store";
import { DescribeDialog } from "../problems";
import { GridDialog } from "../targets";
import { ChangeDialog, ChangesDialog, PairDialog, RefreshedDialog } from "./Comparisons";
import { useLogDialog } from "./LogDialog";
import { PickDialog } from "./PickDialog";
import { ServersOfferDialog } from "./ServersOfferDialog";

const DIALOG = <Preview />;

function Preview() {
  const preview = useView((view) => view.preview);
  switch (preview?.type) {
    case "import":
      return <PickDialog {...preview} />;
    case "servers":
      return <ServersOfferDialog {...preview} />;
    case "change":
      return <ChangeDialog {...preview} />;
    case "grid":
      return <GridDialog {...preview} />;
    case "undescribed":
      return <DescribeDialog {...preview} />;
    case "pair":
      return <PairDialog {...preview} />;
    case "changes":
      return <ChangesDialog {...preview} />;
    case "refreshed":
      return <RefreshedDialog {...preview} />;
    case undefined:
      return null;
  }
}

export function usePreviews() {
  useEngineDialog(DIALOG, (view) => view.preview !== null, { type: "preview", of: null });
  useLogDialog();
}
