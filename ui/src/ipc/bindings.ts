// Generated from the engine's types by `./x fix`. Do not edit.

/**
 * How far an estimate can be trusted.
 */
export type Accuracy = {
/**
 * Whether counts reported for this very model were compared.
 */
measured: boolean,
/**
 * Whether the estimate is corrected by counts of the user's own requests to the model.
 */
calibrated: boolean,
/**
 * For this request, in percent: the median and the 95th percentile. Absent where nothing is known.
 */
error: [number, number] | null,
/**
 * The same in a sentence.
 */
note: string, };

/**
 * What the model that a reply consulted has read and written. The fields are those of a reply's own usage.
 */
export type AdvisorUsage = { input: number, cached: number, written: number, writtenForHour: number, output: number, };

export type AgentIntent = { "type": "connect", upstream: [Dialect, string] | null, } | { "type": "disconnect" } | { "type": "setControls", controls: Controls, } | { "type": "continue", request: number, } | { "type": "forward", request: number, } | { "type": "provoke", request: number, fault: Fault, };

/**
 * What an agent's request has besides its history.
 */
export type AgentSetup = { model: string, dialect: Dialect, system: string, tools: Array<string>,
/**
 * The name of its output schema.
 */
output: string | null, };

export type AgentView = { variables: Array<[string, string]>, privacy: string, upstream: [Dialect, string] | null,
/**
 * A dialect of each provider that can be given an upstream, the most common first.
 */
providers: Array<Dialect>, controls: Controls,
/**
 * How many requests for a model's reply have arrived.
 */
received: number,
/**
 * What to try, or why some requests were not recorded.
 */
notes: Array<string>,
/**
 * Those that wait for the user come first, and otherwise the oldest. A conversation shows its first.
 */
waiting: Array<WaitingRequest>, };

export type Alteration = "editedResult" | "projectDescriptions";

/**
 * One piece of the analysis. They are worked out in this order, which puts the middle of the window first.
 */
export type AnalysisKind = "counts" | "budget" | "trimmer" | "savings" | "job" | "nextRun" | "client" | "findings" | "notes" | "wire" | "code" | "traffic";

export type AnswerView = { outcome: Outcome, text: string, images: Array<WithId<string>>,
/**
 * An MCP server gave structured content with it.
 */
structured: boolean, tokens: number | null, };

/**
 * A change to arguments. `at` is a JSON Pointer into them.
 */
export type ArgumentEdit = { "type": "replace", text: string, } | { "type": "setString", at: string, text: string, } | { "type": "setJson", at: string, text: string, } | { "type": "remove", at: string, } | { "type": "addKey", at: string, value: string, } | { "type": "renameKey", at: string, name: string, };

/**
 * Arguments being written: as text, as a form, and what is wrong with them.
 */
export type ArgumentsView = { text: string,
/**
 * Absent while the text is not JSON.
 */
form: Field | null, findings: Array<Finding>, };

/**
 * What a total rests on.
 */
export type Basis = "estimate" | "tools" | "anchored" | "exact";

export type BlockView = { "type": "text", text: string, tokens: number | null, } | { "type": "thinking", text: string, } | { "type": "call" } & CallView | { "type": "server", name: string, detail: string, } | { "type": "search", query: string, found: Array<string>, } | { "type": "unknown", name: string, };

export type BudgetIntent = { "type": "countExactly" } | { "type": "compareModels", models: Array<string>, } | { "type": "showRendering", tool: number | null, } | { "type": "tick", tools: Array<number>, } | { "type": "trySaving", remedy: Remedy, } | { "type": "previewTrim", trimming: Trimming | null, } | { "type": "trim", trimming: Trimming, };

export type BudgetOptions = {
/**
 * The result in the trimmer, and how it would be cut.
 */
trimming: Trimming | null,
/**
 * The tool that is shown as the model reads it.
 */
rendered: number | null, };

export type BudgetView = { slices: Array<Slice>,
/**
 * The chosen tool as the model reads it, where the model's way of rendering is known.
 */
rendering: string | null, charges: Array<Charge>,
/**
 * The current model's first.
 */
forecasts: Array<Forecast>,
/**
 * The models that the user has set beside it.
 */
compared: Array<string>, ticked: Ticked | null, };

/**
 * The most tokens that a project allows itself.
 */
export type Budgets = {
/**
 * For all the tools that are sent, without the provider's preamble.
 */
tools?: number | null,
/**
 * For any one result.
 */
result?: number | null, };

/**
 * How a prefix of the prompt gets into the provider's cache.
 */
export type Caching = "automatic" | "optionalBreakpoints" | "breakpoints";

/**
 * What a call is to.
 */
export type CallKind = "custom" | "provider-defined" | "approval";

export type CallView = {
/**
 * Its position among the reply's calls.
 */
index: number, id: string, name: string, kind: CallKind, arguments: string, findings: Array<Finding>, tokens: number | null, answer: AnswerView | null,
/**
 * The names of its tool's saved results.
 */
saved: Array<string>, };

/**
 * Who may call a tool: the model directly, code that the model writes, or both.
 */
export type Callers = "direct" | "code" | "both";

/**
 * What one dialect can express. A model or a host may still lack some of it, which the catalog says.
 */
export type Capabilities = {
/**
 * The thinking efforts that it knows, least first.
 */
efforts: Array<string>,
/**
 * Thinking can be switched off or given a budget, apart from the effort.
 */
thinkingMode: boolean,
/**
 * A reply can be limited to one call.
 */
oneCall: boolean,
/**
 * Tools can be added and removed in mid-conversation.
 */
toolChanges: boolean,
/**
 * A tool can be hidden until a tool search finds it.
 */
deferredTools: boolean,
/**
 * The model can be held to some of the tools that are sent.
 */
allowedTools: boolean, inputExamples: boolean,
/**
 * How the type starts of the provider's tool that calls other tools from code, if there is one.
 */
codeRunner: string | null, caching: Caching,
/**
 * The model sees an image in a result.
 */
imagesInResults: boolean,
/**
 * A tool's schema can go in a second field, which takes a subset of OpenAPI.
 */
openapiSchemas: boolean,
/**
 * An output format is held to the strict subset whether or not it is marked as strict.
 */
outputIsStrict: boolean,
/**
 * Strict mode has no optional parameters, so a null stands for one that is left out.
 */
nullsForOptional: boolean, };

/**
 * Dialects, targets, hosts, keywords, the gallery and the examples.
 */
export type Catalog = { dialects: Array<DialectEntry>, targets: Array<TargetEntry>, hosts: Array<Host>, keywords: Array<Keyword>, gallery: Array<GalleryEntry>, examples: Array<Example>,
/**
 * How many checks are drafted for each tool, unless the user chooses otherwise.
 */
checksPerTool: number, };

/**
 * One check on one model.
 */
export type Cell = { passed: number, failed: number, ungraded: number,
/**
 * Why the first one failed, or else why one could not be graded.
 */
reason: string | null, };

/**
 * An edit between two requests.
 */
export type Change = { message: string,
/**
 * The tool's name, and the place in its schema.
 */
place: [string, string] | null, };

/**
 * One request's tokens. `read` and `written` are parts of `total`.
 */
export type Charge = { total: number, read: number, written: number,
/**
 * The figures are the provider's own, not predicted.
 */
reported: boolean,
/**
 * The next request, which is not sent yet.
 */
pending: boolean,
/**
 * The first difference from the request before, in the order of the prompt.
 */
change: Change | null,
/**
 * How many cached tokens that difference is predicted to cost.
 */
lost: number, };

/**
 * Changes to the checks themselves are edits of the project, and are not here.
 */
export type CheckIntent = { "type": "configure", checking: CheckSettings, } | { "type": "run" } | { "type": "stop" } | { "type": "resume" } | { "type": "show", run: number, } | { "type": "pin", run: number | null, } | { "type": "showOnlyFailing", on: boolean, } | { "type": "showMore" } | { "type": "typeChecks", text: string, } | { "type": "open", check: number, model: number, } | { "type": "rightCall", intent: RightCallIntent, };

export type CheckOptions = { onlyFailing: boolean,
/**
 * How many times the list has been scrolled to its end.
 */
timesExtended: number,
/**
 * The job whose dialog is open.
 */
job: WriterJob | null, };

export type CheckRow = { id: RowId,
/**
 * Its position among the project's checks.
 */
index: number, name: string, prompt: string,
/**
 * How many steps come before the prompt.
 */
history: number, expect: string, flaw: string | null, writtenBy: string | null,
/**
 * The model of its own request, and how many tools that has.
 */
request: [string, number] | null,
/**
 * Its position in the run on show, and a cell for each model.
 */
cells: [number, Array<Cell>] | null, };

/**
 * How checks are run.
 */
export type CheckSettings = {
/**
 * The models to ask. If there are none, the connection that replies is asked.
 */
targets: Array<ModelChoice>, repeats: number, concurrency: number,
/**
 * The most that one run may spend, in US dollars.
 */
cap: number | null,
/**
 * The difference in a pass rate that does not matter, in percentage points.
 */
tolerance: number,
/**
 * The model that drafts checks and rewrites descriptions. Absent means the first that is asked.
 */
writer: ModelChoice | null, };

