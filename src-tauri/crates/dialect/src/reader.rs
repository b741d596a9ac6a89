//! Reads a request body back into tools, settings and steps. What it cannot keep, it names.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use toolroom_json::{Json, Ordered, names, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Block, Reply, Step, Stop, ToolResult};
use toolroom_model::secret::remove_secrets;
use toolroom_model::setup::{HourCache, Provider, Settings, ToolChoice};
use toolroom_model::tool::{Answer, Image, Outcome, Tool};

use crate::decode::joined_text;
use crate::recognise::tool_name;

/// Fields that every dialect's reader deals with, or that say nothing about the conversation.
const COMMON: [&str; 6] = ["model", "tools", "tool_choice", "stream", "stream_options", "store"];

/// Fields that tell of one request's user or session. A later request that had them would pass for that user's.
const ABOUT_THE_CALLER: [&str; 9] = [
    "user",
    "user_profile_id",
    "safety_identifier",
    "prompt_cache_key",
    "session_id",
    "metadata",
    "client_metadata",
    "requestMetadata",
    "labels",
];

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
pub(crate) struct RequestReader {
    dialect: Dialect,
    pub(crate) parsed: ParsedRequest,
    /// What is left out, and the model would not have read.
    left_out_settings: Vec<String>,
    /// The fields that have no setting, in their places in the body.
    extra_fields: Json,
    /// A message has ended since the last result.
    message_ended: bool,
    /// The blocks of the model's turn, until that turn ends.
    blocks: Vec<Block>,
    call_ids: HashSet<String>,
    /// The ids of the last reply's calls, by their tool's name.
    waiting: HashMap<String, VecDeque<String>>,
    /// Those among them that have a result.
    answered: HashSet<String>,
    /// For each id in the last reply as it was written, the ids of its calls now that a repeat has one of its own.
    new_ids: HashMap<String, VecDeque<String>>,
}

