import { useVirtualizer } from "@tanstack/react-virtual";
import { Plug, Plus } from "lucide-react";
import { memo, useEffect, useRef, useState } from "react";
import { run } from "../components/commands";
import { Checkbox } from "../components/controls";
import { SeverityIcon } from "../components/Findings";
import { focusSpot } from "../components/focus";
import { ListRow } from "../components/ListRow";
import * as list from "../components/ListRow.module.css";
import { type Entry, Menu } from "../components/Menu";
import { Name } from "../components/Name";
import { Sortable, useSortableRow } from "../components/Sortable";
import { Tag } from "../components/Tag";
import { Tokens } from "../components/Tokens";
import { useToolNames } from "../components/toolNames";
import { SourceRows } from "../features/sources";
import type { ToolItem } from "../ipc/bindings";
import { editProject, editTool } from "../ipc/intents";
import { send } from "../ipc/queue";
import { catalog, currentView, useView } from "../ipc/store";
import { Conversations } from "./Conversations";
import { ToolMark } from "./Marks";
import * as css from "./Sidebar.module.css";

/** The height of a `ListRow`. */
const ROW_HEIGHT = 28;

export function Sidebar() {
  const tokens = useView((view) => view.sidebar.systemTokens);
  const shown = useView((view) => view.system !== null);
  return (
    <nav className={`column ${css.sidebar}`} aria-label="Project">
      <ListRow current={shown} onClick={() => run("system")}>
        <span className="grow">System prompt</span>
        <Tokens count={tokens} />
      </ListRow>
      <Tools />
      <Conversations />
      <div>
        <SourceRows />
        <ListRow onClick={() => run("agent")}>
          <Plug /> Connect an agent
        </ListRow>
      </div>
      <Examples />
    </nav>
  );
}

const additions = (): Entry[] => [
  { label: "New tool", run: () => run("new-tool") },
  { label: "Paste or open tools…", run: () => run("import") },
  { label: "From a repository…", run: () => run("repository") },
  { label: "From an MCP server…", run: () => run("servers") },
  { label: "A provider's tool…", hint: "Web search, bash…", run: () => run("gallery") },
  { label: "Structured output", hint: "A schema for the answer", run: () => run("output") },
];

const matching = (tools: ToolItem[], filter: string) =>
  tools.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));

function Tools() {
  const [filter, setFilter] = useState("");
  const { tools, output } = useView((view) => view.sidebar);
  const shown = useView((view) => view.tool?.id);
  const { shared } = useToolNames();
  const listed = matching(tools, filter);
  const position = listed.findIndex(({ id }) => id === shown);
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: listed.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 3,
  });
  useEffect(() => void (position >= 0 && rows.scrollToIndex(position)), [rows, position]);
  const drawn = rows.getVirtualItems();
  return (
    <section className="tools" aria-label="Tools">
      <header>
        <h2 className="heading">Tools</h2>
        <input
          className={css.filter}
          aria-label="Filter the tools"
          placeholder="Filter"
          data-spot="filter"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
          onKeyDown={({ key }) => key === "Escape" && setFilter("")}
        />
        <Menu label="Add a tool" className="icon" entries={additions}>
          <Plus />
        </Menu>
      </header>
      <div className="scroll" ref={scroller}>
        <div style={{ height: rows.getTotalSize(), paddingTop: drawn[0]?.start }}>
          <Sortable>
            {drawn.map(({ index }) => {
              const tool = listed[index];
              return (
                tool && (
                  <MovableTool
                    key={tool.id}
                    tool={tool}
                    shown={tool.id === shown}
                    shared={shared.get(tool.name)}
                    index={index}
                    filter={filter}
                  />
                )
              );
            })}
          </Sortable>
        </div>
        {listed.length === 0 && (
          <p className={`hint ${css.none}`}>
            {tools.length > 0 ? "No tool has that name." : "No tools yet."}
          </p>
        )}
        {output && (
          <div className={list.listRow} aria-current={output.id === shown}>
            <ToolLine tool={{ ...output, tag: "output" }} />
          </div>
        )}
      </div>
    </section>
  );
}

interface LineProps {
  tool: ToolItem;
  shared?: number;
}

interface MovableProps extends LineProps {
  shown: boolean;
  /** The position among the tools that match the filter. */
  index: number;
  filter: string;
}

const MovableTool = memo(({ tool, shared, shown, index, filter }: MovableProps) => {
  const moveTo = async (to: number) => {
    const { tools } = currentView().sidebar;
    const other = matching(tools, filter)[to];
    if (!other) return;
    await send(editProject({ type: "moveTool", tool: tool.id, to: tools.indexOf(other) }));
    focusSpot(`handle ${tool.id}`);
  };
  const { handle, props } = useSortableRow({ name: tool.name, spot: `handle ${tool.id}`, index, moveTo });
  return (
    <div className={list.listRow} aria-current={shown} data-tool={tool.name} {...props}>
      {handle}
      <ToolLine tool={tool} shared={shared} />
    </div>
  );
});

function ToolLine({ tool: { id, name, off, tag, tokens, counted, worst }, shared }: LineProps) {
  return (
    <>
      <Checkbox
        label={`Send ${name}`}
        checked={!off}
        onChange={(on) => send(editTool(id, { type: "setOff", off: !on }))}
      />
      <button
        type="button"
        className={`${list.open} ${counted ? "" : list.uncounted}`}
        title={name}
        onClick={() => send({ type: "showTool", tool: id })}
      >
        <Name name={name} shared={shared} className={`mono ${off ? "muted" : ""}`} />
        {tag && <Tag tag={tag} />}
        <ToolMark id={id} />
        {worst && <SeverityIcon severity={worst} />}
        <span className="grow" />
        <Tokens count={tokens} />
      </button>
    </>
  );
}

/** Lists the other examples while one of them is open. */
function Examples() {
  const open = useView(({ project }) =>
    catalog().examples.find(({ id }) => project.unfiled && project.name.startsWith(id)),
  );
  if (!open) return null;
  return (
    <section className={css.examples} aria-label="More examples">
      <h2 className="heading">More examples</h2>
      {catalog()
        .examples.filter((example) => example !== open)
        .map(({ id, label, hint }) => (
          <ListRow key={id} onClick={() => run(`example:${id}`)}>
            {label} <span className="hint">{hint}</span>
          </ListRow>
        ))}
    </section>
  );
}