export type CheckView = {
/**
 * How many checks the project has.
 */
count: number, rows: Array<CheckRow>, hasMoreRows: boolean, anyFailing: boolean,
/**
 * Some check cannot pass, whatever a model does.
 */
anyFlawed: boolean, checking: CheckSettings,
/**
 * Absent while a run cannot start.
 */
next: NextRun | null,
/**
 * Why there is no model to ask.
 */
noModel: string | null,
/**
 * The files of runs are being read or written.
 */
loading: boolean, runs: Array<number>, pinned: number | null, run: RunView | null, offered: Array<CheckRow>, offeredCount: number,
/**
 * The tools that no check expects a call to.
 */
uncovered: Array<string>, writer: WriterView, };

/**
 * One point of the checklist.
 */
export type ChecklistPoint = {
/**
 * It is silenced by this name, as a rule is.
 */
name: string, question: string,
/**
 * The tool shows a sign of it.
 */
met: boolean, };

/**
 * A keyword that is edited in place.
 */
export type Chip = { keyword: string,
/**
 * One value, or for `enum` and `examples` each of them.
 */
values: Array<WithId<string>>, list: boolean, };

/**
 * Something to pick, and the JSON that picking it sets.
 */
export type Choice = { label: string, json: string, };

/**
 * What to do with a new tool whose name is taken by another.
 */
export type Clash = "rename" | "replace" | "skip";

/**
 * One thing that a client does to a tool.
 */
export type ClientChange = {
/**
 * It points into the schema as it was written.
 */
pointer: string | null, message: string,
/**
 * It is absent for a harmless change, which is no finding.
 */
loss: Loss | null, };

export type ClientView = { client: TargetId, tool: number, written: ToolText, seen: ToolText,
/**
 * Why the model does not get the tool at all, if it does not.
 */
omitted: string | null, changes: Array<ClientChange>,
/**
 * The model finds the tool from its code, as a declaration.
 */
declared: boolean, source: string | null, };

export type CodeForm = Framework | Language;

export type Column = { leaf: number, turns: Array<Turn>,
/**
 * The next request on that branch.
 */
tokens: number | null, };

export type ComparedTool = { id: number, name: string, description: string, schema: string, };

/**
 * How a run differs from an earlier one.
 */
export type Comparison = { tools: Array<ToolDiff>,
/**
 * The system prompt or the settings differ too.
 */
otherChanges: boolean, shifts: Array<ModelComparison>,
/**
 * The renames that the checks were followed through.
 */
renames: Array<Rename>, leftOut: Array<LeftOut>, };

export type Composer = { "type": "message", text: string, images: Array<WithId<string>>, tokens: number | null, } | { "type": "reply", text: string, calls: Array<WithId<[string, ArgumentsView]>>, searches: Array<WithId<[string, Array<string>]>>, byHand: boolean,
/**
 * The calls that the model can make now.
 */
callable: Array<string>,
/**
 * Each tool, and whether the model can see it now.
 */
visible: Array<[string, boolean]>,
/**
 * A step can add and remove tools, on this model.
 */
changesTools: boolean, hasDeferred: boolean, } | { "type": "results", lacking: number | null, confirmed: boolean, };

export type Conclusion = { goal: Goal,
/**
 * The result in plain words.
 */
summary: string, notes: Array<string>,
/**
 * Absent if no round did well enough on the training checks. The held-out ones were then not run.
 */
proposal: Proposal | null,
/**
 * For the tools as they were, and then for each round that changed any. The winner's figure flatters it.
 */
trainingRates: Array<number | null>,
/**
 * Round 0, which has the tools as they were, and each later one that changed any.
 */
rounds: Array<RoundSummary>, mislabelled: Array<Doubt>,
/**
 * The tools that no check covers, and that were therefore not rewritten.
 */
leftAlone: Array<string>,
/**
 * What the improvement itself cost, in US dollars.
 */
spent: number | null, };

/**
 * How often one tool was chosen where another, or the same, was expected.
 */
export type Confusion = { expected: string, chosen: string, count: number, };

/**
 * One server that can reply.
 */
export type Connection = {
/**
 * Names its key in the keychain, and outlasts a rename. Empty until it is saved.
 */
id: string, name: string, host: string, dialect: Dialect, baseUrl: string,
/**
 * Absent means the project's.
 */
model: string | null, key: KeySource,
/**
 * The secret is an OAuth or Entra token, not an API key.
 */
token: boolean, stream: boolean,
/**
 * How long the server may be silent.
 */
timeoutSeconds: number,
/**
 * Headers and query parameters for every request.
 */
parameters?: Array<HttpParameter>, };

/**
 * It has no `Debug`, since one variant carries a key.
 */
export type ConnectionIntent = { "type": "save", connection: Connection, key: string | null,
/**
 * Also tries the connection, once the key is stored.
 */
test: boolean, } | { "type": "test", id: string, } | { "type": "delete", id: string, } | { "type": "undoDelete" } | { "type": "setRepliesFrom", id: string | null, } | { "type": "overrideModel", model: Model, } | { "type": "resetModel", id: string, };

export type ConnectionView = { connection: Connection, status: Status | null, };

/**
 * What to draw for a field.
 */
export type Control = { "type": "string", text: string, } | { "type": "json", text: string, } | { "type": "choice", options: Array<Choice>, chosen: string | null, } | { "type": "object", fields: Array<Field>, entry: string | null, } | { "type": "list", items: Array<Field>, item: string, };

export type Controls = { pause: Pause,
/**
 * The user writes each reply, and no provider is asked.
 */
play: boolean,
/**
 * The project's descriptions replace the agent's.
 */
useEdits: boolean, };

/**
 * A change that undo can take back. It sends nothing. `call` is a position among the last reply's calls.
 */
export type ConversationEdit = { "type": "newConversation" } | { "type": "renameConversation", id: string, title: string, } | { "type": "deleteConversation", id: string, } | { "type": "stepWithCall", tool: number, } | { "type": "write", edit: DraftEdit, } | { "type": "useSuggestion", advance: boolean, } | { "type": "advance" } | { "type": "back" } | { "type": "forward" } | { "type": "edit", step: number, } | { "type": "discardEdit" } | { "type": "retry", step: number, } | { "type": "switchBranch", leaf: number, } | { "type": "changeTools", added: Array<string>, removed: Array<string>, } | { "type": "useSavedResult", call: number, index: number, } | { "type": "useValidationError", call: number, } | { "type": "saveResult", call: number, name: string,
/**
 * Only for calls with the same arguments.
 */
matched: boolean, } | { "type": "makeCheck", reply: number, };

export type ConversationItem = { isRecording: boolean, id: string, title: string,
/**
 * None once the model has answered.
 */
step: number | null, };

/**
 * What a provider's error names.
 */
export type Culprit = { "type": "tool", name: string, pointer: string, } | { "type": "call", id: string, };

/**
 * Each of these is one change for undo.
 */
export type DesignIntent = { "type": "project", edit: ProjectEdit, } | { "type": "setModel", model: string, } | { "type": "typeJson", tool: number, text: string, } | { "type": "discardJson", tool: number, } | { "type": "tryArguments", tool: number, edit: ArgumentEdit, } | { "type": "importText", text: string, } | { "type": "importFile", path: string, } | { "type": "importFiles", paths: Array<string>, } | { "type": "importPicked", picked: Array<number>, clash: Clash, } | { "type": "log", intent: LogIntent, } | { "type": "accept" };

/**
 * One wire format.
 */
export type Dialect = "anthropic" | "openai-responses" | "openai-chat" | "google-interactions" | "google-generate" | "bedrock-converse";

export type DialectEntry = { id: Dialect, label: string,
/**
 * Who defined it.
 */
provider: string, can: Capabilities, };

/**
 * The difference between two sets.
 */
export type Diff = {
/**
 * What the tokens are counted for.
 */
model: string, before: number, after: number, breaking: boolean, tools: Array<ToolDiff>, };

/**
 * One change.
 */
export type Difference = {
/**
 * Into the schema with its references resolved.
 */
pointer: string | null, message: string,
/**
 * A call that was valid may no longer be, or may lose an argument.
 */
breaking: boolean,
/**
 * The words of a description that differs, or of a new tool.
 */
words: Array<Passage>, };

/**
 * A training check that the writer takes to be mislabelled. It counts all the same.
 */
export type Doubt = { prompt: string, why: string, };

/**
 * A change to the draft. `call` is a position among the reply's calls.
 */
export type DraftEdit = { "type": "setText", text: string, } | { "type": "removeMessageImage", index: number, } | { "type": "setByHand", on: boolean, } | { "type": "addCall", name: string, arguments: string | null, } | { "type": "removeCall", call: number, } | { "type": "arguments", call: number, edit: ArgumentEdit, } | { "type": "search", query: string, } | { "type": "removeSearch", index: number, } | { "type": "setOutcome", call: number, outcome: Outcome, } | { "type": "setResult", call: number, text: string, } | { "type": "removeImage", call: number, index: number, };

/**
 * What an edit made or moved, so that the window can show it.
 */
export type Edited = { tool: number | null, pointer: string | null,
/**
 * A consequence that the user might not expect.
 */
notice: string | null, };

