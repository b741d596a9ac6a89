import { useMemo, useState } from "react";
import { Button } from "../../../components/controls";
import { counted } from "../../../components/numbers";
import type { Row, ToolView } from "../../../ipc/bindings";
import { shownChips, useTitles } from "./Chips";
import { useColumns } from "./columns";
import { addToSchema, EditingContext, isDefinition, ownFindings } from "./editing";
import { moveBetweenCells } from "./keys";
import { RowList, SchemaRow } from "./SchemaRow";
import * as css from "./schema.module.css";

const countTitles = (row: Row): number =>
  row.children.reduce(
    (sum, child) => sum + countTitles(child),
    row.chips.length - shownChips(row, false).length,
  );

export function SchemaEditor({ tool, outline }: { tool: ToolView; outline: Row }) {
  const [rootAskedFor, askForRoot] = useState(false);
  const [definitions, members] = useMemo(
    () => [outline.children.filter(isDefinition), outline.children.filter((child) => !isDefinition(child))],
    [outline],
  );
  const editing = useMemo(
    () => ({ tool: tool.id, findings: tool.unapplied === null ? tool.findings : [] }),
    [tool.id, tool.unapplied, tool.findings],
  );
  const showsTitles = useTitles();
  const addRow = () => addToSchema(tool.id, { type: "addProperty", at: "" });
  const titles = useMemo(() => countTitles(outline), [outline]);
  const columns = useColumns(outline);
  const rootHasMore =
    outline.kind !== "object" ||
    outline.nullable ||
    outline.description !== "" ||
    shownChips(outline, showsTitles).length > 0 ||
    ownFindings(editing.findings, outline, outline.children).length > 0;
  if (rootHasMore && !rootAskedFor) askForRoot(true);
  return (
    <EditingContext value={editing}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only passes the focus between the controls inside it */}
      <div
        className={css.schema}
        {...columns}
        inert={tool.unapplied !== null}
        onKeyDown={(event) => moveBetweenCells(event, addRow)}
      >
        {members.length > 0 ? (
          <div className={`${css.schemaRow} ${css.titles}`} aria-hidden>
            <span className={css.name}>Name</span>
            <span className={css.type}>Type</span>
            <span className={css.required}>Required</span>
            <span className={css.about}>Description and constraints</span>
            <span className="tokens">Tokens</span>
          </div>
        ) : (
          <p className={`muted ${css.none}`}>No parameters yet. Add one, or start from a sample.</p>
        )}
        <RowList rows={members} depth={0} />
        {definitions.length > 0 && <h3 className="heading">Definitions</h3>}
        <RowList rows={definitions} depth={0} />
        {rootAskedFor && <SchemaRow row={outline} depth={0} />}
        <div className={`row ${css.foot}`}>
          <Button className="quiet" onClick={() => addToSchema(tool.id, { type: "addDefinition" })}>
            Add a definition
          </Button>
          {!rootAskedFor && (
            <Button className="quiet" onClick={() => askForRoot(true)}>
              Rules for the whole schema
            </Button>
          )}
          {titles > 0 && (
            <Button className="quiet" onClick={() => useTitles.setState(!showsTitles, true)}>
              {showsTitles ? "Hide" : "Show"} {counted(titles, "title")}
            </Button>
          )}
        </div>
      </div>
    </EditingContext>
  );
}
