//! The outline of a request exactly as it was pasted.
//!
//! Reading a request into steps repairs it: results move before text, empty blocks vanish and ids are made
//! unique. The user came to find those very faults, so the rules about a history read this instead.

use std::sync::Arc;

use toolroom_json::Json;
use toolroom_model::catalog::Dialect;

use crate::{Part, ToolEntry, protocol, tool_entries, tool_list};

/// Mistakes that reading a request has repaired, and that a provider would have refused.
#[derive(Clone, Debug, Default)]
pub struct Repairs {
    /// The results of one reply were in several messages.
    pub split_results: bool,
    /// The names that more than one tool had.
    pub repeated: Vec<String>,
    /// For each tool that came in a dialect's wrapper: its name, that dialect, and the field that held its schema.
    pub schema_fields: Vec<(String, Dialect, &'static str)>,
    pub pasted: Pasted,
}

/// What the rules need to know of a pasted request or list of tools.
#[derive(Clone, Debug, Default)]
pub struct Pasted {
    /// It is absent for a list of tools.
    pub dialect: Option<Dialect>,
    /// It is null for a list of tools.
    pub body: Arc<Json>,
    pub messages: Vec<Message>,
    pub has_tools: bool,
    /// The list of tools is there but empty, or there is a tool choice and no tool.
    pub expects_tools: bool,
    /// The names of the tools whose description is there but empty.
    pub empty_descriptions: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Message {
    /// Its place as providers name it, such as `messages.2`.
    pub path: String,
    pub role: String,
    pub fields: Vec<String>,
    /// It has a `content` or `parts` with nothing in it.
    pub is_empty: bool,
    pub has_empty_call_list: bool,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub path: String,
    pub kind: BlockKind,
}

#[derive(Clone, Debug)]
pub enum BlockKind {
    Text {
        is_empty: bool,
        is_blank: bool,
    },
    Call(Call),
    Result {
        is_empty_error: bool,
    },
    Thinking,
    /// An object with nothing in it.
    Empty,
    Other,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub id: Option<String>,
    pub name: String,
    pub is_signed: bool,
    pub has_malformed_arguments: bool,
}

impl Pasted {
    pub fn of(body: &Json, dialect: Option<Dialect>) -> Self {
        let messages = dialect.map_or_else(Vec::new, |dialect| {
            let history = listed(body, "", protocol(dialect).layout.history);
            history.into_iter().map(|(path, item)| Message::of(path, item, dialect)).collect()
        });
        let tools = tool_list(body);
        let has_tools = !tools.items().is_empty();
        let elements = if tools.is_null() { body.items() } else { tools.items() };
        Self {
            dialect,
            body: dialect.map(|_| Arc::new(body.clone())).unwrap_or_default(),
            messages,
            has_tools,
            expects_tools: !has_tools && (!tools.is_null() || body.has("tool_choice")),
            empty_descriptions: elements.iter().flat_map(|element| undescribed(element, dialect)).collect(),
        }
    }

    /// Whether a request was pasted, and not only tools.
    pub fn is_request(&self) -> bool {
        self.dialect.is_some()
    }

    /// The request's dialect, if it is one of `dialects`.
    pub fn among(&self, dialects: &[Dialect]) -> Vec<Dialect> {
        self.dialect.into_iter().filter(|own| dialects.contains(own)).collect()
    }

    /// Each item of the history, with the JSON that it was read from.
    pub fn items(&self) -> impl Iterator<Item = (&Message, &Json)> {
        let history =
            self.dialect.map_or(&[][..], |dialect| self.body[protocol(dialect).layout.history].items());
        self.messages.iter().zip(history)
    }