export type Editor = { "type": "system" } | { "type": "tool", tool: number, pointer: string, } | { "type": "step", step: number | null, } | { "type": "result", reply: number, call: number, };

export type Estimate = { requests: number, input: number,
/**
 * The part of `input` that is expected to be read from the cache, because a breakpoint follows it.
 */
cached: number, assumedOutput: number,
/**
 * Absent unless every model has prices.
 */
cost: number | null, };

/**
 * One example on offer.
 */
export type Example = { id: string, label: string, hint: string, };

/**
 * Something to copy.
 */
export type Export = { "type": "body" } | { "type": "curl" } | { "type": "code" } | { "type": "agentConfig" } | { "type": "tools", tool: number | null, dialect: Dialect | null, };

/**
 * Why there is no reply. The conversation is as it was.
 */
export type Failure = { message: string, status: number | null,
/**
 * Everything that the provider sent.
 */
body: string,
/**
 * What to try.
 */
advice: string | null, culprit: Culprit | null, };

/**
 * Something that a real model does too seldom to test against.
 */
export type Fault = "malformedArguments" | "unknownTool" | "parallelCalls" | "cutOff" | "rateLimit";

/**
 * Something that a model or a host may refuse or ignore.
 */
export type Feature = "forced-choice" | "named-choice" | "no-choice" | "one-call" | "strict" | "effort" | "stale-thinking" | "tool-changes" | "chat-tools" | "chat-tools-with-effort" | "cache-breakpoints" | "programmatic-calls" | "max-completion-tokens" | "model-list";

/**
 * One value in the form.
 */
export type Field = { id: RowId, pointer: string, name: string,
/**
 * The name is the user's to choose, as in a map.
 */
renamable: boolean, description: string,
/**
 * A format or a default, to show while the field is absent.
 */
hint: string, required: boolean, nullable: boolean, state: Presence, control: Control,
/**
 * JSON for this field when it is present and empty.
 */
blank: string,
/**
 * The forms that an `anyOf` or `oneOf` can take.
 */
variants: Array<Variant>,
/**
 * The index of the variant that the value is most like, which is the one that `control` is for.
 */
variant: number, };

/**
 * One finding in a schema or in arguments. The message marks names and values with backticks.
 */
export type Finding = { rule: string, severity: Severity,
/**
 * Into the tool's schema, or into the arguments.
 */
pointer: string, message: string,
/**
 * The place in the JSON text, where there is a text.
 */
span: Span | null, };

export type FindingGroup = { key: string, rule: Rule, severity: Severity,
/**
 * Of its places.
 */
count: number,
/**
 * Empty while it is folded.
 */
listed: Array<FindingView>,
/**
 * How many statements are not listed.
 */
unlisted: number,
/**
 * Each kind of fix that several findings have.
 */
fixes: Array<FixesView>,
/**
 * Writing descriptions settles some of it.
 */
describes: boolean, };

/**
 * One statement, and where it holds.
 */
export type FindingView = { message: string, targets: Array<TargetId>,
/**
 * A limit of a host or a client has a source of its own.
 */
source: string | null, rewritten: Array<Dialect>, places: Array<PlaceView>,
/**
 * How many places are not listed.
 */
unlisted: number, };

export type FindingsIntent = { "type": "unfold", group: string | null, } | { "type": "setError", text: string, } | { "type": "dismissPasted" } | { "type": "viewAs", client: TargetId | null, };

export type FindingsOptions = { unfoldedGroup: string | null, client: TargetId | null, };

export type FindingsView = {
/**
 * The groups of errors and warnings.
 */
count: number,
/**
 * How many a safe fix fixes.
 */
safe: number, own: Array<FindingGroup>, others: Array<FindingGroup>,
/**
 * Of the tool on show.
 */
checklist: Array<ChecklistPoint>,
/**
 * A rule, and the tool that it is silenced for, if only one.
 */
silenced: Array<[string, [number, string] | null]>, prefix: string,
/**
 * Those that the findings are for, whether they were chosen or are the usual ones.
 */
targets: Array<TargetId>,
/**
 * How each target takes the whole project. It is absent until targets are chosen and judged.
 */
standings: Array<Standing> | null, chosen: Array<TargetId>, pasted: PastedView | null, };

/**
 * Names one fix of one finding, so that the window can ask for it.
 */
export type FixId = { rule: string, tool: number | null, pointer: string | null, kind: FixKind, };

/**
 * What a fix does. The fixes of one finding are all of different kinds.
 */
export type FixKind = "addKeyword" | "removeKeyword" | "replaceKeyword" | "moveToDescription" | "addProperty" | "require" | "makeOptional" | "rename" | "inlineReference" | "wrapReference" | "mapToList" | "turnStrictOff" | "loosen" | "changeSetting";

export type FixView = { id: FixId, title: string, };

/**
 * Names every fix of one kind among the findings of one rule, in one tool or in all.
 */
export type FixesId = { rule: string,
/**
 * The findings are errors, or else none of them is.
 */
errors: boolean, tool: number | null, kind: FixKind, };

export type FixesView = { id: FixesId, title: string, count: number, };

export type FlightView = { model: string, connection: string,
/**
 * What has arrived so far.
 */
blocks: Array<BlockView>,
/**
 * The countdown to the next attempt, in words.
 */
retry: string | null,
/**
 * And when it happened, in milliseconds since 1970.
 */
failure: [Failure, number] | null, };

export type Fold = { key: string, label: string, open: boolean, };

/**
 * Estimates for one conversation. Costs are in US dollars, and absent where the table has no prices or a
 * request would be refused.
 */
export type Forecast = { model: string,
/**
 * What goes with each request by now: the preamble, the system prompt, the tools and the output format.
 */
standing: number, input: number, withoutCaching: number | null, withCaching: number | null, accuracy: Accuracy,
/**
 * Why the model would refuse a request.
 */
refusal: string | null,
/**
 * How what is priced differs from the project, and what is not counted.
 */
notes: Array<string>, };

export type Framework = "fastmcp" | "openai-agents" | "pydantic" | "vercel-ai" | "mcp-sdk";

export type GalleryEntry = { dialect: Dialect, id: string, label: string, hint: string, beta: string | null,
/**
 * The provider runs it. Otherwise the user writes its results.
 */
server: boolean, };

/**
 * A description that is missing, with what its writer needs to see.
 */
export type Gap = { tool: number, name: string,
/**
 * It is absent for the tool's own description.
 */
pointer: string | null,
/**
 * The start of the tool's description.
 */
about: string,
/**
 * The start of the parameter's schema, or of the tool's.
 */
schema: string, };

/**
 * What the descriptions are rewritten for.
 */
export type Goal = "accuracy" | "tokens";

/**
 * One kind of server.
 */
export type Host = { id: string, label: string,
/**
 * The usual one first.
 */
dialects: Array<Dialect>,
/**
 * What the user must fill in stands in braces.
 */
baseUrl: string,
/**
 * The environment variable that usually holds the key. Absent where none is needed.
 */
keyVariable: string | null,
/**
 * The header for an API key, where it is not the dialect's own.
 */
keyHeader: string | null,
/**
 * Whether it takes an OAuth or Entra token as well as a key.
 */
takesToken: boolean,
/**
 * Vertex AI names the model in the address and the API version in the body.
 */
vertex: boolean,
/**
 * It serves the models of many makers.
 */
anyMaker: boolean,
/**
 * What it refuses or ignores, whatever the model.
 */
lacks: Array<Feature>,
/**
 * The providers' own tools that it lacks, by the start of their type.
 */
lacksTools: Array<string>,
/**
 * The schema keywords that reach the model, where the rest are dropped.
 */
keepsKeywords: Array<string>, };

/**
 * The breakpoints that last an hour. A longer-lived one must come before any shorter-lived one.
 */
export type HourCache = "prefix" | "all";

/**
 * One header or query parameter.
 */
export type HttpParameter = { place: HttpPlace, name: string,
/**
 * A secret's value is in the keychain, and is here only on its way there or to the server.
 */
value: string, secret: boolean, };

/**
 * Where in a request a parameter goes.
 */
export type HttpPlace = "header" | "query";

export type ImproveIntent = { "type": "plan", job: WriterJob | null, } | { "type": "start" } | { "type": "stop" } | { "type": "resumeDrafting" } | { "type": "endDrafting" } | { "type": "show", improvement: number, } | { "type": "resume", round: number | null, } | { "type": "tick", tools: Array<string>, on: boolean, } | { "type": "accept" } | { "type": "close" };

/**
 * What the user asks of an improvement.
 */
export type ImproveRequest = { goal: Goal,
/**
 * Tools that no check covers may be rewritten too.
 */
includeUncovered: boolean, };

export type ImprovementView = { number: number, halted: string | null,
/**
 * Absent until it has finished.
 */
conclusion: Conclusion | null,
/**
 * By the name of each tool that the proposal changes.
 */
statuses: { [key in string]: ToolStatus }, ticked: Array<string>, };

/**
 * What a keyword's value is.
 */
export type Input = "text" | "number" | "count" | "flag" | "value" | "values";

/**
 * What a server asks clients to tell the model.
 */
export type Instructions = { text: string,
/**
 * An estimate, for `model`.
 */
tokens: number, model: string, };

/**
 * What the user wants. It has no `Debug`, since some intents carry a key.
 */
