use toolroom_json::{Json, object};
use toolroom_model::conversation::Content;
use toolroom_model::tool::Answer;

use crate::google;
use crate::serve::{Delivery, Outgoing, Serve, object_arguments};

const RESULT: [&str; 2] = ["functionResponse", "function_response"];

pub(super) const SERVE: Serve = Serve {
    body,
    // Each event is a partial reply, so the whole can be the only one.
    events: |body, _| vec![body],
    delivery,
    error: google::error,
    is_result: |part| !part.any(&RESULT).is_null(),
    set_result,
};

fn body(out: &Outgoing) -> Json {
    let parts = out.items(|_, content| match content {
        Content::Text(text) => Some(object! {"text": &**text}),
        // The agent sends this call back, perhaps to Gemini, which refuses one without a signature.
        Content::Call(call) => Some(object! {
            "functionCall": object! {"id": &*call.id, "name": &*call.name, "args": object_arguments(&call.arguments)},
            "thoughtSignature": google::UNSIGNED,
        }),
        _ => None,
    });
    let (usage, reason) = (out.usage(), out.stop(["STOP", "STOP", "MAX_TOKENS", "SAFETY"]));
    object! {
        "candidates": vec![object! {"content": object! {"role": "model", "parts": parts}, "finishReason": reason, "index": 0u32}],
        "usageMetadata": object! {
            "promptTokenCount": usage.input, "cachedContentTokenCount": usage.cached,
            "candidatesTokenCount": usage.output.saturating_sub(usage.thinking), "thoughtsTokenCount": usage.thinking,
            "totalTokenCount": usage.input + usage.output,
        },
        "modelVersion": out.model, "responseId": out.id,
    }
}

fn delivery(url: &str, _: &Json) -> Delivery {
    match (url.contains(":streamGenerateContent"), url.contains("alt=sse")) {
        (true, true) => Delivery::Events { named_by: None, last: None },
        (true, false) => Delivery::Array,
        (false, _) => Delivery::Whole,
    }
}

fn set_result(part: &mut Json, answer: &Answer) {
    let key = if part.has(RESULT[0]) { RESULT[0] } else { RESULT[1] };
    part.entry(key).set("response", google::response_object(answer).0);
}
