//! What Google's two dialects share.

use std::sync::Arc;

use toolroom_json::{Json, object};
use toolroom_model::conversation::{Reply, Step, Stop};
use toolroom_model::setup::ToolChoice;
use toolroom_model::tool::Answer;

use crate::encoder::{Encoder, Level};
use crate::endpoint::{Retries, page_query};
use crate::naming::NameRules;

pub(crate) const NAMES: NameRules = NameRules { longest: 128, other_characters: ".:", letter_first: true };

pub(crate) const RETRIES: Retries = Retries { attempts: 5, first_wait: 1.0, longest_wait: 60.0 };

pub(crate) fn model_list(page: Option<&str>) -> String {
    format!("/models?pageSize=1000{}", page_query("pageToken", page))
}

/// Google's documented stand-in for the signature of a call that Gemini did not write.
pub(crate) const UNSIGNED: &str = "skip_thought_signature_validator";

/// The signature to send with a reply's calls if Gemini did not write them.
pub(crate) fn stand_in_signature(e: &mut Encoder, reply: &Reply) -> Option<&'static str> {
    if reply.calls().next().is_none() || e.setup.provider.wrote(reply) {
        return None;
    }
    e.note(
        Level::Changed,
        format!("Calls that Gemini did not write have no thought signature, so `{UNSIGNED}` stands in."),
    );
    Some(UNSIGNED)
}

/// The calling mode in lower case, unless it is the default. Google has no strict flag on a tool: the
/// `validated` mode holds every call to its schema, as `any` does anyway.
pub(crate) fn calling_mode(e: &mut Encoder, has_tools: bool) -> Option<&'static str> {
    let strict: Vec<_> = e.setup.tools.iter().filter(|tool| tool.options.strict).collect();
    if e.only_tools {
        let note = "Strict is not in this list. Set the request's calling mode to `validated`, which applies to every tool.";
        strict.iter().for_each(|tool| e.note_on(tool, Level::Dropped, note));
        return None;
    }
    match e.choice(has_tools) {
        Some(ToolChoice::None) => return Some("none"),
        Some(_) => return Some("any"),
        None => {}
    }
    // Of the modes that leave the model free to answer in text, only this one takes a list of tools.
    if !e.allowed_tools().is_empty() {
        return Some("validated");
    }
    for tool in &strict {
        e.note_on(
            tool,
            Level::Changed,
            "Strict is sent as Google's `validated` mode, which applies to every tool.",
        );
    }
    (has_tools && !strict.is_empty()).then_some("validated")
}

pub(crate) fn error(code: u16, message: &str) -> Json {
    let status = match code {
        429 => "RESOURCE_EXHAUSTED",
        500.. => "UNAVAILABLE",
        _ => "INVALID_ARGUMENT",
    };
    object! {"error": object! {"code": u32::from(code), "message": message, "status": status}}
}

/// The names of the only tools that the model may call, if there is such a limit.
pub(crate) fn callable_names<'a>(e: &Encoder<'a>) -> Option<Vec<&'a str>> {
    match &e.setup.settings.tool_choice {
        ToolChoice::Tool(name) => Some(vec![name]),
        _ => Some(e.allowed_tools().iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>())
            .filter(|names| !names.is_empty()),
    }
}

/// The token with which to go on from a paused reply.
pub(crate) fn continuation<'a>(e: &Encoder<'a>) -> Option<&'a str> {
    token(e, e.request.steps.last()?)
}

fn token<'a>(e: &Encoder, step: &'a Step) -> Option<&'a str> {
    step.reply()
        .filter(|reply| reply.stop == Stop::Paused && e.setup.provider.wrote(reply))?
        .continuation
        .as_deref()
}

/// The steps to send. A continuation repeats the original request, since its token stands for the reply so far.
pub(crate) fn history<'a>(e: &Encoder<'a>) -> &'a [Arc<Step>] {
    let steps = e.request.steps;
    &steps[..steps.len() - steps.iter().rev().take_while(|step| token(e, step).is_some()).count()]
}

/// A result as the object that Gemini reads, and the key that its text had to be put under, if any.
pub fn response_object(answer: &Answer) -> (Json, Option<&'static str>) {
    // Gemini would read a `$ref` anywhere inside as a reference of its own, and refuse the request.
    fn has_reference(value: &Json) -> bool {
        match value {
            Json::Array(items) => items.iter().any(has_reference),
            _ => value.members().iter().any(|(key, member)| key == "$ref" || has_reference(member)),
        }
    }
    match Json::parse(&answer.text) {
        _ if answer.is_error() => (object! {"error": &*answer.text}, Some("error")),
        Ok(value) if value.is_object() && !has_reference(&value) => (value, None),
        _ => (object! {"output": &*answer.text}, Some("output")),
    }
}

/// The model in a path such as `/models/MODEL:generateContent`. Vertex AI names Claude's models in the same way.
pub(crate) fn model_in_path(path: &str) -> Option<String> {
    Some(path.rsplit_once("/models/")?.1.split_once(':')?.0.to_owned())
}