export type Intent = { "type": "hello" } | { "type": "sync" } | { "type": "undo", only?: number, } | { "type": "redo" } | { "type": "showView", view: ViewName, } | { "type": "showTool", tool: number | null, } | { "type": "showConversation", id: string, } | { "type": "findings", intent: FindingsIntent, } | { "type": "preview", of: Subject | null, } | { "type": "rememberLayout", layout: Layout, } | { "type": "copy", what: Export, } | { "type": "project", intent: ProjectIntent, } | { "type": "design", intent: DesignIntent, } | { "type": "step", intent: StepIntent, } | { "type": "budget", intent: BudgetIntent, } | { "type": "check", intent: CheckIntent, } | { "type": "improve", intent: ImproveIntent, } | { "type": "offer", intent: OfferIntent, } | { "type": "wire", intent: WireIntent, } | { "type": "connection", intent: ConnectionIntent, } | { "type": "server", intent: ServerIntent, } | { "type": "serve", intent: ServeIntent, } | { "type": "agent", intent: AgentIntent, } | { "type": "recording", intent: RecordingIntent, } | { "type": "source", intent: SourceIntent, };

export type JobForecast = { "type": "ready",
/**
 * The model that the checks run on, if any run.
 */
model: string | null, writer: string, estimate: Estimate,
/**
 * The spending cap that the job is held to, in US dollars.
 */
mostCost: number | null, notes: Array<string>, } | { "type": "refused", why: string, };

/**
 * How far the present piece of work has come.
 */
export type JobProgress = { doing: string, done: number, total: number, };

/**
 * Where a connection's key is kept.
 */
export type KeySource = { "in": "none" } | { "in": "keychain" } | { "in": "environment", variable: string, };

/**
 * A keyword on offer.
 */
export type Keyword = { name: string, hint: string, input: Input,
/**
 * The kinds that it is for. Empty means all.
 */
kinds: Array<Kind>, suggestions: Array<string>, };

/**
 * JSON Schema's types, and the shapes that people think of as types.
 */
export type Kind = "string" | "integer" | "number" | "boolean" | "choice" | "object" | "list" | "map" | "null" | "any" | "anyOf" | "oneOf" | "allOf" | "reference" | "other";

/**
 * A language that code can be exported in.
 */
export type Language = "python" | "typescript" | "rust" | "curl";

/**
 * The widths of the side panes, where 0 is folded, and the zoom in percent. Absent means the usual.
 */
export type Layout = { sidebar: number | null, inspector: number | null, zoom: number | null, };

export type LeftEdit = { tool: string, pointer: string | null, change: string, why: string, file: string | null, line: number | null,
/**
 * What to ask of a person or a coding agent.
 */
instruction: string, };

/**
 * The checks, or the models, that count in no verdict for one reason.
 */
export type LeftOut = { why: Omission,
/**
 * How many there are and why, such as “2 checks only in this run”.
 */
summary: string,
/**
 * The model on which the checks were not graded. Absent where it holds for all.
 */
model: string | null, names: Array<string>, };

/**
 * What happens to something on its way to the provider.
 */
export type Level = "refused" | "pending" | "dropped" | "changed";

/**
 * A number of tokens that a project sets.
 */
export type Limit = "output" | "tools" | "result";

/**
 * One line of a change, with some unchanged ones around it.
 */
export type Line = { "type": "heading", "text": string } | { "type": "same", "text": string } | { "type": "removed", "text": string } | { "type": "added", "text": string };

export type LiveCall = { call: WaitingCall,
/**
 * Each saved result's name and text.
 */
saved: Array<[string, string]>, };

/**
 * Which conversations to list.
 */
export type LogFilter = {
/**
 * Words that the questions, or the names of the tools that were called, must have.
 */
words: string, tool: string | null, error: boolean, invalidCall: boolean, };

export type LogIntent = { "type": "filter", filter: LogFilter, } | { "type": "listMore" } | { "type": "import", picked: Array<number>, clash: Clash, } | { "type": "close" };

export type LogView = { format: string, isReading: boolean, failure: string | null, total: number,
/**
 * The numbers of those that pass the filter, newest first. `conversations` has the first of them.
 */
passing: Array<number>, conversations: Array<LoggedConversation>,
/**
 * The tools that any conversation calls.
 */
called: Array<string>,
/**
 * The project has a tool of the same name as one of the log's, with another definition.
 */
hasClash: boolean,
/**
 * How many tools the other files bring.
 */
otherTools: number, notes: Array<string>, };

/**
 * One conversation of a log.
 */
export type LoggedConversation = { number: number,
/**
 * The start of the first question.
 */
title: string,
/**
 * Of the last request, as the log writes it: a date in ISO 8601, or nanoseconds since 1970.
 */
time: string | null, requests: number,
/**
 * The names of the tools that were called.
 */
called: Array<string>,
/**
 * A request failed, or a result is an error.
 */
hasError: boolean,
/**
 * A call has arguments that are malformed or fail the schema, or is to a tool that was not offered.
 */
hasInvalidCall: boolean, };

/**
 * What the model loses by a client's change.
 */
export type Loss = "tool" | "descriptions" | "meaning" | "keyword";

/**
 * From the least pressing to the most.
 */
export type Mark = "unfinished" | "arrived" | "busy" | "stopped" | "failed";

export type Marks = {
/**
 * By the conversation's id.
 */
conversations: { [key in string]: Mark },
/**
 * The tools whose JSON tab has unfinished text.
 */
tools: Array<number>,
/**
 * For the tabs of those views, while another is on show.
 */
step: Mark | null, check: Mark | null, };

export type McpView = { servers: Array<ServerView>,
/**
 * For each call that waits for a result, if its tool is from a server.
 */
calls: Array<RemoteCallView | null>,
/**
 * Absent while “Answer live” is off.
 */
live: Array<LiveCall> | null,
/**
 * The id and the traffic of the server that the Wire pane shows, if it shows one.
 */
traffic: [string, Array<TrafficEntry>] | null, };

/**
 * One model. Prices are US dollars per million tokens.
 */
export type Model = { id: string,
/**
 * The most tokens that a request can have. OpenAI states a window that holds the longest reply too.
 */
window: number | null, outputLimit: number | null, inputPrice: number | null, outputPrice: number | null, cacheReadPrice: number | null,
/**
 * For the cache's shortest lifetime. Absent where writing costs nothing extra.
 */
cacheWritePrice: number | null,
/**
 * A shorter prefix is not cached.
 */
cacheMinimum: number | null, surcharge: Surcharge | null, refuses: Array<Feature>,
/**
 * The efforts that its dialect has and it does not take.
 */
refusesEfforts?: Array<string>,
/**
 * The thinking modes that it does not take: `disabled`, `adaptive` or `budget`.
 */
refusesThinking?: Array<string>, };

/**
 * A model to ask. Without one it is the connection's own.
 */
export type ModelChoice = { connection: string, model: string | null, };

/**
 * One model, over the checks that both runs graded.
 */
export type ModelComparison = {
/**
 * Then and now. They differ only where each run has one model.
 */
models: [string, string], checks: number,
/**
 * The mean of the checks' pass rates, then and now.
 */
rates: [number, number],
/**
 * The checks that mostly failed and now mostly pass, and the other way round.
 */
mended: Array<string>, broken: Array<string>, verdict: Verdict,
/**
 * The verdict and what follows from it, in plain words.
 */
summary: string, gain: number,
/**
 * At 95%. The test decides between better and worse.
 */
gainInterval: [number, number],
/**
 * Of the exact two-sided sign-flip test.
 */
pByCheck: number,
/**
 * The largest drop that the interval does not rule out.
 */
unseenDrop: number,
/**
 * About how many more checks would give a verdict, if they behaved like these.
 */
moreChecks: number | null,
/**
 * In percentage points.
 */
tolerance: number, };

export type ModelView = { id: string, dialect: Dialect, row: Model | null, overridden: boolean, table: Array<string>, tableDate: string, };

/**
 * The models that a run of the checks would ask, and what it would take.
 */
export type NextRun = [Array<string>, Estimate];

/**
 * One way in which the request differs from what the user wrote, or will fail.
 */
export type Note = { level: Level, message: string,
/**
 * The tools that it is about, if it is about any.
 */
tools: Array<string>,
/**
 * It comes from converting a tool, so a finding says the same.
 */
converted: boolean, };

export type OfferIntent = { "type": "fromConversations" } | { "type": "keep", check: number, } | { "type": "drop", check: number, } | { "type": "keepAll" } | { "type": "dropAll" } | { "type": "setPrompt", check: number, text: string, } | { "type": "setExpectation", check: number, text: string, };

export type OfferedServer = { name: string,
/**
 * Its command or address, with a placeholder for each secret.
 */
target: string,
/**
 * Whether the settings have a server of this name.
 */
isKnown: boolean, };

export type OfferedTool = { name: string, description: string, tokens: number | null,
/**
 * Absent if the project has no tool of its name.
 */
differs: boolean | null, };

/**
 * Why something is left out of a comparison.
 */
export type Omission = "edited" | "added" | "removed" | "ungraded" | "added-model" | "removed-model";

/**
 * How a call ended. Only an error is flagged on the wire; a decline is an ordinary result.
 */
