use toolroom_json::{Json, object};
use toolroom_model::conversation::Content;

use crate::google;
use crate::serve::{Outgoing, Serve, object_arguments, streams_if_asked};

pub(super) const SERVE: Serve = Serve {
    body,
    events,
    delivery: |_, body| streams_if_asked(body, Some("event_type"), None),
    error: google::error,
    is_result: |step| step["type"].text() == "function_result",
    set_result: |step, answer| step.merge(&object! {"result": &*answer.text, "is_error": answer.is_error()}),
};

fn body(out: &Outgoing) -> Json {
    let steps = out.items(|_, content| match content {
        Content::Text(text) => Some(object! {"type": "model_output", "content": vec![object! {"type": "text", "text": &**text}]}),
        Content::Call(call) => Some(object! {
            "type": "function_call", "id": &*call.id, "name": &*call.name, "arguments": object_arguments(&call.arguments),
        }),
        _ => None,
    });
    let usage = out.usage();
    object! {
        "id": out.id, "object": "interaction", "model": out.model, "steps": steps,
        "status": out.stop(["completed", "requires_action", "incomplete", "failed"]),
        "usage": object! {
            "total_input_tokens": usage.input, "total_cached_tokens": usage.cached,
            "total_output_tokens": usage.output.saturating_sub(usage.thinking), "total_thought_tokens": usage.thinking,
            "total_tokens": usage.input + usage.output,
        },
    }
}

fn events(body: Json, out: &Outgoing) -> Vec<Json> {
    let mut opening = body.without(&["steps", "usage"]);
    opening.set("status", "in_progress");
    let mut events = vec![object! {"event_type": "interaction.created", "interaction": opening}];
    for (step, index) in body["steps"].items().iter().zip(0u32..) {
        let mut start = step.clone();
        let deltas = match step["type"].text() {
            "model_output" => std::mem::take(start.entry("content").list()),
            "function_call" => {
                start.set("arguments", Json::EMPTY);
                vec![
                    object! {"type": "arguments_delta", "arguments": out.arguments_text(&step["id"], &step["arguments"])},
                ]
            }
            _ => Vec::new(),
        };
        events.push(object! {"event_type": "step.start", "index": index, "step": start});
        events.extend(
            deltas
                .into_iter()
                .map(|delta| object! {"event_type": "step.delta", "index": index, "delta": delta}),
        );
        events.push(object! {"event_type": "step.stop", "index": index});
    }
    events.push(object! {"event_type": "interaction.completed", "interaction": body.without(&["steps"])});
    events
}
