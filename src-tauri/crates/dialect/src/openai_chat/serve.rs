use toolroom_json::{Json, object};
use toolroom_model::conversation::Content;

use crate::openai;
use crate::serve::{Outgoing, Serve, streams_if_asked};

pub(super) const SERVE: Serve = Serve {
    body,
    events,
    delivery: |_, body| streams_if_asked(body, None, Some("[DONE]")),
    error: openai::error,
    is_result: |message| matches!(message["role"].text(), "tool" | "function"),
    set_result: |message, answer| message.set("content", &*answer.text),
};

fn body(out: &Outgoing) -> Json {
    let items = out.items(|_, content| {
        let Content::Call(call) = content else { return None };
        Some(object! {"id": &*call.id, "type": "function", "function": object! {"name": &*call.name, "arguments": &*call.arguments}})
    });
    // The other items are fields of the message, such as a compatible server's thinking.
    let (calls, fields): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.has("function") || item.has("custom"));
    let mut message = object! {"role": "assistant", "tool_calls": (!calls.is_empty()).then_some(calls)};
    message.set("content", Some(out.reply.text()).filter(|text| !text.is_empty()));
    fields.iter().for_each(|field| message.merge(field));
    let (usage, reason) = (out.usage(), out.stop(["stop", "tool_calls", "length", "content_filter"]));
    object! {
        "id": format!("chatcmpl-{}", out.id), "object": "chat.completion", "created": Json::Number(out.created.to_string()),
        "model": out.model,
        "choices": vec![object! {"index": 0u32, "message": message, "finish_reason": reason}],
        "usage": object! {
            "prompt_tokens": usage.input, "completion_tokens": usage.output, "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": object! {"cached_tokens": usage.cached},
            "completion_tokens_details": object! {"reasoning_tokens": usage.thinking},
        },
    }
}

fn events(body: Json, _: &Outgoing) -> Vec<Json> {
    let choice = body["choices"].first();
    let chunk = |delta: Json, is_last: bool| {
        let mut own = object! {"index": 0u32, "delta": delta};
        own.set("finish_reason", is_last.then(|| choice["finish_reason"].text()));
        let mut chunk = body.without(if is_last { &[] } else { &["usage"] });
        chunk.merge(&object! {"object": "chat.completion.chunk", "choices": vec![own]});
        chunk
    };
    let call = |(call, index): (&Json, u32)| {
        let mut call = call.clone();
        call.set("index", index);
        chunk(object! {"tool_calls": vec![call]}, false)
    };
    let calls = choice["message"]["tool_calls"].items().iter().zip(0..).map(call);
    let opening = chunk(choice["message"].without(&["tool_calls"]), false);
    [opening].into_iter().chain(calls).chain([chunk(Json::EMPTY, true)]).collect()
}