export type Outcome = "result" | "error" | "decline";

/**
 * What an intent gives back, apart from the change in the view.
 */
export type Output = { "type": "edited" } & Edited | { "type": "undone" } & Undone | { "type": "redone" } & Undone | { "type": "exported", text: string, notes: Array<string>, } | { "type": "savedConnection", id: string, } | { "type": "savedServer", id: string, };

/**
 * A kind of padding.
 */
export type Padding = "restated" | "repeated";

/**
 * A run of words. Without the added ones the passages give the old text, and without the removed ones the new.
 */
export type Passage = { "type": "same", "text": string } | { "type": "removed", "text": string } | { "type": "added", "text": string };

export type PastedView = { error: string,
/**
 * The findings are only those that explain the error.
 */
explained: boolean, groups: Array<FindingGroup>, };

/**
 * An operation of JSON Patch, or `splice`, which changes a part of a text. With that, a reply that is streaming or a
 * result that is being edited crosses once instead of whole in every update.
 */
export type PatchOperation = { "op": "add", path: string, value: unknown, } | { "op": "replace", path: string, value: unknown, } | { "op": "remove", path: string, } | { "op": "splice", path: string, head: number, tail: number, text: string, };

export type Pause = { "type": "never" } | { "type": "everyStep" } | { "type": "tool", name: string, };

/**
 * Where one of the five steps stands.
 */
export type Phase = "done" | "current" | "ahead" | "skipped";

/**
 * A place in the view that is on show afterwards.
 */
export type Place = { "type": "system" } | { "type": "toolName" } | { "type": "toolDescription" } | { "type": "parameter", pointer: string, } | { "type": "check", index: number, } | { "type": "composer" };

export type PlaceView = { tool: number | null, name: string | null, pointer: string | null, place: string | null, fixes: Array<FixView>, other: number | null, };

/**
 * Absent, null and empty are three different things on the wire.
 */
export type Presence = "absent" | "null" | "present";

export type PreviewContent = { "type": "import", tools: Array<OfferedTool>, checks: number, steps: number, notes: Array<string>, } | { "type": "servers", servers: Array<OfferedServer>, notes: Array<string>, } | { "type": "change", title: string, lines: Array<Line>, tokens: [number, number], } | { "type": "grid", rows: Array<[number | null, string, Array<Standing>]>, } | { "type": "undescribed", gaps: Array<Gap>, } | { "type": "pair", tools: Array<ComparedTool>, } | { "type": "refreshed",
/**
 * What the user calls the source.
 */
label: string, source: string,
/**
 * Those that the source has changed.
 */
tools: Array<Refreshed>, notes: Array<string>,
/**
 * The source's tools that the project lacks.
 */
untaken: Array<string>, } | { "type": "changes", since: string, diff: Diff, };

/**
 * The cycle that began with the latest question.
 */
export type Progress = {
/**
 * 1 to 5, or none once the model has answered.
 */
current: number | null, phases: [Phase, Phase, Phase, Phase, Phase],
/**
 * How many replies since the question have made calls.
 */
rounds: number, };

/**
 * A change to the project as a whole.
 */
export type ProjectEdit = { "type": "setSystem", text: string, } | { "type": "setInstructions", text: string, } | { "type": "setSettings", settings: Settings, } | { "type": "setLimit", limit: Limit, text: string, } | { "type": "setSampling", parameter: Sampling, text: string, } | { "type": "setExtraFields", dialect: Dialect, text: string, } | { "type": "setDialect", dialect: Dialect | null, } | { "type": "setTarget", target: TargetId, chosen: boolean, } | { "type": "sendAs", client: TargetId | null, } | { "type": "setPrefix", text: string, } | { "type": "silence", rule: string, tool: number | null, silent: boolean, } | { "type": "addChecks", text: string, } | { "type": "setPrompt", check: number, text: string, } | { "type": "setExpectation", check: number, text: string, } | { "type": "deleteCheck", check: number, } | { "type": "addTool" } | { "type": "addProvided", dialect: Dialect, id: string, } | { "type": "addOutput" } | { "type": "duplicateTool", tool: number, } | { "type": "moveTool", tool: number, to: number, } | { "type": "deleteTool", tool: number, } | { "type": "tool", tool: number, edit: ToolEdit, };

export type ProjectIntent = { "type": "new" } | { "type": "open", path: string, } | { "type": "openExample", id: string, } | { "type": "save" } | { "type": "saveAs", path: string, } | { "type": "resolve", mine: boolean, };

export type ProjectView = {
/**
 * Differs for each project opened.
 */
serial: number, name: string, folder: string,
/**
 * It is still in Toolroom's own folder.
 */
unfiled: boolean, saving: SaveState,
/**
 * The name of a large file that is being read for an import.
 */
importing: string | null,
/**
 * The change that Undo would take back.
 */
latestChange: number | null, canUndo: boolean, canRedo: boolean, settings: Settings, budgets: Budgets,
/**
 * The client in whose form the tools are sent.
 */
sendAs: TargetId | null, typedChecks: string, recent: Array<string>,
/**
 * The other projects in Toolroom's own folder, and when each was changed.
 */
otherUnfiled: Array<[string, number]>, };

/**
 * New descriptions, and how they did on the held-out checks. Each pair is before and after.
 */
export type Proposal = { round: number, tools: Array<ToolDiff>,
/**
 * The estimate for all the tools that are sent.
 */
tokens: [number, number],
/**
 * What those tokens cost in 1,000 requests without caching, in US dollars.
 */
costPerThousand: [number, number] | null, heldOut: number, rates: [number, number],
/**
 * How many of the held-out prompts an earlier improvement has run.
 */
reused: number,
/**
 * The changed tools that no passing trial called in their new form.
 */
untested: Array<string>,
/**
 * The parameters of the changed tools, as `tool.parameter`, whose value no check expects.
 */
untestedParameters: Array<string>,
/**
 * Whether it can be taken without a look. Calls must have tested every change, and the verdict must be better for
 * accuracy, or rule out a drop beyond the tolerance for tokens.
 */
recommended: boolean, verdict: Verdict,
/**
 * The verdict and what follows from it, in plain words.
 */
summary: string, gain: number,
/**
 * At 95%. The test decides between better and worse.
 */
gainInterval: [number, number],
/**
 * Of the exact two-sided sign-flip test.
 */
pByCheck: number,
/**
 * The largest drop that the interval does not rule out.
 */
unseenDrop: number,
/**
 * About how many more checks would give a verdict, if they behaved like these.
 */
moreChecks: number | null,
/**
 * In percentage points.
 */
tolerance: number, };

export type RecordedItem = { id: string, number: number, title: string,
/**
 * In the order in which they took it. It is empty if the run has only one.
 */
agents: Array<string>, hasError: boolean, hasInvalidCall: boolean, };

/**
 * `run` is the id of a recording, and `id` that of a conversation.
 */
export type RecordingIntent = { "type": "setOpen", run: string, open: boolean, } | { "type": "search", text: string, } | { "type": "showMore", run: string | null, } | { "type": "keep", run: string, } | { "type": "keepConversation", id: string, } | { "type": "delete", run: string, } | { "type": "useSystemPrompt", id: string, };

/**
 * One tool after a refresh.
 */
export type Refreshed = { name: string, theirs: Array<Difference>, mine: Array<Difference>,
/**
 * The places that both sides changed. The user's version stands there.
 */
conflicts: Array<string>,
/**
 * If the source no longer has it, the new tools that it may have become.
 */
mayBe: Array<string>, };

/**
 * What trying a saving does, or an action on several tools at once.
 */
export type Remedy = { "type": "dropNoise" } | { "type": "cut", padding: Padding, } | { "type": "switchOff", tools: Array<number>, } | { "type": "switchOn", tools: Array<number>, } | { "type": "makeStrict", tools: Array<number>, } | { "type": "defer", tools: Array<number>, } | { "type": "cache" } | { "type": "trim", trimming: Trimming, };

export type RemoteCallView = {
/**
 * The server's name.
 */
server: string, allowed: boolean, hints: Array<string>, trusted: boolean, running: boolean, failure: string | null, };

/**
 * A tool or a parameter that has another name than in the earlier run.
 */
export type Rename = {
/**
 * The tool whose parameter it is. Absent where a tool itself was renamed.
 */
tool: string | null, from: string, to: string, };

export type ResultSource = { "type": "saved", name: string, } | { "type": "madeUp" } | { "type": "mistakes" };

export type RightCallIntent = { "type": "start", reply: number, } | { "type": "choose", tool: string | null, } | { "type": "editArguments", edit: ArgumentEdit, } | { "type": "makeCheck" } | { "type": "cancel" };

export type RightCallView = { choices: Array<string>,
/**
 * Both are absent if the model should have called no tool.
 */
tool: string | null, arguments: ArgumentsView | null,
/**
 * What the check will expect. It is absent while the arguments are not a JSON object.
 */
expects: string | null, };

export type RoundSummary = { round: number, about: string,
/**
 * The estimate for all the tools that are sent.
 */
tokens: number, trainingRate: number,
/**
 * Why later rounds did not build on it.
 */
dropped: string | null, canBeProposed: boolean,
/**
 * Which of the writer's replies in this round were not used.
 */
notes: Array<string>, };

