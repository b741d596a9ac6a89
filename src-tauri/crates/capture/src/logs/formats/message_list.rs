//! The messages of one conversation with no request around them, as a list or one to a line.

use toolroom_json::Json;

use super::{Format, Found, LogReader};
use crate::logs::exchange::Exchange;
use crate::logs::messages::Generation;

pub(super) static FORMAT: Format = Format {
    name: "a list of messages",
    recognises: |record| is_list(record) || is_message(record),
    needs_several: true,
    reader: || Box::<Messages>::default(),
};

const WITHOUT_TOOLS: &str = "A list of messages does not define its tools, so their calls cannot be checked. Import \
                             the whole request, or the tools on their own.";

fn is_message(value: &Json) -> bool {
    let has_role = value["role"].as_str().is_some() || matches!(value["type"].text(), "human" | "ai");
    has_role && !value.any(&["content", "parts", "tool_calls"]).is_null()
}

pub(super) fn is_list(value: &Json) -> bool {
    matches!(value, Json::Array(items) if items.iter().any(is_message))
}

/// The messages that stood on lines of their own.
#[derive(Default)]
struct Messages(Vec<Json>);

impl LogReader for Messages {
    fn read(&mut self, record: &Json, found: &mut Found) {
        if is_list(record) { add(record.clone(), found) } else { self.0.push(record.clone()) }
    }

    fn finish(&mut self, found: &mut Found) {
        if !self.0.is_empty() {
            add(std::mem::take(&mut self.0).into(), found);
        }
    }
}

/// A dialect's own messages go to that dialect, which keeps their thinking and signatures.
fn add(messages: Json, found: &mut Found) {
    let any = |test: fn(&Json) -> bool| messages.items().iter().any(test);
    let is_frameworks = any(|message| {
        message["parts"].first().has("type")
            || message["content"].items().iter().any(|part| part.has("toolCallId"))
            || message["type"].text() == "human"
    });
    let field = if any(|message| message.has("parts")) {
        "contents"
    } else if any(|item| item.has("call_id") || item["type"].text() == "message" && !item.has("stop_reason"))
    {
        "input"
    } else {
        "messages"
    };
    let mut body = Json::EMPTY;
    body.set(field, messages.clone());
    let exchange = match Exchange::guessed(body, &Json::Null).filter(|_| !is_frameworks) {
        Some(exchange) => Ok(Exchange { about_missing_tools: Some(WITHOUT_TOOLS), ..exchange }),
        None => Generation { messages, ..Generation::default() }.rebuild(WITHOUT_TOOLS),
    };
    match exchange {
        Ok(exchange) => found.add(exchange),
        Err(advice) => found.notes.add(advice),
    }
}
