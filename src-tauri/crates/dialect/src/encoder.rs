//! What every dialect's `encode` shares: which tools and blocks travel, ids, and the notes.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use toolroom_json::{Json, names, object};
use toolroom_model::catalog::{Dialect, Feature};
use toolroom_model::conversation::{Block, Call, Content, Reply, ToolResult};
use toolroom_model::request::{Part, Request};
use toolroom_model::setup::{HourCache, Setup, ToolChoice};
use toolroom_model::tool::{Image, Tool};
use toolroom_schema::arguments::or_empty_object;

use crate::body::Node;
use crate::{Conversion, Converted};

/// What happens to something on its way to the provider.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Level {
    /// It is sent as written, and the provider is expected to refuse it.
    Refused,
    /// The last reply's calls have no results yet. The request would be refused, but writing them is the next step.
    Pending,
    /// It is left out, or the provider ignores it.
    Dropped,
    /// It is sent in another form.
    Changed,
}

/// One way in which the request differs from what the user wrote, or will fail.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Note {
    pub level: Level,
    pub message: String,
    /// The tools that it is about, if it is about any.
    pub tools: Vec<String>,
    /// It comes from converting a tool, so a finding says the same.
    converted: bool,
}

impl std::fmt::Display for Note {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let level = match self.level {
            Level::Refused | Level::Pending => "will be refused",
            Level::Dropped => "dropped",
            Level::Changed => "changed",
        };
        write!(out, "{level}: {}", self.message)?;
        if self.tools.is_empty() { Ok(()) } else { write!(out, " ({})", names::listed(&self.tools)) }
    }
}

/// A result, with what its dialect needs to know about its call.
pub(crate) struct Answered<'a> {
    pub(crate) result: &'a ToolResult,
    /// The call's id as it is sent.
    pub(crate) id: String,
    pub(crate) call: Call,
    /// The call as the provider sent it, or null if it goes as something rebuilt.
    pub(crate) raw: Json,
}

