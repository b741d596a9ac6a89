//! Tells which dialect a pasted request or tool is in, by asking each dialect's folder.

use std::borrow::Cow;
use std::collections::HashSet;

use toolroom_json::Json;
use toolroom_model::catalog::Dialect;

use crate::openai_responses;

/// How much a body looks like a request in one dialect. The closest dialect is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// It has the dialect's field for the history, which another dialect has too.
    Possible,
    /// Besides, its model is one of this dialect's provider.
    ByModel,
    /// It has fields or blocks that are typical of the dialect.
    Likely,
    /// No other dialect has its shape.
    Certain,
}

impl Likeness {
    /// For a dialect whose field for the history usually means another dialect.
    pub(crate) fn by_model(body: &Json, dialect: Dialect) -> Option<Self> {
        (Dialect::for_model(body["model"].text()).home() == dialect.home()).then_some(Self::ByModel)
    }
}

/// One thing in a list of tools.
pub enum ToolEntry {
    /// The object with a custom tool's name, description and schema, out of its wrapper.
    Function(Json),
    /// The definition of a provider's own tool.
    Provided(Json),
    /// A cache breakpoint after the tool before it.
    Breakpoint,
    /// The other members of the wrapper that the entry before it came in.
    Beside(Json),
}

/// The key in a tool's extras of what stood beside `function` in Chat Completions, such as OpenRouter's `cache_control`.
pub const CHAT_WRAPPER: &str = "openai-chat-wrapper";

/// The dialect that a request body looks like. Anything that is not a request has none.
pub fn dialect_of_request(body: &Json) -> Option<Dialect> {
    let likeness = |dialect: Dialect| Some((dialect, (crate::protocol(dialect).likeness)(body)?));
    let closest = Dialect::ALL
        .into_iter()
        .filter_map(likeness)
        .min_by_key(|(_, likeness)| std::cmp::Reverse(*likeness));
    closest.map(|(dialect, _)| dialect)
}

/// The list of tools in a request body, wherever a dialect keeps it.
pub fn tool_list(body: &Json) -> &Json {
    let paths = Dialect::ALL.into_iter().flat_map(|dialect| crate::protocol(dialect).tools_at);
    let mut lists = paths.map(|path| path.iter().fold(body, |value, key| &value[key]));
    lists.find(|list| !list.is_null()).unwrap_or(&Json::Null)
}

/// That list, and after it the tools that only the history declares.
pub fn declared_tools(body: &Json) -> Cow<'_, Json> {
    let listed = tool_list(body);
    // Data sets keep the list in a string, so that every row has the same type.
    if let Some(Ok(list @ Json::Array(_))) = listed.as_str().map(Json::parse) {
        return Cow::Owned(list);
    }
    let mut added: Vec<_> = body["input"].items().iter().flat_map(openai_responses::added_tools).collect();
    if added.is_empty() {
        return Cow::Borrowed(listed);
    }
    let mut seen: HashSet<_> =
        listed.items().iter().map(|tool| (tool_name(tool), tool["tools"].compact())).collect();
    // A namespace that comes again with other tools in it is no repeat.
    added.retain(|tool| seen.insert((tool_name(tool), tool["tools"].compact())));
    Cow::Owned(listed.items().iter().chain(added).cloned().collect::<Vec<_>>().into())
}

/// A provider's own tool may be known only by its type.
pub(crate) fn tool_name(tool: &Json) -> &str {
    tool.any(&["name", "type"]).text()
}

/// What one element of a list of tools holds, if it has the shape of a dialect, and which dialect that is.
/// `expected` is tried first, since some dialects share a shape.
pub fn tool_entries(element: &Json, expected: Option<Dialect>) -> Option<(Dialect, Vec<ToolEntry>)> {
    expected.into_iter().chain(Dialect::ALL).find_map(|dialect| {
        Some((dialect, (crate::protocol(dialect).read_tools)(element, expected == Some(dialect))?))
    })
}

/// A function that stands in the list unwrapped, with `"type": "function"` beside its name.
pub(crate) fn flat_function(element: &Json, _: bool) -> Option<Vec<ToolEntry>> {
    let is_flat = element["type"].text() == "function"
        && !element["function"].is_object()
        && !element.has("input_schema");
    is_flat.then(|| vec![ToolEntry::Function(element.clone())])
}
