//! Reads a request body back into settings and steps. Each dialect's `read` takes the values that it understands
//! through an [`Account`], so whatever it does not take is kept as an extra field or named in a note.

mod content;
mod settings;

pub(crate) use settings::ABOUT_THE_CALLER;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use toolroom_json::{Account, Json, limits, names};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Block, Content, Reply, Step, Stop, ToolResult};
use toolroom_model::setup::{Provider, Settings};
use toolroom_model::tool::{Answer, Image, Outcome, Tool};

use crate::recognise::{tool_list, tool_name};

/// What a request body holds besides its tools.
#[derive(Default)]
pub struct ParsedRequest {
    pub model: Option<String>,
    pub system: Arc<str>,
    pub settings: Settings,
    pub output: Option<Tool>,
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
    /// What the model would have read, and the steps do not hold. A note says so too.
    pub left_out: Vec<String>,
    /// The results of one reply were in several messages.
    pub split_results: bool,
}

/// What every dialect's `read` shares.
pub(crate) struct RequestReader<'a> {
    dialect: Dialect,
    pub(crate) account: Account<'a>,
    pub(crate) parsed: ParsedRequest,
    /// What is left out, and the model would not have read.
    left_out_settings: Vec<String>,
    /// The fields that have no setting, in their places in the body.
    extra_fields: Json,
    /// A message has ended since the last result.
    message_ended: bool,
    /// The blocks of the model's turn, until that turn ends.
    blocks: Vec<Block>,
    /// The name of the tool of each call so far, by its id.
    calls: HashMap<String, String>,
    /// The ids of the last reply's calls, by their tool's name.
    waiting: HashMap<String, VecDeque<String>>,
    /// Those among them that have a result.
    answered: HashSet<String>,
    /// For each id in the last reply as it was written, the ids of its calls now that a repeat has one of its own.
    new_ids: HashMap<String, VecDeque<String>>,
}

pub(crate) fn read(dialect: Dialect, body: &Json) -> ParsedRequest {
    let account = Account::of(body);
    let model = account.string(&body["model"]).map(|model| model.trim_start_matches("models/").to_owned());
    // The tools have a reader of their own, and the others say how the reply travels, which a connection decides.
    for field in [tool_list(body), &body["stream"], &body["stream_options"], &body["store"]] {
        account.take(field);
    }
    let mut reader = RequestReader {
        dialect,
        account,
        parsed: ParsedRequest { model, ..ParsedRequest::default() },
        left_out_settings: Vec::new(),
        extra_fields: Json::EMPTY,
        message_ended: false,
        blocks: Vec::new(),
        calls: HashMap::new(),
        waiting: HashMap::new(),
        answered: HashSet::new(),
        new_ids: HashMap::new(),
    };
    reader.tool_choice(&body["tool_choice"]);
    (crate::protocol(dialect).read)(body, &mut reader);
    reader.end_reply();
    reader.keep_rest(&[], body);
    reader.keep_extra_fields();
    let RequestReader { mut parsed, account, mut left_out_settings, .. } = reader;
    let unread = account.rest();
    left_out_settings.extend((!unread.is_empty()).then(|| names::listed_fully(&unread)));
    let left_out = [&parsed.left_out[..], &left_out_settings].concat();
    if !left_out.is_empty() {
        parsed.notes.push(format!("Left out of the request: {}.", left_out.join(", ")));
    }
    if parsed.split_results {
        let note = "The results of one reply were split over several messages, and are now together.";
        parsed.notes.push(note.to_owned());
    }
    parsed
}

