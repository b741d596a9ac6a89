use toolroom_json::{Json, object};

use crate::decode::Assembly;

/// Deltas are only for showing. Each item is taken whole from `output_item.done`, the one event that
/// is sure to have `encrypted_content`.
pub(super) fn absorb(assembly: &mut Assembly, event: &Json) {
    // llama.cpp sends no `output_index`, and knows a call by its `call_id`.
    let key = match event.any(&["output_index", "item_id"]) {
        Json::Null => event["item"].any(&["call_id", "id"]),
        key => key,
    };
    let delta = event["delta"].text();
    match event["type"].text().trim_start_matches("response.") {
        "output_item.added" | "output_item.done" if event["item"].has("call_id") => {
            assembly.start("output", key, &event["item"], "call_id")
        }
        "output_item.added" | "output_item.done" => *assembly.item("output", key) = event["item"].clone(),
        "function_call_arguments.delta" => assembly.item("output", key).entry("arguments").append(delta),
        "function_call_arguments.done" if event.has("arguments") => {
            assembly.item("output", key).set("arguments", event["arguments"].clone())
        }
        "custom_tool_call_input.delta" => assembly.item("output", key).entry("input").append(delta),
        "output_text.delta" | "reasoning_text.delta" => {
            add_text(assembly.item("output", key).entry("content"), delta)
        }
        "reasoning_summary_text.delta" => add_text(assembly.item("output", key).entry("summary"), delta),
        "completed" | "incomplete" | "failed" => {
            let streamed = std::mem::take(assembly.body.entry("output").list());
            assembly.body = event["response"].clone();
            let items = assembly.body.entry("output").list();
            if items.len() <= streamed.len() {
                let mut whole = std::mem::take(items).into_iter();
                let unfinished = |item: &Json| item["status"].text() == "in_progress";
                items.extend(
                    streamed
                        .into_iter()
                        .map(|item| whole.next().filter(|_| unfinished(&item)).unwrap_or(item)),
                );
            }
            assembly.ended = true;
        }
        // Every other event of a response tells of an item that comes whole in the end.
        kind if kind == "keepalive" || event["type"].text().starts_with("response.") => {}
        kind => assembly.pass_over(kind),
    }
}

fn add_text(parts: &mut Json, delta: &str) {
    match parts.list().last_mut() {
        Some(part) => part.entry("text").append(delta),
        None => parts.list().push(object! {"type": "output_text", "text": delta}),
    }
}
