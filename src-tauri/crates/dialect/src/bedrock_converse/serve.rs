use toolroom_json::{Json, object};
use toolroom_model::conversation::Content;

use super::read::member;
use crate::serve::{Delivery, Outgoing, Serve, object_arguments};

pub(super) const SERVE: Serve = Serve {
    body,
    events,
    delivery: |url, _| if url.contains("/converse-stream") { Delivery::Frames } else { Delivery::Whole },
    error: |_, message| object! {"message": message},
    is_result: |block| block.has("toolResult"),
    set_result: |block, answer| {
        let (result, content) = (block.entry("toolResult"), vec![object! {"text": &*answer.text}]);
        // Only some models take a status, so one is sent only for an error.
        *result = result.without(&["status"]);
        result.merge(&object! {"content": content, "status": answer.is_error().then_some("error")});
    },
};

fn body(out: &Outgoing) -> Json {
    let content = out.items(|_, content| match content {
        Content::Text(text) => Some(object! {"text": &**text}),
        Content::Call(call) => Some(object! {
            "toolUse": object! {"toolUseId": &*call.id, "name": &*call.name, "input": object_arguments(&call.arguments)},
        }),
        _ => None,
    });
    let usage = out.usage();
    object! {
        "output": object! {"message": object! {"role": "assistant", "content": content}},
        "stopReason": out.stop(["end_turn", "tool_use", "max_tokens", "content_filtered"]),
        "usage": object! {
            "inputTokens": usage.input.saturating_sub(usage.cached + usage.written),
            "cacheReadInputTokens": usage.cached, "cacheWriteInputTokens": usage.written,
            "outputTokens": usage.output, "totalTokens": usage.input + usage.output,
        },
        "metrics": object! {"latencyMs": 0u32},
    }
}

fn events(body: Json, out: &Outgoing) -> Vec<Json> {
    let mut events = vec![object! {"messageStart": object! {"role": "assistant"}}];
    for (block, index) in body["output"]["message"]["content"].items().iter().zip(0u32..) {
        let deltas = match member(block) {
            ("toolUse", call) => {
                let start = object! {"toolUse": call.without(&["input"])};
                events.push(
                    object! {"contentBlockStart": object! {"contentBlockIndex": index, "start": start}},
                );
                vec![
                    object! {"toolUse": object! {"input": out.arguments_text(&call["toolUseId"], &call["input"])}},
                ]
            }
            ("reasoningContent", reasoning) if reasoning.has("reasoningText") => {
                let pieces = reasoning["reasoningText"].members().iter();
                pieces.map(|piece| object! {"reasoningContent": Json::Object(vec![piece.clone()])}).collect()
            }
            ("citationsContent", cited) => {
                vec![object! {"text": crate::decode::joined_text(&cited["content"])}]
            }
            _ => vec![block.clone()],
        };
        let delta =
            |delta| object! {"contentBlockDelta": object! {"contentBlockIndex": index, "delta": delta}};
        events.extend(deltas.into_iter().map(delta));
        events.push(object! {"contentBlockStop": object! {"contentBlockIndex": index}});
    }
    events.push(object! {"messageStop": object! {"stopReason": body["stopReason"].text()}});
    events.push(object! {"metadata": body.without(&["output", "stopReason"])});
    events
}