impl RequestReader<'_> {
    /// Names something that the model would have read.
    pub(crate) fn leave_out(&mut self, value: &Json, what: String) {
        self.account.take(value);
        if !self.parsed.left_out.contains(&what) {
            self.parsed.left_out.push(what);
        }
    }

    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.parsed.notes.contains(&note) {
            self.parsed.notes.push(note);
        }
    }

    pub(crate) fn system(&mut self, content: &Json) {
        let text = self.text(content);
        let is_first = self.parsed.steps.iter().all(|step| matches!(step, Step::Tools { .. }));
        match (is_first && self.blocks.is_empty(), &*self.parsed.system) {
            _ if text.is_empty() => {}
            (true, "") => self.parsed.system = text.into(),
            (true, earlier) => self.parsed.system = format!("{earlier}\n\n{text}").into(),
            (false, _) => {
                self.end_reply();
                self.parsed.steps.push(Step::System { text: text.into() });
            }
        }
    }

    /// Tools that are added and removed in mid-conversation. [`crate::declared_tools`] has their definitions.
    pub(crate) fn tool_changes(&mut self, added: &[&Json], removed: &[Json]) {
        self.end_reply();
        let name = |tool: &Json| tool_name(self.account.take(tool)).to_owned();
        let (added, removed) =
            (added.iter().copied().map(name).collect(), removed.iter().map(name).collect());
        self.parsed.steps.push(Step::Tools { added, removed });
    }

    pub(crate) fn message(&mut self, content: &Json) {
        self.message_ended = true;
        let (text, images) = self.text_and_images(content);
        if !text.is_empty() || !images.is_empty() {
            self.end_reply();
            self.parsed.steps.push(Step::Message { text: text.into(), images });
        }
    }

    /// Adds to the model's turn a block that was made of `item`, and that keeps all of it.
    pub(crate) fn block(&mut self, item: &Json, block: Block) {
        self.account.take(item);
        self.blocks.push(block);
    }

    /// Adds the text of `content` to the model's turn.
    pub(crate) fn reply_text(&mut self, content: &Json) {
        let text = self.text(content);
        self.blocks.push(Content::Text(text).into());
    }

    fn end_reply(&mut self) {
        if self.blocks.is_empty() {
            return;
        }
        let blocks = std::mem::take(&mut self.blocks);
        let stop = if blocks.iter().any(|block| block.call().is_some()) { Stop::Calls } else { Stop::Done };
        let mut reply =
            Reply { blocks, stop, origin: Some(Provider::speaking(self.dialect)), ..Reply::default() };
        let written_ids: Vec<_> = reply.calls().map(|call| call.id.clone()).collect();
        reply.name_calls(&[]);
        (self.waiting, self.answered, self.new_ids) = Default::default();
        for (call, written) in reply.calls().zip(written_ids) {
            self.new_ids.entry(written).or_default().push_back(call.id.clone());
            self.calls.insert(call.id.clone(), call.name.clone());
            self.waiting.entry(call.name.clone()).or_default().push_back(call.id.clone());
        }
        self.parsed.steps.push(Step::Reply(reply));
    }

    pub(crate) fn has_call(&mut self, id: &str) -> bool {
        self.end_reply();
        self.calls.contains_key(id)
    }

    /// Takes the name of a tool that a result has, if its call has that name too.
    pub(crate) fn repeated_name(&mut self, call: &str, name: &Json) {
        if self.has_call(call) && self.calls[call] == name.text() {
            self.account.take(name);
        }
    }

    /// The id of the first call to `name` that has no result yet, for results that carry no id.
    pub(crate) fn waiting_call(&mut self, name: &str) -> Option<String> {
        self.end_reply();
        let ids = self.waiting.get_mut(name)?;
        while ids.front().is_some_and(|id| self.answered.contains(id)) {
            ids.pop_front();
        }
        ids.front().cloned()
    }

    /// `content` is text, a list of parts, or any other JSON value.
    pub(crate) fn result(&mut self, call: &str, content: &Json, is_error: bool) {
        let (is_part, is_screenshot) =
            (|part: &Json| part.has("type"), content["type"].text() == "computer_screenshot");
        if matches!(content, Json::Array(parts) if parts.iter().all(is_part)) || is_screenshot {
            self.result_with(call, &Json::Null, content, is_error);
        } else {
            self.result_with(call, content, &Json::Null, is_error);
        }
    }

    /// A result that has a value of any type, and then parts.
    pub(crate) fn result_with(&mut self, call: &str, value: &Json, parts: &Json, is_error: bool) {
        let (mut text, images) = self.text_and_images(parts);
        if !value.is_null() {
            text.insert_str(0, &self.account.take(value).text_or_json());
        }
        // One result that is too large must not cost the conversation, or the log, that it is in.
        if let Err(why) =
            limits::check_size(&format!("The result of `{call}`"), text.len(), limits::RESULT_BYTES)
        {
            text = format!("[A result of {} bytes is left out.]", text.len());
            self.note(format!("{why}, so a line that says so stands in its place."));
            self.leave_out(value, "a result that is over the limit".to_owned());
        }
        self.add_result(call, text, images, is_error);
    }

    fn add_result(&mut self, call: &str, text: String, images: Vec<Image>, is_error: bool) {
        let outcome = if is_error { Outcome::Error } else { Outcome::Result };
        let answer = Answer { outcome, text: text.into(), images, structured: None };
        self.end_reply();
        let call =
            self.new_ids.get_mut(call).and_then(VecDeque::pop_front).unwrap_or_else(|| call.to_owned());
        self.answered.insert(call.clone());
        let result = ToolResult { call, answer };
        let in_new_message = std::mem::take(&mut self.message_ended);
        match self.parsed.steps.last_mut() {
            Some(Step::Results { results }) => {
                self.parsed.split_results |= in_new_message;
                results.push(result);
            }
            _ => self.parsed.steps.push(Step::Results { results: vec![result] }),
        }
    }

    /// A trace may give a result its tool's name for a role.
    pub(crate) fn unknown_role(&mut self, message: &Json) {
        let role = message["role"].text();
        let Some(call) = self.waiting_call(role) else {
            let what = match role {
                "" => "a message without a role".to_owned(),
                _ => format!("a message with the role {}", names::listed(&[role])),
            };
            return self.leave_out(message, what);
        };
        self.note(format!(
            "The message with the role `{role}` is taken for the result of the call `{call}`."
        ));
        self.result(&call, &message["content"], false);
    }
}
