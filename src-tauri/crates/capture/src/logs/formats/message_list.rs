//! The messages of one conversation with no request around them, as a list or one to a line.

use toolroom_json::{Account, Json};

use super::generation::Generation;
use super::messages::{are_a_frameworks, fields_of, is_part, role_of};
use super::{Format, Found, LogReader};
use crate::logs::exchange::Exchange;

pub(super) static FORMAT: Format = Format {
    name: "a list of messages",
    recognises: |record| is_list(record) || is_message(record),
    needs_several: true,
    reader: || Box::<Messages>::default(),
};

const WITHOUT_TOOLS: &str = "A list of messages does not define its tools, so their calls cannot be checked. Import \
                             the whole request, or the tools on their own.";

fn is_message(value: &Json) -> bool {
    // Other logs have lines of the type `user` or `system` too.
    let has_role =
        value["role"].as_str().is_some() || matches!(value["type"].text(), "human" | "ai") || value.has("lc");
    has_role && !fields_of(value).any(&["content", "parts", "tool_calls"]).is_null()
}

pub(super) fn is_list(value: &Json) -> bool {
    matches!(value, Json::Array(items) if items.iter().any(is_message))
}

/// The messages that stood on lines of their own.
#[derive(Default)]
struct Messages(Vec<Json>);

impl LogReader for Messages {
    fn read(&mut self, record: &Json, account: &Account, found: &mut Found) {
        let messages = account.take(record).clone();
        if is_list(record) { add(messages, found) } else { self.0.push(messages) }
    }

    fn expects(&self, record: &Json) -> bool {
        role_of(record).is_some() && fields_of(record).has("content")
            || record.has("call_id")
            || is_part(record)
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
    let exchange = match Exchange::guessed(body, &Json::Null).filter(|_| !are_a_frameworks(&messages)) {
        Some(exchange) => Some(Exchange { about_missing_tools: Some(WITHOUT_TOOLS), ..exchange }),
        None => Generation { messages, ..Generation::default() }.rebuild(WITHOUT_TOOLS, found),
    };
    exchange.into_iter().for_each(|exchange| found.add(exchange));
}