    /// Every call with its path.
    pub fn calls(&self) -> impl Iterator<Item = (&str, &Call)> {
        self.messages.iter().flat_map(Message::calls)
    }
}

/// The names of the tools in one element of a list whose description is an empty string.
fn undescribed(element: &Json, dialect: Option<Dialect>) -> Vec<String> {
    let entries = match tool_entries(element, dialect) {
        Some((_, entries)) => entries,
        None => vec![ToolEntry::Function(element.clone())],
    };
    let name = |entry| match entry {
        ToolEntry::Function(tool) if tool["description"].as_str() == Some("") => {
            Some(tool["name"].text().to_owned())
        }
        _ => None,
    };
    entries.into_iter().filter_map(name).collect()
}

/// The items of the list under `key`, each with its path.
fn listed<'a>(owner: &'a Json, path: &str, key: &str) -> Vec<(String, &'a Json)> {
    let Json::Array(items) = &owner[key] else { return Vec::new() };
    let start = format!("{path}.{key}");
    items
        .iter()
        .enumerate()
        .map(|(index, item)| (format!("{}.{index}", start.trim_start_matches('.')), item))
        .collect()
}

impl Message {
    fn of(path: String, message: &Json, dialect: Dialect) -> Self {
        let layout = &protocol(dialect).layout;
        let content = &message[layout.content];
        let block = |(path, item): (String, &Json)| Block { path, kind: BlockKind::of(item, dialect) };
        // In some formats a call or a result is a whole message.
        let blocks = match BlockKind::of(message, dialect) {
            kind @ (BlockKind::Call(_) | BlockKind::Result { .. }) => {
                vec![Block { path: path.clone(), kind }]
            }
            _ => {
                let text = content
                    .as_str()
                    .filter(|text| !text.is_empty())
                    .map(|_| (format!("{path}.{}", layout.content), content));
                let inner = [layout.content]
                    .into_iter()
                    .chain(layout.calls)
                    .flat_map(|key| listed(message, &path, key));
                text.into_iter().chain(inner).map(block).collect()
            }
        };
        Self {
            role: message["role"].text().to_owned(),
            fields: message.members().iter().map(|(name, _)| name.clone()).collect(),
            is_empty: !content.is_null() && is_nothing(content),
            has_empty_call_list: layout.calls.is_some_and(|key| message[key] == Json::Array(Vec::new())),
            blocks,
            path,
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = (&str, &Call)> {
        self.blocks.iter().filter_map(|block| match &block.kind {
            BlockKind::Call(call) => Some((block.path.as_str(), call)),
            _ => None,
        })
    }

    pub fn has_results(&self) -> bool {
        self.blocks.iter().any(Block::is_result)
    }

    /// Whether the user speaks here, and does not only pass on results.
    pub fn is_question(&self) -> bool {
        matches!(self.role.as_str(), "user" | "") && !self.has_results() && self.calls().next().is_none()
    }
}

impl Block {
    pub fn is_result(&self) -> bool {
        matches!(self.kind, BlockKind::Result { .. })
    }

    pub fn is_thinking(&self) -> bool {
        matches!(self.kind, BlockKind::Thinking)
    }
}

impl BlockKind {
    fn of(block: &Json, dialect: Dialect) -> Self {
        match Part::of(block, Some(dialect)) {
            Some(Part::Call { id, name, arguments, is_signed }) => Self::Call(Call {
                id: id.as_str().map(str::to_owned),
                name: name.text().to_owned(),
                is_signed,
                has_malformed_arguments: arguments.as_str().is_some_and(|text| Json::parse(text).is_err()),
            }),
            Some(Part::Result { content, is_error, .. }) => {
                Self::Result { is_empty_error: is_error && is_nothing(content) }
            }
            None if matches!(block["type"].text(), "thinking" | "redacted_thinking")
                || block.has("reasoningContent") =>
            {
                Self::Thinking
            }
            None if block.is_object() && block.members().is_empty() => Self::Empty,
            None => match block.as_str().or(block["text"].as_str()) {
                Some(text) => Self::Text { is_empty: text.is_empty(), is_blank: text.trim().is_empty() },
                None => Self::Other,
            },
        }
    }
}

fn is_nothing(content: &Json) -> bool {
    content.items().is_empty() || content.as_str() == Some("")
}