pub(crate) struct Encoder<'a> {
    pub(crate) request: Request<'a>,
    pub(crate) setup: &'a Setup,
    /// The setup before its tools were converted.
    written: &'a Setup,
    converted: &'a [Converted],
    pub(crate) notes: Vec<Note>,
    /// Each note's position, by its message.
    noted: HashMap<String, usize>,
    pub(crate) betas: Vec<&'static str>,
    /// For the latest reply, the ids that had to change.
    renamed: HashMap<&'a str, String>,
    /// Whether the latest reply went back in its raw form.
    replayed: bool,
    sent_ids: HashSet<String>,
    /// Only the places of the components are wanted, so the tools and the results are left empty.
    pub(crate) outlining: bool,
    /// Only the list of tools is wanted, so what a tool needs elsewhere in the body is lost.
    pub(crate) only_tools: bool,
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(request: Request<'a>, written: &'a Setup) -> Self {
        let (notes, noted, betas, renamed, sent_ids) = Default::default();
        Self {
            request,
            setup: request.setup,
            written,
            converted: &[],
            notes,
            noted,
            betas,
            renamed,
            replayed: false,
            sent_ids,
            outlining: false,
            only_tools: false,
        }
    }

    pub(crate) fn dialect(&self) -> Dialect {
        self.setup.provider.dialect
    }

    pub(crate) fn note(&mut self, level: Level, message: impl Into<String>) {
        self.note_for(None, level, message.into());
    }

    pub(crate) fn note_on(&mut self, tool: &Tool, level: Level, message: impl Into<String>) {
        self.note_for(Some(tool), level, message.into());
    }

    pub(crate) fn take_conversion(&mut self, conversion: &'a Conversion) {
        self.converted = &conversion.tools;
        for (tool, converted) in self.written.tools.iter().chain(&self.written.output).zip(&conversion.tools)
        {
            for (level, message) in &*converted.notes {
                self.note_for(Some(tool), *level, message.clone()).converted = true;
            }
        }
    }

    fn note_for(&mut self, tool: Option<&Tool>, level: Level, message: String) -> &mut Note {
        let position = *self.noted.entry(message).or_insert_with_key(|message| {
            self.notes.push(Note { level, message: message.clone(), tools: Vec::new(), converted: false });
            self.notes.len() - 1
        });
        self.notes[position].tools.extend(tool.map(|tool| tool.name.clone()));
        &mut self.notes[position]
    }

    pub(crate) fn beta(&mut self, name: &'static str) {
        if !self.betas.contains(&name) {
            self.betas.push(name);
        }
    }

    pub(crate) fn model_refuses(&self, feature: Feature) -> bool {
        self.setup.refuses.contains(&feature)
    }

    pub(crate) fn host_lacks(&self, feature: Feature) -> bool {
        self.setup.provider.host().is_some_and(|host| host.lacks.contains(&feature))
    }

    pub(crate) fn system(&self) -> Option<&'a str> {
        Some(&*self.setup.system).filter(|text| !text.trim().is_empty())
    }

    /// Each tool that this dialect can declare, with its index. Another dialect's own tools cannot travel.
    pub(crate) fn tools(&mut self) -> Vec<(usize, &'a Tool)> {
        let mut declared = Vec::new();
        for (index, tool) in self.setup.tools.iter().enumerate() {
            match tool.provided.as_ref().filter(|provided| provided.dialect != self.dialect()) {
                Some(foreign) => {
                    self.note_on(tool, Level::Dropped, format!("Left out: only {} has it.", foreign.dialect))
                }
                None => declared.push((index, &**tool)),
            }
        }
        declared
    }

    /// The tools as they stand after every addition and removal, for a dialect with no step for those.
    pub(crate) fn tools_as_they_stand(&mut self) -> Vec<(usize, &'a Tool)> {
        let mut tools = self.tools();
        if tools.iter().any(|(_, tool)| self.request.arrives_later(tool) || self.request.was_removed(tool)) {
            let dialect = self.dialect();
            self.note(
                Level::Changed,
                format!("{dialect} cannot change tools in mid-conversation, so the list itself changes."),
            );
        }
        tools.retain(|(_, tool)| !self.request.was_removed(tool));
        tools
    }

    /// The declared tools with these names.
    pub(crate) fn named(&mut self, names: &[String]) -> Vec<&'a Tool> {
        let travels = |tool: &&Tool| {
            tool.provided.as_ref().is_none_or(|provided| provided.dialect == self.setup.provider.dialect)
        };
        let tool = |name: &String| {
            self.setup.tools.iter().map(|tool| &**tool).find(|tool| tool.name == *name).filter(travels)
        };
        let found: Vec<_> = names.iter().filter_map(tool).collect();
        if found.len() < names.len() {
            self.note(
                Level::Dropped,
                "An earlier step names a tool that is no longer sent; that mention is left out.",
            );
        }
        found
    }

    /// The tool at `index` as `declare` writes it. A custom tool is written once, since a request is encoded after every key.
    pub(crate) fn declared(&mut self, index: usize, declare: fn(&mut Self, &Tool) -> Json) -> Node {
        if self.outlining {
            return Node::Marked(Part::Tool(index), Json::Null);
        }
        let (part, tool, converted) = (Part::Tool(index), &self.setup.tools[index], &self.converted[index]);
        // These depend on more than the tool itself.
        if tool.provided.is_some() || tool.options.cache || self.request.arrives_later(tool) {
            return Node::Marked(part, declare(self, tool));
        }
        Node::Written(part, converted.declaration.get_or_init(|| declare(self, tool).pretty().into()).clone())
    }

    /// A tool's declaration, with any imported fields that only this dialect has.
    pub(crate) fn with_extras(&self, tool: &Tool, mut declaration: Json) -> Json {
        declaration.merge(&tool.extras_for(self.dialect().name()));
        declaration
    }

    /// Names the imported fields that go only to another format.
    pub(crate) fn note_other_formats_extras(&mut self) {
        let own = self.dialect().name();
        for tool in &self.setup.tools {
            let others = tool.extras.iter().filter(|(format, _)| !format.starts_with(own));
            let fields: Vec<_> = others
                .filter_map(|(_, extras)| extras.as_object())
                .flat_map(|extras| extras.keys())
                .collect();
            if !fields.is_empty() {
                let note =
                    format!("Fields of another format are left out: {}.", names::listed_fully(&fields));
                self.note_on(tool, Level::Dropped, note);
            }
        }
    }

    /// The tool choice, unless it is the default or there is nothing to choose from.
    pub(crate) fn choice(&self, has_tools: bool) -> Option<&'a ToolChoice> {
        Some(&self.setup.settings.tool_choice).filter(|choice| has_tools && **choice != ToolChoice::Auto)
    }

    /// The only tools that the model may call, under the names that they are sent with. A choice of one tool, or of
    /// none, leaves nothing to allow.
    pub(crate) fn allowed_tools(&self) -> Vec<&'a Tool> {
        let settings = &self.setup.settings;
        if settings.allowed_tools.is_empty()
            || !matches!(settings.tool_choice, ToolChoice::Auto | ToolChoice::Any)
        {
            return Vec::new();
        }
        let allowed: HashSet<_> = settings.allowed_tools.iter().collect();
        let tools = self.written.tools.iter().zip(&self.setup.tools);
        tools.filter(|(written, _)| allowed.contains(&written.name)).map(|(_, sent)| &**sent).collect()
    }

    /// The lifetime of a breakpoint, unless it is the default.
    pub(crate) fn cache_lifetime(&self, is_in_history: bool) -> Option<&'static str> {
        self.setup
            .settings
            .hour_cache
            .filter(|&which| which == HourCache::All || !is_in_history)
            .map(|_| "1h")
    }

    /// Each block of the reply at `step` that can travel: its index, and its raw form if this provider wrote it.
    pub(crate) fn blocks(&mut self, step: usize, reply: &'a Reply) -> Vec<(usize, &'a Block, Option<Json>)> {
        self.replayed = self.setup.provider.wrote(reply);
        self.renamed.clear();
        for (index, call) in reply.calls().enumerate() {
            let fresh = self.sent_ids.insert(call.id.clone());
            if !(self.replayed || fresh && is_portable(&call.id)) {
                self.renamed.insert(&call.id, format!("call_{step}_{index}"));
                self.note(
                    Level::Changed,
                    "Call ids that not every provider accepts are replaced, in calls and results alike.",
                );
            }
        }
        let stale = self.model_refuses(Feature::StaleThinking)
            && reply.blocks.iter().any(|block| matches!(block.content, Content::Thinking(_)))
            && reply.setup.as_ref().is_some_and(|then| !then.same_prefix(self.written));
        let mut kept = Vec::new();
        for (index, block) in reply.blocks.iter().enumerate() {
            match (&block.content, block.raw().filter(|_| self.replayed)) {
                (Content::Thinking(_), Some(_)) if stale => self.note(Level::Dropped, format!(
                    "Earlier thinking is left out: the tools or the system prompt changed since, and {} refuses it then.",
                    self.setup.model
                )),
                (_, Some(raw)) => kept.push((index, block, Some(raw))),
                (Content::Text(text), None) if text.is_empty() => {}
                (Content::Text(_) | Content::Call(_) | Content::Search { .. }, None) => kept.push((index, block, None)),
                (Content::Thinking(_), None) => self.note(Level::Dropped, "Another provider's thinking cannot travel, and is left out."),
                (Content::Server { name, .. } | Content::Unknown(name), None) => {
                    self.note(Level::Dropped, format!("Another provider's `{name}` block cannot travel, and is left out."));
                }
            }
        }
        kept
    }

    /// The reply at `step` as marked items. `rebuild` writes each block that has no raw form here.
    pub(crate) fn reply(
        &mut self,
        step: usize,
        reply: &'a Reply,
        rebuild: impl Fn(&mut Self, Part, &Content) -> Vec<Json>,
    ) -> Vec<Node> {
        let mut nodes = Vec::new();
        for (index, block, raw) in self.blocks(step, reply) {
            let part = Part::Item(step, index);
            let items = raw.map_or_else(|| rebuild(self, part, &block.content), |raw| vec![raw]);
            nodes.extend(items.into_iter().map(|item| Node::Marked(part, item)));
        }
        nodes
    }

    /// The results at `step` as marked items. They must follow their reply's [`Self::blocks`].
    pub(crate) fn results(
        &mut self,
        step: usize,
        results: &'a [ToolResult],
        write: impl Fn(&mut Self, Answered) -> Json,
    ) -> Vec<Node> {
        let reply = self.request.steps[..step].iter().rev().find_map(|step| step.reply());
        // In reverse, so that the first of two calls with one id is the one that is kept.
        let blocks = reply.into_iter().flat_map(|reply| reply.blocks.iter().rev());
        let calls: HashMap<_, _> =
            blocks.filter_map(|block| Some((&block.call()?.id, (block.call()?, block)))).collect();
        let node = |(index, result): (usize, &'a ToolResult)| {
            if self.outlining {
                return Node::Marked(Part::Item(step, index), Json::Null);
            }
            let found = calls.get(&result.call).copied();
            let answered = Answered {
                result,
                id: self.id(&result.call),
                call: found.map(|(call, _)| call.clone()).unwrap_or_default(),
                raw: found.and_then(|(_, block)| block.raw()).filter(|_| self.replayed).unwrap_or_default(),
            };
            Node::Marked(Part::Item(step, index), write(self, answered))
        };
        results.iter().enumerate().map(node).collect()
    }

    pub(crate) fn id(&self, id: &str) -> String {
        self.renamed.get(id).map_or(id, String::as_str).to_owned()
    }

    /// The arguments for a dialect that carries them as an object.
    pub(crate) fn object_arguments(&mut self, call: &Call) -> Json {
        Json::parse(or_empty_object(&call.arguments)).ok().filter(Json::is_object).unwrap_or_else(|| {
            let (id, dialect) = (&call.id, self.dialect());
            self.note(
                Level::Dropped,
                format!(
                    "The arguments of `{id}` are not a JSON object, which {dialect} needs; `{{}}` is sent."
                ),
            );
            Json::EMPTY
        })
    }

    pub(crate) fn cannot_carry(&mut self, what: &str) {
        let dialect = self.dialect();
        self.note(Level::Dropped, format!("{dialect} cannot carry {what}."));
    }

    pub(crate) fn cannot_carry_system_message(&mut self) {
        self.cannot_carry("a system message in mid-conversation");
    }

    /// The text of an error, for a provider that refuses an error without any.
    pub(crate) fn error_text<'t>(&mut self, text: &'t str) -> &'t str {
        const STAND_IN: &str = "The call failed.";
        if !text.trim().is_empty() {
            return text;
        }
        self.note(
            Level::Changed,
            format!("An error without text would be refused, so it is sent as “{STAND_IN}”"),
        );
        STAND_IN
    }

    pub(crate) fn no_error_flag(&mut self, result: &ToolResult) {
        if result.answer.is_error() {
            let dialect = self.dialect();
            self.note(
                Level::Changed,
                format!("{dialect} has no error flag: the model knows an error only by its text."),
            );
        }
    }
}

