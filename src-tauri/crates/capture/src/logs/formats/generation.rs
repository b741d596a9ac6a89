//! Rebuilds a request and its reply from what a trace says about them.

use toolroom_dialect::{ALTERNATIVES, compose};
use toolroom_json::{Json, object};
use toolroom_model::conversation::Usage;

use super::Found;
use super::messages::{Rewritten, decoded, is_part, role_of};
use crate::logs::exchange::Exchange;

const CUT_SHORT: &str = "Some requests are left out because their messages are not whole JSON. If they were cut \
    short, raise `OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT` or the store's own limit.";

/// One request and its reply. Each JSON value may be inside a string.
#[derive(Default)]
pub(super) struct Generation {
    pub(super) model: Json,
    pub(super) system: Json,
    pub(super) messages: Json,
    pub(super) tools: Json,
    /// The reply, as text, as a message, or as a list of messages or of parts.
    pub(super) output: Json,
    pub(super) finish_reason: Json,
    pub(super) usage: Option<Usage>,
}

/// Absent unless both the input and the output were counted.
pub(super) fn usage([input, output, cached, written]: [&Json; 4]) -> Option<Usage> {
    Some(Usage {
        input: input.as_count()?,
        output: output.as_count()?,
        cached: cached.as_count().unwrap_or(0),
        written: written.as_count().unwrap_or(0),
        ..Usage::default()
    })
}

/// Puts `other` in the place of a value that is null or an empty list.
pub(super) fn fill(value: &mut Json, other: Json) {
    if value.items().is_empty() {
        *value = other;
    }
}

impl Generation {
    /// Takes from another account of the same request what this one lacks.
    pub(super) fn fill_from(&mut self, other: Self) {
        if !self.has_system() {
            self.system = other.system;
        }
        fill(&mut self.model, other.model);
        fill(&mut self.messages, decoded(&other.messages));
        fill(&mut self.tools, decoded(&other.tools));
        fill(&mut self.output, other.output);
        fill(&mut self.finish_reason, other.finish_reason);
        self.usage = self.usage.or(other.usage);
    }

    pub(super) fn has_system(&self) -> bool {
        !self.system.is_null()
            || self.messages.items().iter().any(|message| role_of(message) == Some("system"))
    }

    /// Gives nothing, and a note, if the messages cannot be read.
    pub(super) fn rebuild(self, about_missing_tools: &'static str, found: &mut Found) -> Option<Exchange> {
        let messages = decoded(&self.messages);
        let is_cut = |text: &str| text.contains("{\"role\":");
        if is_cut(messages.text())
            || messages.text().starts_with("[{\"")
            || is_cut(decoded(&self.output).text())
        {
            found.notes.add(CUT_SHORT);
            return None;
        }
        let (mut sent, mut prompt) = (Rewritten::default(), Rewritten::default());
        let messages = messages.as_str().and_then(|text| transcript(text, found)).unwrap_or(messages);
        messages.items().iter().for_each(|message| sent.add(message, "user"));
        prompt.add(&system_message(&self.system), "system");
        // A store may have copied the system prompt into the messages.
        prompt.messages.retain(|message| !sent.messages.contains(message));
        sent.messages.splice(..0, prompt.messages);
        found.leave_out("messages[].", [prompt.unread, sent.unread].concat());
        let tools: Vec<_> = decoded(&self.tools).items().iter().map(decoded).collect();
        let tools = if tools.is_empty() { sent.tools } else { tools };
        let about_missing_tools = tools.is_empty().then_some(about_missing_tools);
        let reply = self.reply_body(found);
        let exchange =
            Exchange::new(compose::request(self.model, sent.messages, tools)).answered(None, &reply);
        Some(Exchange { is_rebuilt: true, failed_calls: sent.failed_calls, about_missing_tools, ..exchange })
    }

    fn reply_body(&self, found: &mut Found) -> Json {
        if self.output.is_null() {
            return Json::Null;
        }
        let (mut written, said) = (Rewritten::default(), as_messages(&self.output));
        // Messages that each have a reason for finishing are alternatives, and an agent goes on with the first.
        let count = if said.first().is_some_and(|first| first.has("finish_reason")) { 1 } else { said.len() };
        if count < said.len() {
            found.notes.add(ALTERNATIVES);
        }
        said[..count].iter().for_each(|message| written.add(message, "assistant"));
        found.leave_out("messages[].", written.unread);
        for _ in written.messages.extract_if(.., |message| message["role"].text() != "assistant") {
            found.skip("message", "within a reply that the model did not write");
        }
        let own_reason = said.first().map_or(&Json::Null, |first| &first["finish_reason"]);
        let reason = decoded(&self.finish_reason)
            .first()
            .as_str()
            .unwrap_or(own_reason.text())
            .to_lowercase()
            .replace('-', "_");
        compose::reply(&written.messages, if reason == "max_tokens" { "length" } else { &reason }, self.usage)
    }
}

/// A reply as a list of messages and parts. Any other JSON is what the model wrote, so it stays text.
pub(super) fn as_messages(output: &Json) -> Vec<Json> {
    let is_said =
        |item: &Json| role_of(item) == Some("assistant") || !item.any(&["parts", "tool_calls"]).is_null();
    match decoded(output) {
        several @ Json::Array(_) if several.items().iter().any(is_part) => several.items().to_vec(),
        several if several.items().iter().any(is_said) => several.items().to_vec(),
        text @ Json::String(_) => vec![text],
        _ => vec![output.text_or_json().into()],
    }
}

fn system_message(system: &Json) -> Json {
    let content = match decoded(system) {
        list @ Json::Array(_) => list,
        object if object.has("parts") => object["parts"].clone(),
        _ => system.clone(),
    };
    object! { "role": "system", "content": content }
}

/// OpenLIT writes all the messages as one text, each after its role and a colon.
fn transcript(text: &str, found: &mut Found) -> Option<Json> {
    const ROLES: [&str; 5] = ["system", "developer", "user", "assistant", "tool"];
    let mut messages = Vec::new();
    for line in text.split('\n') {
        match line.split_once(": ").filter(|(role, _)| ROLES.contains(role)) {
            Some((role, content)) => messages.push(object! { "role": role, "content": content }),
            None => messages.last_mut()?.entry("content").append(&format!("\n{line}")),
        }
    }
    found.notes.add("The trace has the messages of a request as one text. It is cut at each line that starts with a role.");
    Some(messages.into())
}