/**
 * One subschema.
 */
export type Row = { id: RowId, pointer: string,
/**
 * The keyword that it hangs under, such as `properties` or `items`. Empty at the root.
 */
keyword: string,
/**
 * Its name or index there, if the keyword holds several.
 */
name: string | null, kind: Kind,
/**
 * For a reference, the name of its target.
 */
target: string | null, nullable: boolean,
/**
 * This is absent for anything but a property.
 */
required: boolean | null, description: string, chips: Array<Chip>, children: Array<Row>, };

/**
 * No two rows of one object or list have the same id.
 */
export type RowId = string;

/**
 * One rule.
 */
export type Rule = { name: string, title: string, reason: string, source: string | null, };

export type RunItem = { id: string, title: string,
/**
 * In milliseconds since 1970.
 */
started: number,
/**
 * Of its conversations.
 */
count: number,
/**
 * The id of its conversation, if it has just one.
 */
only: string | null,
/**
 * The window is recording it.
 */
isLive: boolean,
/**
 * Git sees it.
 */
isKept: boolean, isLog: boolean, hasError: boolean, hasInvalidCall: boolean,
/**
 * Why its file cannot be read.
 */
refusal: string | null,
/**
 * The conversation on show is one of its own.
 */
hasShown: boolean, isOpen: boolean,
/**
 * In the order in which they began, while it is open.
 */
conversations: Array<RecordedItem>, hidden: number, };

export type RunView = { number: number, running: boolean, done: number, graded: number, total: number,
/**
 * How many trials Resume would run.
 */
open: number, halted: string | null,
/**
 * Says what requests without a known cost may have cost.
 */
setAside: string | null,
/**
 * The tools, the system prompt or the settings differ from the project's.
 */
outdated: boolean, scores: Array<Score>, comparison: [number, Comparison] | null, };

/**
 * A sampling parameter that a project sets.
 */
export type Sampling = "temperature" | "topP";

/**
 * Whether the folder holds what the window shows.
 */
export type SaveState = { "type": "saved" } | { "type": "pending" } | { "type": "failed", message: string, } | { "type": "clash", message: string, readable: boolean, };

/**
 * One way to save.
 */
export type Saving = { title: string, detail: string,
/**
 * The tokens saved on each request. For the cache, these are the full-price tokens that cost as much as it saves.
 */
tokens: number, remedy: Remedy, };

/**
 * A change to one schema. `at` is the JSON Pointer of a subschema.
 */
export type SchemaEdit = { "type": "addProperty", at: string, } | { "type": "addVariant", at: string, } | { "type": "addItems", at: string, } | { "type": "addDefinition" } | { "type": "rename", at: string, name: string, } | { "type": "duplicate", at: string, } | { "type": "remove", at: string, } | { "type": "move", at: string, to: number, } | { "type": "setRequired", at: string, required: boolean, } | { "type": "setNullable", at: string, nullable: boolean, } | { "type": "setKind", at: string, kind: Kind, } | { "type": "setReference", at: string, target: string, } | { "type": "extract", at: string, } | { "type": "setDescription", at: string, text: string, } | { "type": "setKeyword", at: string, keyword: string, text: string, } | { "type": "removeKeyword", at: string, keyword: string, } | { "type": "setValue", at: string, keyword: string, index: number | null, text: string, } | { "type": "removeValue", at: string, keyword: string, index: number, } | { "type": "replace", text: string, } | { "type": "infer", sample: string, };

/**
 * One model over all checks.
 */
export type Score = {
/**
 * As [`Plan::labels`] calls it.
 */
model: string, passed: number, failed: number, ungraded: number,
/**
 * Of the graded trials.
 */
rate: number | null,
/**
 * Wilson's at 95% with the check as the unit, so that it speaks of new prompts like these.
 */
intervalByCheck: [number, number] | null, input: number, output: number, cost: number | null, confusion: Array<Confusion>, confusedPairs: Array<Confusion>, tools: Array<ToolScore>, };

/**
 * What is on show. Undo goes back to it, so that the user sees what was undone.
 */
export type Selection = { view: ViewName,
/**
 * None means the system prompt.
 */
tool: number | null, conversation: string, };

export type ServeIntent = { "type": "setAnsweringLive", on: boolean, } | { "type": "answer", id: string, outcome: Outcome, text: string, };

/**
 * How to reach one server, and what the user allows it.
 */
export type Server = {
/**
 * Projects and the keychain know it by this, which outlasts a rename.
 */
id: string,
/**
 * What the user calls it. If this is empty, that is its id.
 */
name: string,
/**
 * A command, split like shell words, or an address.
 */
target: string,
/**
 * `NAME=value` for a command's environment, or `Name: value` for headers, one on each line.
 */
variables: string,
/**
 * The folder that a command runs in. If this is empty, that is Toolroom's own.
 */
directory: string, timeoutSeconds: number,
/**
 * What the user has seen and allowed.
 */
allowed: string | null,
/**
 * The tools that “Run on” may call without a press.
 */
trusted: Array<string>,
/**
 * Whether the keychain holds OAuth tokens for it.
 */
signedIn: boolean,
/**
 * As it gave them when its tools were last loaded.
 */
instructions: Instructions | null, };

/**
 * It has no `Debug`, since a server may come with secrets.
 */
export type ServerIntent = { "type": "save", server: Server, was: string | null, } | { "type": "addFromConfig", path: string, } | { "type": "addOffered", picked: Array<number>, } | { "type": "delete", id: string, } | { "type": "allow", id: string, shown: string, } | { "type": "load", id: string, } | { "type": "signIn", id: string, } | { "type": "signOut", id: string, } | { "type": "cancel" } | { "type": "useInstructions", id: string, } | { "type": "showTraffic", id: string | null, } | { "type": "run", call: number, } | { "type": "trust", call: number, trusted: boolean, } | { "type": "distrust", id: string, };

export type ServerView = { server: Server,
/**
 * What the user must see before it runs, unless that is allowed.
 */
unseen: string | null, status: Status | null,
/**
 * How many of the project's tools are from it.
 */
tools: number,
/**
 * What the project's tools call it.
 */
link: string, isConnecting: boolean,
/**
 * The page at which the user must finish signing in.
 */
signInPage: string | null, asksForSignIn: boolean, toolsChanged: boolean, hasTraffic: boolean,
/**
 * Whether the system prompt holds its instructions.
 */
instructionsInUse: boolean, };

/**
 * A project's request settings.
 */
export type Settings = { toolChoice?: ToolChoice,
/**
 * At most one call in a reply.
 */
oneCall?: boolean, outputLimit?: number | null,
/**
 * How hard to think, in the provider's own words.
 */
effort?: string | null,
/**
 * Absent means adaptive if there is an effort.
 */
thinking?: Thinking | null,
/**
 * A cache breakpoint follows the system prompt.
 */
cacheSystem?: boolean,
/**
 * A cache breakpoint follows the last message.
 */
cacheHistory?: boolean,
/**
 * Which breakpoints last an hour. The others last five minutes.
 */
hourCache?: HourCache | null,
/**
 * All tools are sent, and the model may call only these. None means any.
 */
allowedTools?: Array<string>, temperature?: number | null, topP?: number | null,
/**
 * Fields of the body that Toolroom has no setting for, as the text of a JSON object. They go to their own
 * dialect alone.
 */
extraFields?: { [key in Dialect]?: string }, };

/**
 * How much a finding matters.
 */
export type Severity = "error" | "warning" | "advice";

export type Sidebar = { systemTokens: number | null, tools: Array<ToolItem>, output: ToolItem | null,
/**
 * The user's own, and the recordings of earlier releases.
 */
conversations: Array<ConversationItem>,
/**
 * The newest first.
 */
runs: Array<RunItem>,
/**
 * How many of both are left out.
 */
hidden: number,
/**
 * There are enough to search among.
 */
isSearchable: boolean, isLoading: boolean, };

/**
 * A part of the request. Its children, if it has any, add up to it.
 */
export type Slice = {
/**
 * It stands for several components, and is not one itself.
 */
isGroup: boolean,
/**
 * Empty for all the components of one tone.
 */
name: string, tone: Tone, tokens: number, editor: Editor | null, children: Array<Slice>, };

export type SourceIntent = { "type": "run", way: number, } | { "type": "refresh", name: string, } | { "type": "offer", name: string, } | { "type": "dismiss", name: string, } | { "type": "forget", name: string, } | { "type": "takeTheirs", tool: string, at: string, } | { "type": "relink", tool: string, new: string, } | { "type": "previewWrite", path: string | null, } | { "type": "write" } | { "type": "undoWrite" } | { "type": "close" };

export type SourceItem = { name: string,
/**
 * What the user calls it.
 */
label: string,
/**
 * What the project's tools call its MCP server.
 */
server: string | null,
/**
 * Its files have changed since it was read.
 */
hasChanged: boolean,
/**
 * Its server says that its tools have changed.
 */
hasAnnounced: boolean,
/**
 * Edits are written to its code, and it has not yet been seen to give them.
 */
isUnconfirmed: boolean, };

export type SourceRunView = { name: string, ways: Array<WayView>, };

export type SourcesView = { all: Array<SourceItem>, run: SourceRunView | null, write: WriteView | null, };