/// The text and the images as a list of parts, in a dialect's own shapes. Beside an image, empty text is left out.
pub(crate) fn parts(
    text: &str,
    images: &[Image],
    as_text: fn(&str) -> Json,
    as_image: fn(&Image) -> Json,
) -> Vec<Json> {
    let words = (images.is_empty() || !text.trim().is_empty()).then(|| as_text(text));
    words.into_iter().chain(images.iter().map(as_image)).collect()
}

/// The same, for a dialect that takes text alone as a plain string.
pub(crate) fn content(
    text: &str,
    images: &[Image],
    as_text: fn(&str) -> Json,
    as_image: fn(&Image) -> Json,
) -> Json {
    if images.is_empty() { text.into() } else { parts(text, images, as_text, as_image).into() }
}

/// A text part in the shape that most dialects use.
pub(crate) fn typed_text(text: &str) -> Json {
    object! {"type": "text", "text": text}
}

/// An id for a hand-written block that needs one.
pub(crate) fn made_up_id(prefix: &str, part: Part) -> String {
    match part {
        Part::Item(step, index) => format!("{prefix}_{step}_{index}"),
        _ => prefix.to_owned(),
    }
}

/// Anthropic allows these characters, and OpenAI's Chat this length.
fn is_portable(id: &str) -> bool {
    (1..=40).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}
