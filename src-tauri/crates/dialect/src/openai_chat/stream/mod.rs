mod calls;

use toolroom_json::{Json, object};

use crate::decode::{Assembly, grow};

pub(super) fn absorb(assembly: &mut Assembly, event: &Json) {
    if event.has("usage") {
        assembly.body.set("usage", event["usage"].clone());
    }
    let Some(chunk) =
        event["choices"].items().iter().find(|choice| choice["index"].as_u32().unwrap_or(0) == 0)
    else {
        return;
    };
    assembly.ended |= !chunk["finish_reason"].text().is_empty();
    let choice = assembly.item("choices", &Json::Null);
    choice.merge(&chunk.without(&["delta", "message"]));
    let (message, delta) = (choice.entry("message"), &chunk["delta"]);
    message.set("role", "assistant");
    grow(message, delta, &["role", "content", "reasoning_details", "tool_calls", "function_call"]);
    for part in delta["content"].items() {
        add_content(message.entry("content").list(), part);
    }
    for fragment in delta["reasoning_details"].items() {
        add_reasoning(message.entry("reasoning_details").list(), fragment);
    }
    if delta.has("function_call") {
        grow(message.entry("function_call"), &delta["function_call"], &[]);
    }
    for fragment in delta["tool_calls"].items() {
        calls::add_fragment(assembly, fragment);
    }
}

/// Content comes as a string or as a list of parts, and one stream may have both.
fn add_content(parts: &mut Vec<Json>, part: &Json) {
    match (parts.last_mut().filter(|last| last.has("text")), part.as_str().or(part["text"].as_str())) {
        (Some(last), Some(more)) => last.entry("text").append(more),
        (None, Some(text)) => parts.push(object! {"type": "text", "text": text}),
        (_, None) => parts.push(part.clone()),
    }
}

/// OpenRouter streams one block of thinking as many entries, and the signature in the last is for the
/// whole text. Encrypted entries come whole, and are never joined.
fn add_reasoning(details: &mut Vec<Json>, fragment: &Json) {
    let text = match fragment["type"].text() {
        "reasoning.text" => "text",
        "reasoning.summary" => "summary",
        _ => return details.push(fragment.clone()),
    };
    let is_open = |last: &&mut Json| {
        ["type", "index"].iter().all(|key| last[key] == fragment[key]) && last["signature"].text().is_empty()
    };
    match details.last_mut().filter(is_open) {
        Some(last) => {
            last.entry(text).append(fragment[text].text());
            last.merge(&fragment.without(&[text]));
        }
        None => details.push(fragment.clone()),
    }
}
