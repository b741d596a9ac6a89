//! The one place where a request is built: the lint rules convert its tools, and its dialect writes the body.

use toolroom_dialect::{Counting, Encoded, Level, Outline};
use toolroom_json::Error;
use toolroom_model::request::Request;

use crate::rules::tool_count;

/// The exact body to send. The wire view, sending and export all read this.
pub fn encode(request: &Request) -> Encoded {
    toolroom_dialect::encode(request, crate::conversion(request))
}

/// Only the list of tools in that body.
pub fn encode_tools(request: &Request) -> Encoded {
    toolroom_dialect::encode_tools(request, crate::conversion(request))
}

/// The components of that body, from the same encoder. Token counts read this, since it takes no longer for
/// a large result than for a small one.
pub fn outline(request: &Request) -> Outline {
    toolroom_dialect::outline(request, crate::conversion(request))
}

/// The first reason for which the request's tools or settings are expected to be refused. No body is written.
pub fn refusal(request: &Request) -> Option<String> {
    let setup = request.setup;
    let mut notes = toolroom_dialect::predict_refusals(request).into_iter();
    if let Some(note) = notes.find(|note| note.level == Level::Refused) {
        return Some(note.message);
    }
    let custom = setup.tools.iter().filter(|tool| tool.provided.is_none()).count();
    if let Some(message) = setup.schema_rules().and_then(|dialect| tool_count::too_many(dialect, custom)) {
        return Some(format!("{message}."));
    }
    let converted = crate::conversion(&Request { setup, steps: &[] }).tools;
    let all = setup.tools.iter().chain(&setup.output).zip(converted);
    all.filter(|(tool, _)| tool.provided.is_none()).find_map(|(tool, converted)| {
        let (_, message) = converted.notes.iter().find(|(level, _)| *level == Level::Refused)?;
        Some(format!("`{}`: {message}", tool.name))
    })
}

/// The request as its provider's count endpoint takes it.
pub fn counting(request: &Request) -> Result<Counting, Error> {
    let setup = Counting::setup_for(request.setup)?;
    Counting::of(&setup, encode(&Request { setup: &setup, ..*request }))
}
