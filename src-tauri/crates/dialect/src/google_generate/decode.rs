use toolroom_json::Json;
use toolroom_model::conversation::{Block, Content, Reply, Stop, Usage};

use crate::decode::{call, total};

pub(super) fn decode(body: &Json) -> Option<Reply> {
    let (candidate, usage) = (body["candidates"].first(), body.any(&["usageMetadata", "usage_metadata"]));
    let blocked = body["promptFeedback"]["blockReason"].as_str();
    if candidate.is_null() && blocked.is_none() && usage.is_null() {
        return None;
    }
    let reason = blocked.unwrap_or(candidate.any(&["finishReason", "finish_reason"]).text());
    let stop = match reason {
        _ if blocked.is_some() => Stop::Refused,
        "" | "STOP" => Stop::Done,
        "MAX_TOKENS" => Stop::CutOff,
        "CONTINUATION" => Stop::Paused,
        "RECITATION" | "BLOCKLIST" | "SPII" | "LANGUAGE" => Stop::Refused,
        _ if reason.ends_with("SAFETY") || reason.ends_with("PROHIBITED_CONTENT") => Stop::Refused,
        _ => Stop::Failed,
    };
    let said =
        candidate["finishMessage"].as_str().map_or_else(|| ".".to_owned(), |message| format!(": {message}"));
    let thinking = total(usage, &["thoughtsTokenCount", "thoughts_token_count"]);
    Some(Reply {
        blocks: candidate["content"]["parts"].items().iter().map(block).collect(),
        stop,
        detail: (!matches!(stop, Stop::Done | Stop::CutOff))
            .then(|| format!("Gemini stopped with {reason}{said}")),
        // Google's SDK for Python writes its replies in snake case.
        usage: (usage.has("promptTokenCount") || usage.has("prompt_token_count")).then(|| Usage {
            input: total(usage, &["promptTokenCount", "prompt_token_count"]),
            cached: total(usage, &["cachedContentTokenCount", "cached_content_token_count"]),
            output: total(usage, &["candidatesTokenCount", "candidates_token_count"])
                .saturating_add(thinking),
            thinking,
            extra_input: total(usage, &["toolUsePromptTokenCount", "tool_use_prompt_token_count"]),
            ..Usage::default()
        }),
        continuation: candidate["continuationToken"].as_str().map(str::to_owned),
        ..Reply::default()
    })
}

pub(super) fn block(part: &Json) -> Block {
    let function = part.any(&["functionCall", "function_call"]);
    let payload = part.without(&["thoughtSignature", "thought"]);
    let content = match (part["text"].as_str(), payload.members().first()) {
        _ if function.is_object() => {
            let arguments = if function.has("args") { function["args"].compact() } else { "{}".to_owned() };
            Content::Call(call(&function["id"], &function["name"], arguments))
        }
        (Some(text), _) if part["thought"].is_true() => Content::Thinking(text.to_owned()),
        (Some(text), _) => Content::Text(text.to_owned()),
        (None, None) => Content::Thinking(String::new()),
        (None, Some((key, detail))) => match key.as_str() {
            "executableCode" | "codeExecutionResult" | "toolCall" | "toolResponse" => {
                Content::server(key, detail)
            }
            _ => Content::Unknown(key.clone()),
        },
    };
    Block::new(content, part)
}
