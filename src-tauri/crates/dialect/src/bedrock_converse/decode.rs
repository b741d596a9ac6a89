use toolroom_json::{Json, object};
use toolroom_model::conversation::{Block, Content, Reply, Stop, Usage};

use crate::decode::{call, joined_text, settle_arguments, total};

pub(super) fn decode(body: &Json) -> Option<Reply> {
    let blocks = match &body["output"]["message"] {
        Json::Null if !body.has("stopReason") => return None,
        message => message["content"].items(),
    };
    let (stop, detail) = match body["stopReason"].text() {
        "max_tokens" => (Stop::CutOff, None),
        "model_context_window_exceeded" => {
            (Stop::CutOff, Some("The reply filled the model's context window."))
        }
        "guardrail_intervened" => (Stop::Refused, Some("A guardrail stopped the reply.")),
        "content_filtered" => (Stop::Refused, Some("A content filter stopped the reply.")),
        "malformed_tool_use" => (Stop::Failed, Some("The model wrote a malformed call. Retry.")),
        "malformed_model_output" => (Stop::Failed, Some("The model's output was malformed. Retry.")),
        _ => (Stop::Done, None),
    };
    let usage = &body["usage"];
    Some(Reply {
        blocks: blocks.iter().map(block).collect(),
        stop,
        detail: detail.map(str::to_owned),
        usage: usage.is_object().then(|| Usage {
            // `inputTokens` leaves out what the cache served or took.
            input: total(usage, &["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"]),
            cached: total(usage, &["cacheReadInputTokens"]),
            written: total(usage, &["cacheWriteInputTokens"]),
            written_for_hour: (usage["cacheDetails"].items().iter())
                .find(|detail| detail["ttl"].text() == "1h")
                .map_or(0, |detail| total(detail, &["inputTokens"])),
            output: total(usage, &["outputTokens"]),
            ..Usage::default()
        }),
        ..Reply::default()
    })
}

pub(super) fn block(block: &Json) -> Block {
    let (kind, value) = super::read::member(block);
    let content = match kind {
        // Text has no raw form, so that the encoder can leave out blank text.
        "text" => return Content::Text(value.text().to_owned()).into(),
        "citationsContent" => Content::Text(joined_text(&value["content"])),
        "reasoningContent" => Content::Thinking(value["reasoningText"]["text"].text().to_owned()),
        "toolUse" => {
            let (raw, arguments) = settle_arguments(value, "input");
            let content = match value["type"].text() {
                "server_tool_use" => {
                    Content::Server { name: value["name"].text().to_owned(), detail: arguments }
                }
                _ => Content::Call(call(&value["toolUseId"], &value["name"], arguments)),
            };
            // Replies may say `"type": "tool_use"`, which a request has no place for.
            let raw = if matches!(content, Content::Call(_)) { raw.without(&["type"]) } else { raw };
            return Block::new(content, &object! {"toolUse": raw});
        }
        "toolResult" => Content::server(kind, &value["content"]),
        _ => Content::Unknown(kind.to_owned()),
    };
    Block::new(content, block)
}
