//! Takes a request's body apart for comparing it with another. It serves any route, since a request to count tokens
//! has the same parts as one for a reply.

use toolroom_json::Json;
use toolroom_model::catalog::Dialect;

use crate::layout::{Part, first_at};
use crate::protocol;
use crate::reader::ABOUT_THE_CALLER;

const SYSTEM_FIELDS: [&str; 4] = ["system", "instructions", "systemInstruction", "system_instruction"];
/// The output schema is in one of these.
const OUTPUT_FIELDS: [&str; 7] = [
    "response_format",
    "text",
    "output_format",
    "output_config",
    "outputConfig",
    "generationConfig",
    "generation_config",
];
/// Their values are data, in which `description` is no keyword.
const DATA_KEYWORDS: [&str; 5] = ["const", "default", "enum", "examples", "input_examples"];

/// A body in its parts.
#[derive(Default)]
pub struct Comparable {
    /// All that is not among the others.
    pub rest: Json,
    /// The field that holds the history.
    pub history_field: &'static str,
    /// The results of one reply are in the order of its calls.
    pub history: Vec<Json>,
    /// The system prompt and each description, with what a sentence calls it.
    pub wording: Vec<(String, Json)>,
    /// The fields about the user or the session, which the model does not read.
    pub caller: Vec<Json>,
    /// Those of the calls in the history, in order.
    pub call_ids: Vec<String>,
    tool_names: Vec<String>,
}

impl Comparable {
    pub fn of(mut body: Json) -> Self {
        let mut parts = Self::default();
        let mut fields = Dialect::ALL.into_iter().map(|dialect| protocol(dialect).layout.history);
        parts.history_field = fields.find(|field| body.has(field)).unwrap_or_default();
        parts.history = take(&mut body, &[parts.history_field])
            .into_iter()
            .flat_map(|history| if let Json::Array(items) = history { items } else { vec![history] })
            .collect();
        parts.caller = take(&mut body, &ABOUT_THE_CALLER);
        parts.take_system_prompt(&mut body);
        let mut lists = Dialect::ALL.into_iter().map(|dialect| protocol(dialect).tools_at);
        if let Some(paths) = lists.find(|paths| first_at(&mut body, paths).is_some()) {
            first_at(&mut body, paths).into_iter().for_each(|tools| parts.take_descriptions(tools, "", ""));
        }
        let mut history = std::mem::take(&mut parts.history);
        for item in history.iter_mut().filter(|item| item["type"].text() == "additional_tools") {
            parts.take_descriptions(item, "", "");
        }
        parts.order_results(&mut history);
        Self { rest: body, history, ..parts }
    }

    /// What stays the same in all the requests of one agent: its model, its tools' names and its output schema.
    pub fn agent(&self) -> Json {
        let fields = ["model"].into_iter().chain(OUTPUT_FIELDS).map(|field| self.rest[field].clone());
        Json::Array(fields.chain([self.tool_names.clone().into()]).collect())
    }

    fn take_system_prompt(&mut self, body: &mut Json) {
        let mut prompt = take(body, &SYSTEM_FIELDS);
        let opening = self.history.iter().take_while(|item| is_opening(item));
        let opening = opening.count();
        prompt.extend(self.history.extract_if(..opening, |item| item["type"].text() != "additional_tools"));
        if !prompt.is_empty() {
            self.wording.push(("the system prompt".to_owned(), prompt.into()));
        }
    }

    /// `tool` and `place` name the declaration and the part of its schema that `value` is in.
    fn take_descriptions(&mut self, value: &mut Json, tool: &str, place: &str) {
        let name = value["name"].as_str().map(str::to_owned);
        self.tool_names.extend(name.clone());
        let (tool, place) = name.as_deref().map_or((tool, place), |name| (name, ""));
        if value["description"].as_str().is_some() {
            let within = if place.is_empty() { String::new() } else { format!("`{place}` in ") };
            let label = format!("the description of {within}`{tool}`");
            self.wording.push((label, take(value, &["description"]).into()));
        }
        let Json::Object(members) = value else {
            return value.items_mut().iter_mut().for_each(|item| self.take_descriptions(item, tool, place));
        };
        for (key, member) in members.iter_mut().filter(|(key, _)| !DATA_KEYWORDS.contains(&key.as_str())) {
            match (key.as_str(), member) {
                ("properties" | "$defs" | "definitions", Json::Object(named)) => {
                    for (name, schema) in named {
                        let inner = if place.is_empty() { name.clone() } else { format!("{place}.{name}") };
                        self.take_descriptions(schema, tool, &inner);
                    }
                }
                (_, member) => self.take_descriptions(member, tool, place),
            }
        }
    }

    /// Some frameworks list the results of parallel calls as they finish.
    fn order_results(&mut self, items: &mut [Json]) {
        let lists = Dialect::ALL.map(|dialect| &protocol(dialect).layout);
        let holds_parts =
            |key: &str| lists.iter().any(|layout| layout.content == key || layout.calls == Some(key));
        for item in items.iter_mut() {
            match Part::of(item, None) {
                Some(Part::Call { id, .. }) => self.call_ids.extend(id.as_str().map(str::to_owned)),
                Some(Part::Result { .. }) => {}
                None => {
                    let Json::Object(members) = item else { continue };
                    for (_, parts) in members.iter_mut().filter(|(key, _)| holds_parts(key)) {
                        self.order_results(parts.items_mut());
                    }
                }
            }
        }
        for results in items.chunk_by_mut(|a, b| answered(a).is_some() && answered(b).is_some()) {
            results.sort_by_cached_key(|result| {
                let call = answered(result).unwrap_or_default();
                (self.call_ids.iter().rposition(|id| id == call), call.to_owned())
            });
        }
    }
}

/// Whether an item can stand before the conversation itself.
fn is_opening(item: &Json) -> bool {
    matches!(item["role"].text(), "system" | "developer") || item["type"].text() == "additional_tools"
}

/// The id of the call, if `item` is a result.
fn answered(item: &Json) -> Option<&str> {
    if let Part::Result { call, .. } = Part::of(item, None)? { Some(call.text()) } else { None }
}

fn take(object: &mut Json, fields: &[&str]) -> Vec<Json> {
    let Json::Object(members) = object else { return Vec::new() };
    members.extract_if(.., |(key, _)| fields.contains(&key.as_str())).map(|(_, value)| value).collect()
}

/// Whether a result in this dialect can be marked as an error.
pub fn flags_errors(dialect: Dialect) -> bool {
    !matches!(dialect, Dialect::OpenaiChat | Dialect::OpenaiResponses)
}

/// What a framework has wrapped, if `result` is such a wrapper. Google takes only an object as a result.
pub fn unwrapped_result(dialect: Dialect, result: &str) -> Option<String> {
    const WRAPPERS: [&str; 5] = ["result", "return_value", "output", "response", "content"];
    let result = Json::parse(result).ok().filter(|_| dialect == Dialect::GoogleGenerate)?;
    // Vercel AI puts the tool's name beside it.
    match result.without(&["name"]).members() {
        [(key, value)] if WRAPPERS.contains(&key.as_str()) => Some(value.text_or_json()),
        _ => None,
    }
}
