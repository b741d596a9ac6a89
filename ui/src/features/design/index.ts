// The Design view: the editors of a tool and of the system prompt.

export { clients, viewAsClient } from "./AsClient";
export { addTool, deleteTool, duplicateTool, findRow, goToField, withShownTool } from "./actions";
export { DesignView } from "./DesignView";
export { GalleryDialog } from "./GalleryDialog";
export { ImportDialog } from "./ImportDialog";
export { SentAs } from "./SentAs";
