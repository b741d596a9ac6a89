use crate::dialect::decode::{Assembly, grow};
use crate::json::{Json, object};

pub(super) fn absorb(assembly: &mut Assembly, event: &Json) {
    if event.has("usage") {
        assembly.body.set("usage", event["usage"].clone());
    }
    let Some(chunk) =
        event["choices"].items().iter().find(|choice| choice["index"].as_u32().unwrap_or(0) == 0)
    else {
        return;
    };
    assembly.ended |= chunk.has("finish_reason");
    let choice = assembly.item("choices", &Json::Null);
    choice.merge(&chunk.without(&["delta", "message"]));
    let (message, delta) = (choice.entry("message"), &chunk["delta"]);
    message.set("role", "assistant");
    grow(message, delta, &["role", "tool_calls", "function_call"]);
    if delta.has("function_call") {
        grow(message.entry("function_call"), &delta["function_call"], &[]);
    }
    for fragment in delta["tool_calls"].items() {
        add_fragment(message.entry("tool_calls").list(), fragment);
    }
}

/// A new id opens a call, whatever its index: some servers send none, and some send 0 for every call.
/// A fragment without an id continues the call with its index, or else the last one.
fn add_fragment(calls: &mut Vec<Json>, fragment: &Json) {
    let (id, index) = (fragment["id"].text(), &fragment["index"]);
    let same = |call: &Json| {
        (id.is_empty() || call["id"].text() == id) && (index.is_null() || call["index"] == *index)
    };
    let position = calls.iter().rposition(same).unwrap_or_else(|| {
        calls.push(object! {"index": index.clone(), "id": id, "type": fragment["type"].as_str().unwrap_or("function")});
        calls.len() - 1
    });
    let call = &mut calls[position];
    call.merge(&fragment.without(&["index", "id", "type", "function", "custom"]));
    for key in ["function", "custom"].into_iter().filter(|key| fragment.has(key)) {
        // Some servers repeat the whole name in every fragment.
        let repeated = call[key]["name"] == fragment[key]["name"];
        grow(call.entry(key), &fragment[key], if repeated { &["name"] } else { &[] });
    }
}