pub(crate) fn read(dialect: Dialect, body: &Json) -> ParsedRequest {
    let parsed = ParsedRequest {
        model: body["model"].as_str().map(|model| model.trim_start_matches("models/").to_owned()),
        settings: Settings {
            one_call: body["parallel_tool_calls"] == Json::Bool(false),
            ..Settings::default()
        },
        ..ParsedRequest::default()
    };
    let mut reader = RequestReader {
        dialect,
        parsed,
        left_out_settings: Vec::new(),
        extra_fields: Json::EMPTY,
        message_ended: false,
        blocks: Vec::new(),
        call_ids: HashSet::new(),
        waiting: HashMap::new(),
        answered: HashSet::new(),
        new_ids: HashMap::new(),
    };
    reader.tool_choice(&body["tool_choice"]);
    (crate::protocol(dialect).read)(body, &mut reader);
    reader.end_reply();
    reader.keep_extra_fields();
    let RequestReader { mut parsed, left_out_settings, .. } = reader;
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

impl RequestReader {
    /// A tool choice in the shape of any dialect.
    pub(crate) fn tool_choice(&mut self, choice: &Json) {
        let list = choice.get("allowed_tools").unwrap_or(choice);
        let name = |tool: &Json| {
            tool.as_str().or(tool["name"].as_str()).or(tool["function"]["name"].as_str()).map(str::to_owned)
        };
        let listed = list.any(&["allowedFunctionNames", "allowed_function_names", "tools"]).items();
        // OpenAI names one of its own tools by its type.
        let mut allowed: Vec<_> =
            listed.iter().filter_map(|tool| name(tool).or(name(&tool["type"]))).collect();
        let mode =
            [choice, &list["mode"], &choice["type"]].into_iter().find_map(Json::as_str).unwrap_or_default();
        let settings = &mut self.parsed.settings;
        settings.tool_choice =
            match (name(choice).filter(|_| choice.is_object()), mode.to_lowercase().as_str(), listed) {
                (Some(name), ..) => ToolChoice::Tool(name),
                (_, "any" | "required", [Json::String(_)]) => ToolChoice::Tool(allowed.remove(0)),
                (_, "any" | "required", _) => ToolChoice::Any,
                (_, "none", _) => ToolChoice::None,
                _ => ToolChoice::Auto,
            };
        settings.allowed_tools = allowed;
    }

    /// Reads `temperature` and `top_p` from the object that holds them.
    pub(crate) fn sampling(&mut self, object: &Json) {
        let number = |value: &Json| {
            if let Json::Number(digits) = value {
                digits.parse().ok().filter(|number: &f64| number.is_finite())
            } else {
                None
            }
        };
        let settings = &mut self.parsed.settings;
        (settings.temperature, settings.top_p) =
            (number(&object["temperature"]), number(object.any(&["top_p", "topP"])));
    }

    /// Takes the breakpoints before the history and those in it, each as the object that may hold its `ttl`.
    pub(crate) fn cache_lifetimes<'a>(
        &mut self,
        mut prefix: impl Iterator<Item = &'a Json>,
        mut history: impl Iterator<Item = &'a Json>,
    ) {
        let lasts_an_hour = |breakpoint: &Json| breakpoint["ttl"].text() == "1h";
        self.parsed.settings.hour_cache = if history.any(lasts_an_hour) {
            Some(HourCache::All)
        } else {
            prefix.any(lasts_an_hour).then_some(HourCache::Prefix)
        };
    }

    /// Keeps the members of `object` that are not in `read` as extra fields. `path` leads to it from the body.
    pub(crate) fn keep_rest(&mut self, path: &[&str], object: &Json, read: &[&str]) {
        let is_read = |key: &str| read.contains(&key) || path.is_empty() && COMMON.contains(&key);
        let (mut rest, mut about_caller) = (Vec::new(), Vec::new());
        for (key, value) in object.members().iter().filter(|(key, value)| !value.is_null() && !is_read(key)) {
            let is_among = |fields: &[&str]| path.is_empty() && fields.contains(&key.as_str());
            if is_among(crate::protocol(self.dialect).stored_state) {
                let what = format!("`{key}`, which refers to what the provider has stored");
                // This one has the provider store the reply, and adds nothing to the prompt.
                if key == "background" { self.left_out_settings.push(what) } else { self.leave_out(what) }
            } else if is_among(&ABOUT_THE_CALLER) {
                about_caller.push(format!("`{key}`"));
            } else {
                rest.push((key.clone(), value.clone()));
            }
        }
        if !about_caller.is_empty() {
            let fields = about_caller.join(", ");
            self.parsed
                .notes
                .push(format!("What tells of the request's user or session is left out: {fields}."));
        }
        if !rest.is_empty()
            && let Json::Object(kept) = path.iter().fold(&mut self.extra_fields, |outer, key| {
                let inner = outer.entry(key);
                if inner.is_null() {
                    *inner = Json::EMPTY;
                }
                inner
            })
        {
            kept.extend(rest);
        }
    }

    fn keep_extra_fields(&mut self) {
        let mut fields = std::mem::take(&mut self.extra_fields);
        for key in remove_secrets(&mut fields) {
            self.left_out_settings.push(format!("`{key}`, since a project holds no secrets"));
        }
        if !fields.members().is_empty() {
            self.parsed.settings.extra_fields.insert(self.dialect, fields.spaced());
        }
    }

    pub(crate) fn leave_out(&mut self, what: String) {
        if !self.parsed.left_out.contains(&what) {
            self.parsed.left_out.push(what);
        }
    }

    /// The text of `content`, naming any part that has none.
    pub(crate) fn text(&mut self, content: &Json) -> String {
        for part in content.items().iter().filter(|part| part.is_object() && !part.has("text")) {
            let kind = part["type"].as_str().or(part.members().first().map(|(key, _)| key.as_str()));
            self.leave_out(format!("a part of type `{}`", kind.unwrap_or_default()));
        }
        joined_text(content)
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
        let added = added.iter().map(|tool| tool_name(tool).to_owned()).collect();
        let removed = removed.iter().map(|tool| tool_name(tool).to_owned()).collect();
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

    fn text_and_images(&mut self, content: &Json) -> (String, Vec<Image>) {
        const REORDERED: &str = "An image that came before some text now follows that text.";
        let (mut images, mut rest) = (Vec::new(), Vec::new());
        for part in content.items() {
            let searched = self.search_result(part);
            let part = searched.as_ref().unwrap_or(part);
            let Some(image) = image(part) else {
                if !images.is_empty()
                    && part.has("text")
                    && !self.parsed.notes.iter().any(|note| note == REORDERED)
                {
                    self.parsed.notes.push(REORDERED.to_owned());
                }
                rest.push(part.clone());
                continue;
            };
            if [&part["detail"], &part["image_url"]["detail"]]
                .iter()
                .any(|detail| !matches!(detail.text(), "" | "auto"))
            {
                self.leave_out("an image's `detail`".to_owned());
            }
            images.push(image);
        }
        (self.text(&rest.into()), images)
    }

    /// A search result of Anthropic's or Bedrock's as a part of text, with its title and its source.
    fn search_result(&mut self, part: &Json) -> Option<Json> {
        const AS_TEXT: &str = "A search result is now plain text, with its title and its source.";
        if part["type"].text() != "search_result" {
            return None;
        }
        if !self.parsed.notes.iter().any(|note| note == AS_TEXT) {
            self.parsed.notes.push(AS_TEXT.to_owned());
        }
        if part["citations"]["enabled"].is_true() {
            self.leave_out("the instructions for citing search results".to_owned());
        }
        let text = [part["title"].text(), part["source"].text(), &self.text(&part["content"])].join("\n");
        Some(object! {"type": "text", "text": text})
    }

    /// Adds to the model's turn.
    pub(crate) fn block(&mut self, block: Block) {
        self.blocks.push(block);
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
            self.call_ids.insert(call.id.clone());
            self.waiting.entry(call.name.clone()).or_default().push_back(call.id.clone());
        }
        self.parsed.steps.push(Step::Reply(reply));
    }

    pub(crate) fn has_call(&mut self, id: &str) -> bool {
        self.end_reply();
        self.call_ids.contains(id)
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
        let is_parts = matches!(content, Json::Array(parts) if parts.iter().all(|part| part.has("type")));
        let (text, images) = if is_parts || content.is_null() {
            self.text_and_images(content)
        } else {
            (content.text_or_json(), Vec::new())
        };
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
    pub(crate) fn unknown_role(&mut self, role: &str, content: &Json) {
        let Some(call) = self.waiting_call(role) else {
            return self.leave_out(format!("a message with the role {}", names::listed(&[role])));
        };
        self.parsed.notes.push(format!(
            "The message with the role `{role}` is taken for the result of the call `{call}`."
        ));
        self.result(&call, content, false);
    }

    /// Structured output. `format` may have a name, a description and `strict`.
    pub(crate) fn output(&mut self, format: &Json, schema: &Json) {
        if schema.is_object() {
            let mut output = Tool::blank(format["name"].as_str().unwrap_or("answer").to_owned());
            output.description = format["description"].text().to_owned();
            output.options.strict = format["strict"].is_true();
            output.schema = Ordered(schema.to_value());
            self.parsed.output = Some(output);
        }
    }

    pub(crate) fn effort(&mut self, effort: &Json) {
        self.parsed.settings.effort = effort.as_str().map(str::to_lowercase);
    }
}

/// An inline image in the shape of any dialect.
fn image(part: &Json) -> Option<Image> {
    let url = part["image_url"].get("url").unwrap_or(&part["image_url"]);
    let from_url = || url.as_str()?.strip_prefix("data:")?.split_once(";base64,");
    let source =
        ["source", "inlineData", "inline_data"].into_iter().find_map(|key| part.get(key)).unwrap_or(part);
    let inline =
        || source.any(&["media_type", "mime_type", "mimeType"]).as_str().zip(source["data"].as_str());
    let (media_type, data) =
        from_url().or_else(inline).filter(|(media_type, _)| media_type.starts_with("image/"))?;
    Some(Image { media_type: media_type.to_owned(), data: data.into() })
}