/**
 * A stretch of text in UTF-16 code units, which is how the window's editors count.
 */
export type Span = { from: number, to: number, };

/**
 * How one target takes a tool.
 */
export type Standing = "fine" | "warned" | "rewritten" | "refused";

/**
 * How an attempt to reach a connection, a server or the keychain is going.
 */
export type Status = { "type": "busy", message: string, } | { "type": "worked", message: string, models: Array<string>, } | { "type": "failed", message: string, };

export type StepIntent = { "type": "ask", targets: Array<ModelChoice>, } | { "type": "runOn" } | { "type": "stop" } | { "type": "compare", leaves: Array<number>, } | { "type": "showEarlier" } | { "type": "addImage", path: string, } | { "type": "useFile", call: number, path: string, } | ConversationEdit;

export type StepOptions = {
/**
 * The last steps of the branches that are shown side by side.
 */
compared: Array<number>,
/**
 * How many times “Show earlier” has been pressed. Each press doubles the steps shown.
 */
timesExtended: number, };

export type StepView = {
/**
 * The last step taken, or 0.
 */
at: number, progress: Progress,
/**
 * How many steps come before the first of `turns`.
 */
hidden: number, turns: Array<Turn>, composer: Composer,
/**
 * What the main button takes while nothing is written.
 */
suggestion: Suggestion | null, flights: Array<FlightView>,
/**
 * What background work has to say here.
 */
news: [Mark, string] | null,
/**
 * What is being written differs from a step that was taken here.
 */
isEditing: boolean,
/**
 * What is half written elsewhere in the conversation.
 */
unfinished: Array<UnfinishedView>, canGoForward: boolean,
/**
 * “Run on” has something to go by: a saved result or an allowed tool.
 */
canRunOn: boolean,
/**
 * Each branch's last step, and this branch's.
 */
leaves: Array<number>, leaf: number,
/**
 * Branches side by side, from where they part.
 */
compared: Array<Column>, rightCall: RightCallView | null, };

/**
 * Why a reply ended.
 */
export type Stop = "calls" | "done" | "cut-off" | "refused" | "paused" | "failed";

export type StoppedDrafting = {
/**
 * How many tools have no reply yet.
 */
open: number, total: number,
/**
 * Why it stopped by itself.
 */
halted: string | null, };

export type Stretch = { text: string,
/**
 * Absent for the JSON around the components.
 */
tone: Tone | null,
/**
 * It stands before the text, if that can be folded away.
 */
fold: Fold | null, tokens: number | null,
/**
 * The request before this one did not have it.
 */
fresh: boolean, };

/**
 * What to look at.
 */
export type Subject = { "type": "fix", fix: FixId, } | { "type": "fixes", fixes: FixesId, } | { "type": "safeFixes" } | { "type": "undescribed", tool: number | null, } | { "type": "grid" } | { "type": "pair", tools: [number, number], } | { "type": "changes", path: string | null, };

export type SuggestedResult = { source: ResultSource,
/**
 * The start of its text.
 */
text: string, };

/**
 * What is suggested for the step that is being written.
 */
export type Suggestion = { "type": "call", name: string, arguments: string, } | { "type": "answer", text: string, } | { "type": "results", results: Array<SuggestedResult>, };

/**
 * What prices are multiplied by in a request of more than `above` tokens.
 */
export type Surcharge = { above: number, input: number, output: number, };

export type TargetEntry = { id: TargetId, label: string, kind: TargetKind,
/**
 * It is a client whose rewriting of tools is known.
 */
rewrites: boolean, };

/**
 * One place where tools can run. It is stored and sent as its id.
 */
export type TargetId = string;

/**
 * The three sorts of target.
 */
export type TargetKind = "dialect" | "host" | "client";

/**
 * How Claude thinks, where a request says so apart from the effort.
 */
export type Thinking = "disabled" | "adaptive" | { "budget": number };

/**
 * The tools that are ticked in the table.
 */
export type Ticked = { tools: number,
/**
 * What switching them off takes from the next request.
 */
tokens: number, };

/**
 * A kind of component. Each has one colour, the same in every view.
 */
export type Tone = "preamble" | "system" | "tools" | "output" | "user" | "model" | "results" | "framing" | "unexplained";

export type ToolBody = { "type": "custom", outline: Row, trial: ArgumentsView, } | { "type": "provided", offer: GalleryEntry | null, form: Field | null, };

/**
 * Whether the model may, must or must not call a tool.
 */
export type ToolChoice = "auto" | "any" | "none" | { "tool": string };

/**
 * One tool that differs.
 */
export type ToolDiff = { name: string, before: number, after: number, changes: Array<Difference>, };

/**
 * A change to one tool.
 */
export type ToolEdit = { "type": "rename", name: string, } | { "type": "setDescription", text: string, } | { "type": "setOff", off: boolean, } | { "type": "setOptions", options: ToolOptions, } | { "type": "schema", edit: SchemaEdit, } | { "type": "definition", edit: ArgumentEdit, } | { "type": "addExample", arguments: string, } | { "type": "removeExample", index: number, } | { "type": "removeResult", index: number, } | { "type": "matchResult", index: number, text: string, } | { "type": "setBreakpoint", breakpoint: boolean, };

export type ToolItem = { id: number, name: string, off: boolean,
/**
 * What sets it apart from a plain custom tool.
 */
tag: string | null,
/**
 * What it costs when it is sent.
 */
tokens: number | null,
/**
 * Whether those tokens are in the next request.
 */
counted: boolean, worst: Severity | null, };

/**
 * How a tool is offered to the model.
 */
export type ToolOptions = {
/**
 * The provider holds arguments to the schema.
 */
strict?: boolean,
/**
 * Hidden from the model until a tool search finds it.
 */
defer?: boolean,
/**
 * A cache breakpoint follows it.
 */
cache?: boolean, callers?: Callers,
/**
 * generateContent gets the schema in `parameters`, its subset of OpenAPI, where it fits there.
 */
openapi?: boolean,
/**
 * It came with `nullable`, so in `parameters` a type that allows null stands for that.
 */
nullable?: boolean,
/**
 * A request may move a constraint into the description, or leave strict off, to be accepted.
 */
loosen?: boolean, };

export type ToolRow = { id: number, name: string, off: boolean, deferred: boolean, strict: boolean,
/**
 * In the next request.
 */
tokens: number | null,
/**
 * What it would take, if it is off or hidden.
 */
unsent: number | null,
/**
 * Absent until the tools have been judged.
 */
findings: number | null,
/**
 * How often real models have called it. Absent until one has replied.
 */
calls: number | null,
/**
 * How many checks expect it.
 */
checks: number,
/**
 * In the run on show, on its first model.
 */
score: ToolScore | null, };

/**
 * How well a model chose one tool.
 */
export type ToolScore = { tool: string, expected: number, chosen: number,
/**
 * Of the times that it was chosen, the share in which it was expected.
 */
precision: number | null,
/**
 * Of the times that it was expected, the share in which it was chosen.
 */
recall: number | null, };

/**
 * How a project's tool stands to a proposal for it.
 */
export type ToolStatus = "open" | "accepted" | "outdated";

export type ToolText = { name: string, description: string,
/**
 * It is empty where the description declares the parameters.
 */
schema: string,
/**
 * They are counted for the project's model, so that the two sides compare.
 */
tokens: number | null, };

export type ToolTokens = { total: number, description: number,
/**
 * By pointer.
 */
parameters: { [key in string]: number }, };

/**
 * How one tool was used.
 */
export type ToolTraffic = {
/**
 * All the replies that were looked at.
 */
replies: number, calls: number,
/**
 * Calls whose arguments were malformed, or failed the schema that the model was sent.
 */
invalid: number, results: number,
/**
 * Results that were errors.
 */
errors: number,
/**
 * Of all the results together, as the project's model would count them, or in a recording its own.
 */
resultTokens: number, largestResult: number, };

export type ToolView = { id: number, name: string, description: string, off: boolean,
/**
 * It is the structured output format, not a tool.
 */
isOutput: boolean, options: ToolOptions,
/**
 * The page always gets one. It is absent only where `SentView` keeps it apart.
 */
body: ToolBody, json: string,
/**
 * Why the JSON tab's text is not the tool's yet.
 */
unapplied: string | null,
/**
 * Placed in `json`.
 */
findings: Array<Finding>,
/**
 * How each target takes it, once it has been judged.
 */
standings: Array<Standing> | null, tokens: ToolTokens | null,
/**
 * Absent until a model has replied in some conversation.
 */
traffic: ToolTraffic | null, examples: Array<WithId<string>>,
/**
 * Each one's name, the arguments that it is for, and its answer.
 */
results: Array<WithId<[string, string, AnswerView]>>, breakpoint: boolean,
/**
 * The MCP server that it is from.
 */
server: string | null, };

export type Totals = { total: number,
/**
 * They add up to the total.
 */
shares: Array<[Tone, number]>, basis: Basis, accuracy: Accuracy, explanation: string, caveat: string | null, window: number | null,
/**
 * What is over the project's budgets.
 */
overruns: Array<string>, };

/**
 * One message, or one line that the server printed.
 */
export type TrafficEntry = {
/**
 * Counts from 1, and stays the same when older entries are dropped.
 */
number: number, kind: TrafficKind, text: string, };

