use toolroom_json::{Json, object};
use toolroom_model::conversation::Content;

use crate::serve::{Outgoing, Serve, object_arguments};

pub(super) const SERVE: Serve = Serve {
    body,
    events,
    delivery: super::clouds::delivery,
    error,
    is_result: |block| block["type"].text() == "tool_result",
    set_result: |block, answer| {
        block.merge(&object! {"content": &*answer.text, "is_error": answer.is_error()})
    },
};

fn body(out: &Outgoing) -> Json {
    let content = out.items(|_, content| match content {
        Content::Text(text) => Some(object! {"type": "text", "text": &**text}),
        Content::Call(call) => Some(object! {
            "type": "tool_use", "id": &*call.id, "name": &*call.name, "input": object_arguments(&call.arguments),
        }),
        _ => None,
    });
    let usage = out.usage();
    let mut body = object! {
        "id": format!("msg_{}", out.id), "type": "message", "role": "assistant", "model": out.model, "content": content,
        "stop_reason": out.stop(["end_turn", "tool_use", "max_tokens", "refusal"]),
        "usage": object! {
            "input_tokens": usage.input.saturating_sub(usage.cached + usage.written),
            "cache_creation_input_tokens": usage.written,
            "cache_read_input_tokens": usage.cached,
            "output_tokens": usage.output,
        },
    };
    body.set("stop_sequence", Json::Null);
    body
}

fn events(body: Json, out: &Outgoing) -> Vec<Json> {
    let mut opening = body.clone();
    opening.set("content", Json::Array(Vec::new()));
    opening.set("stop_reason", Json::Null);
    let mut events = vec![object! {"type": "message_start", "message": opening}];
    for (block, index) in body["content"].items().iter().zip(0u32..) {
        let (empty, deltas) = match block["type"].text() {
            "text" => {
                (object! {"text": ""}, vec![object! {"type": "text_delta", "text": block["text"].text()}])
            }
            "thinking" => (
                object! {"thinking": "", "signature": ""},
                vec![
                    object! {"type": "thinking_delta", "thinking": block["thinking"].text()},
                    object! {"type": "signature_delta", "signature": block["signature"].text()},
                ],
            ),
            "tool_use" => (
                object! {"input": Json::EMPTY},
                vec![
                    object! {"type": "input_json_delta", "partial_json": out.arguments_text(&block["id"], &block["input"])},
                ],
            ),
            _ => (Json::EMPTY, Vec::new()),
        };
        let mut start = block.clone();
        start.merge(&empty);
        events.push(object! {"type": "content_block_start", "index": index, "content_block": start});
        events.extend(
            deltas
                .into_iter()
                .map(|delta| object! {"type": "content_block_delta", "index": index, "delta": delta}),
        );
        events.push(object! {"type": "content_block_stop", "index": index});
    }
    let mut stop = object! {"stop_reason": body["stop_reason"].text()};
    stop.set("stop_sequence", Json::Null);
    events.push(object! {"type": "message_delta", "delta": stop, "usage": body["usage"].clone()});
    events.push(object! {"type": "message_stop"});
    events
}

fn error(status: u16, message: &str) -> Json {
    let kind = match status {
        429 => "rate_limit_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    object! {"type": "error", "error": object! {"type": kind, "message": message}}
}
