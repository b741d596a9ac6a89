//! Puts together the bodies of an exchange from pieces that no provider wrote, such as a framework's own messages.
//! They are in the dialect that can say the most, so that its reader can take them like any other.

use toolroom_json::{Json, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Usage;

use crate::SentRequest;

pub fn request(model: Json, messages: Vec<Json>, tools: Vec<Json>) -> SentRequest {
    SentRequest::new(Dialect::OpenaiChat, object! { "model": model, "messages": messages, "tools": tools })
}

/// One reply with all that `messages` say.
pub fn reply(messages: &[Json], finish_reason: &str, usage: Option<Usage>) -> Json {
    let all = |key: &str| messages.iter().flat_map(|one| one[key].items()).cloned().collect::<Vec<_>>();
    let choice = object! {
        "message": object! { "content": all("content"), "tool_calls": all("tool_calls") },
        "finish_reason": finish_reason,
    };
    let usage = usage.map(|usage| {
        object! {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "prompt_tokens_details": object! { "cached_tokens": usage.cached, "cache_write_tokens": usage.written },
        }
    });
    object! { "choices": vec![choice], "usage": usage }
}

pub fn message(role: &str, parts: Vec<Json>, calls: Vec<Json>) -> Json {
    object! { "role": role, "content": parts, "tool_calls": (!calls.is_empty()).then_some(calls) }
}

pub fn text(text: &str) -> Json {
    object! { "type": "text", "text": text }
}

pub fn thinking(text: &str) -> Json {
    object! { "type": "thinking", "thinking": text }
}

pub fn call(id: &Json, name: &Json, arguments: &Json) -> Json {
    let function = object! { "name": name.clone(), "arguments": arguments.clone() };
    object! { "id": id.clone(), "type": "function", "function": function }
}

pub fn result(call: &Json, name: &Json, content: Json) -> Json {
    // Without an id, the reader pairs a result with a call by the tool's name.
    let role = if call.text().is_empty() { "function" } else { "tool" };
    object! { "role": role, "tool_call_id": call.clone(), "name": name.clone(), "content": content }
}