export type TrafficKind = "sent" | "received" | "stderr" | "stray";

/**
 * How to cut a result. The fields are in the order in which they are applied.
 */
export type Trim = {
/**
 * The fields to drop, each given by the keys that lead to it. The items of a list share their fields.
 */
dropped: Array<string>,
/**
 * A filter in the jq language.
 */
filter: string,
/**
 * How many items of the largest list to keep, or how many lines of a text.
 */
page: number | null, minify: boolean, };

export type TrimField = { name: string, path: string, tokens: number, fields: Array<TrimField>, };

export type Trimmer = { tool: string, fields: Array<TrimField>,
/**
 * The result's tokens.
 */
before: number, after: number,
/**
 * The next request's total now, and once the trim is made.
 */
request: [number, number],
/**
 * The start of the trimmed result.
 */
preview: string,
/**
 * What paging has cut.
 */
paged: string | null,
/**
 * Why the trim cannot be made.
 */
refusal: string | null,
/**
 * The result was sent, so trimming it makes a branch.
 */
branches: boolean, };

/**
 * A trim of the result of one call.
 */
export type Trimming = { reply: number,
/**
 * The position among the reply's calls.
 */
call: number, trim: Trim, };

export type Turn = { "type": "message", id: number, text: string, images: Array<WithId<string>>, tokens: number | null, } | { "type": "system", id: number, text: string, tokens: number | null, } | { "type": "reply", id: number,
/**
 * Absent when the user played the model.
 */
model: string | null,
/**
 * It is only in the history of this agent's request, so it is not judged.
 */
isAnothers: boolean,
/**
 * What Toolroom changed in the agent's request that it answers.
 */
alterations: Array<Alteration>, blocks: Array<BlockView>, stop: Stop, detail: string | null, usage: Usage | null,
/**
 * Our count of the request that it answered, to set beside the provider's.
 */
estimate: number | null,
/**
 * Present where an output format applies; empty if the answer fits it.
 */
output: Array<Finding> | null,
/**
 * The step that holds its results, once they are sent.
 */
results: number | null, } | { "type": "tools", id: number, added: Array<string>, removed: Array<string>, };

export type Undone = {
/**
 * It completes “Undid the change to”.
 */
subject: string, place: Place | null, };

export type UnfinishedView = { after: number, insteadOf: number | null,
/**
 * A question, a reply or a result.
 */
noun: string,
/**
 * Its first words.
 */
text: string, };

/**
 * The answer to an intent.
 */
export type Update = {
/**
 * The changes from the view last sent to the view now.
 */
patch: Array<PatchOperation>,
/**
 * Why the intent changed nothing.
 */
refusal: string | null, output: Output | null,
/**
 * The change that the intent made, if undo can take it back.
 */
change: number | null, notices: Array<string>, };

/**
 * The provider's own counts. `input` includes `cached` and `written`, and `output` includes `thinking`.
 */
export type Usage = { input: number, cached: number,
/**
 * Written to the cache.
 */
written?: number,
/**
 * The part of `written` that is cached for an hour.
 */
writtenForHour?: number, output: number, thinking?: number,
/**
 * Read in further requests that the provider made for its own tools. It is billed, and is not in `input`.
 */
extraInput?: number,
/**
 * Written in those requests, and not in `output`.
 */
extraOutput?: number,
/**
 * The part of `extra_input` and `extra_output` that an advisor took, which is billed at its own prices.
 */
advisor?: AdvisorUsage | null, };

/**
 * One of the forms that a field can take.
 */
export type Variant = { label: string,
/**
 * The JSON that picking it sets.
 */
json: string,
/**
 * What to draw if the user has picked this variant while the value is more like another. A value often
 * cannot tell: `{}` fits many objects, and `1.` is a string until the next digit. It is absent for the
 * nearest variant, and for one that cannot show the value.
 */
control: Control | null, };

/**
 * What a comparison shows.
 */
export type Verdict = "better" | "worse" | "no-difference" | "too-few";

/**
 * The whole window.
 */
export type View = { project: ProjectView, selection: Selection, options: ViewOptions,
/**
 * The figures that are still being worked out. Until then, their last values are here.
 */
stale: Array<AnalysisKind>, sidebar: Sidebar, marks: Marks,
/**
 * The system prompt's text, while it is on show.
 */
system: string | null, tool: ToolView | null, step: StepView | null, budget: BudgetView | null, savings: Array<Saving> | null,
/**
 * Empty unless Budget is on show, for a project with many tools.
 */
toolTable: Array<ToolRow>, check: CheckView | null,
/**
 * What waits for the user there.
 */
waitingInCheck: string | null, mcp: McpView, agent: AgentView | null, sources: SourcesView, trimmer: Trimmer | null, findings: FindingsView,
/**
 * The tool on show as a client's model sees it.
 */
client: ClientView | null, preview: PreviewContent | null, log: LogView | null,
/**
 * The Code pane's program, while it is open.
 */
code: string | null,
/**
 * About the next request.
 */
notes: Array<Note>, wire: Wire | null,
/**
 * Of the request in the Wire and Code panes.
 */
shownDialect: Dialect,
/**
 * How that request differs from the next one.
 */
shownCaveat: string | null, totals: Totals | null,
/**
 * The provider is being asked for its count.
 */
countingExactly: boolean,
/**
 * The project's.
 */
model: ModelView,
/**
 * Present while the request on show is an agent's, and so has none of the project's model, prompt and tools.
 */
agentSetup: AgentSetup | null, connections: Array<ConnectionView>,
/**
 * The name of the connection that was deleted last, which can be brought back.
 */
deletedConnection: string | null, repliesFrom: string | null, layout: Layout, };

/**
 * The middle of the window.
 */
export type ViewName = "design" | "step" | "budget" | "check";

/**
 * How the user is looking at each view. None of it is saved or undone.
 */
export type ViewOptions = { step: StepOptions, budget: BudgetOptions, check: CheckOptions, wire: WireOptions, findings: FindingsOptions, };

/**
 * A call that waits for a hand-written result.
 */
export type WaitingCall = { id: string, tool: string, arguments: string, };

export type WaitingOn = "provider" | "pausedRequest" | "pausedReply" | "playing";

export type WaitingRequest = { id: number, conversation: string,
/**
 * In milliseconds since 1970.
 */
since: number, on: WaitingOn,
/**
 * The draft on show is what the agent will get.
 */
isBeingWritten: boolean, };

export type WayKind = "document" | "code" | "server" | "address";

export type WayView = { about: string, command: string, kind: WayKind, isRunning: boolean, failure: string | null, };

export type Wire = { dialect: Dialect,
/**
 * With every fold open, their texts are the body, byte for byte.
 */
stretches: Array<Stretch>,
/**
 * Says whose body it is.
 */
source: string, notes: Array<Note>,
/**
 * The tokens of the components that an agent's body does not show, as when its provider keeps the history.
 */
elsewhere: number, total: number, exact: boolean,
/**
 * The components that are not in the body.
 */
unseen: Array<[Tone, number]>, };

export type WireIntent = { "type": "showWire", open: boolean, } | { "type": "showCode", language: CodeForm | null, } | { "type": "showRequest", reply: number | null, } | { "type": "previewDialect", dialect: Dialect | null, } | { "type": "toggleFold", key: string, };

export type WireOptions = {
/**
 * Whether the Wire pane is open. A body can be megabytes long, so it is sent only then.
 */
isOpen: boolean,
/**
 * What the Code pane shows, while that is open.
 */
code: CodeForm | null,
/**
 * The reply whose request is shown, instead of the next request.
 */
request: number | null,
/**
 * A dialect to preview, instead of the request's own.
 */
dialect: Dialect | null,
/**
 * The folds that the user has opened or closed against their default.
 */
toggledFolds: Array<string>, };

/**
 * A row that has no other place for its id.
 */
export type WithId<T> = { id: RowId, value: T, };

export type WriteOutcome = "confirmed" | "unchecked" | "putBack";

/**
 * What writing to the code does.
 */
export type WritePlan = { written: Array<WrittenEdit>, left: Array<LeftEdit>, };

export type WriteStage = { "type": "searching" } | { "type": "failed", why: string, } | { "type": "proposed" } | { "type": "checking" } | { "type": "written", notes: Array<string>, outcome: WriteOutcome, };

export type WriteView = { places: Array<string>, stage: WriteStage, plan: WritePlan, lines: Array<Line>,
/**
 * The edits that are left, as Markdown.
 */
task: string, };

/**
 * What the writer can be asked to do.
 */
export type WriterJob = { "type": "draft", perTool: number, onlyUncovered: boolean, } | { "type": "improve", request: ImproveRequest, };

export type WriterView = { instructions: string, forecast: JobForecast | null, running: JobProgress | null, stoppedDrafting: StoppedDrafting | null,
/**
 * The numbers of the stored ones.
 */
improvements: Array<number>, improvement: ImprovementView | null, };

export type WrittenEdit = {
/**
 * The tool's name in its source.
 */
tool: string,
/**
 * Into the tool's schema. It is absent for the tool's own fields.
 */
pointer: string | null,
/**
 * The keyword or the field that changes.
 */
change: string, file: string, line: number, };
