use toolroom_json::{Json, object};
use toolroom_model::conversation::{Content, Stop};

use crate::serve::{Outgoing, Serve, streams_if_asked};
use crate::{declared_tools, openai};

pub(super) const SERVE: Serve = Serve {
    body,
    events,
    delivery: |_, body| streams_if_asked(body, Some("type"), None),
    error: openai::error,
    is_result: |item| item["type"].text().ends_with("_call_output"),
    set_result: |item, answer| item.set("output", &*answer.text),
};

const NONE: Json = Json::Array(Vec::new());

fn body(out: &Outgoing) -> Json {
    let output = out.items(|index, content| match content {
        Content::Text(text) => Some(object! {
            "id": format!("msg_{}{index}", out.id), "type": "message", "status": "completed", "role": "assistant",
            "content": vec![object! {"type": "output_text", "text": &**text, "annotations": NONE}],
        }),
        Content::Call(call) => Some(object! {
            "id": format!("fc_{}{index}", out.id), "type": "function_call", "status": "completed",
            "call_id": &*call.id, "name": &*call.name, "arguments": &*call.arguments,
            "namespace": namespace_of(&call.name, out.request),
        }),
        _ => None,
    });
    let (usage, reason) = (out.usage(), out.stop(["", "", "max_output_tokens", "content_filter"]));
    let is_incomplete = matches!(out.reply.stop, Stop::CutOff | Stop::Refused);
    object! {
        "id": format!("resp_{}", out.id), "object": "response", "created_at": Json::Number(out.created.to_string()),
        "status": if is_incomplete { "incomplete" } else { "completed" },
        "incomplete_details": is_incomplete.then(|| object! {"reason": reason}),
        "model": out.model, "output": output, "parallel_tool_calls": true, "tool_choice": "auto", "tools": NONE,
        "usage": object! {
            "input_tokens": usage.input,
            "input_tokens_details": object! {"cached_tokens": usage.cached, "cache_write_tokens": usage.written},
            "output_tokens": usage.output, "output_tokens_details": object! {"reasoning_tokens": usage.thinking},
            "total_tokens": usage.input + usage.output,
        },
    }
}

/// An agent finds a tool that it declared in a namespace only by both names.
fn namespace_of(name: &str, request: &Json) -> Option<String> {
    let (tools, is_it) = (declared_tools(request), |tool: &Json| tool["name"].text() == name);
    let is_namespace = |tool: &&Json| tool["type"].text() == "namespace";
    if tools.items().iter().filter(|tool| !is_namespace(tool)).any(is_it) {
        return None;
    }
    let holder = tools.items().iter().filter(is_namespace).find(|one| one["tools"].items().iter().any(is_it));
    holder.map(|namespace| namespace["name"].text().to_owned())
}

fn events(body: Json, _: &Outgoing) -> Vec<Json> {
    let mut opening = body.without(&["usage", "incomplete_details"]);
    opening.merge(&object! {"status": "in_progress", "output": NONE});
    let mut events = vec![("created", object! {"response": opening})];
    for (item, index) in body["output"].items().iter().zip(0u32..) {
        let place = object! {"item_id": item["id"].clone(), "output_index": index};
        events.extend(item_events(item).into_iter().map(|(kind, mut event)| {
            event.merge(&place.without(if event.has("item") { &["item_id"] } else { &[] }));
            (kind, event)
        }));
    }
    events.push((body["status"].text(), object! {"response": body.clone()}));
    let numbered = |((kind, fields), number): ((&str, Json), u32)| {
        let mut event = object! {"type": format!("response.{kind}"), "sequence_number": number};
        event.merge(&fields);
        event
    };
    events.into_iter().zip(0..).map(numbered).collect()
}

fn item_events(item: &Json) -> Vec<(&'static str, Json)> {
    let (mut opening, mut events) = (item.clone(), Vec::new());
    match item["type"].text() {
        "function_call" => {
            opening.merge(&object! {"status": "in_progress", "arguments": ""});
            events.push(("function_call_arguments.delta", object! {"delta": item["arguments"].text()}));
            let done = object! {"name": item["name"].text(), "arguments": item["arguments"].text()};
            events.push(("function_call_arguments.done", done));
        }
        "message" => {
            opening.merge(&object! {"status": "in_progress", "content": NONE});
            for (part, index) in item["content"].items().iter().zip(0u32..) {
                let (text, empty) =
                    (part["text"].text(), object! {"type": "output_text", "text": "", "annotations": NONE});
                events.extend([
                    ("content_part.added", object! {"content_index": index, "part": empty}),
                    ("output_text.delta", object! {"content_index": index, "delta": text, "logprobs": NONE}),
                    ("output_text.done", object! {"content_index": index, "text": text, "logprobs": NONE}),
                    ("content_part.done", object! {"content_index": index, "part": part.clone()}),
                ]);
            }
        }
        _ => {}
    }
    events.insert(0, ("output_item.added", object! {"item": opening}));
    events.push(("output_item.done", object! {"item": item.clone()}));
    events
}
