use crate::conversation::{Block, Call, Content, Reply, Stop, Usage};
use crate::dialect::decode::{call, joined_text, total};
use crate::json::Json;

/// Where compatible servers put thinking: Ollama, llama.cpp and vLLM, and OpenRouter.
const THINKING: [&str; 3] = ["reasoning", "reasoning_content", "reasoning_details"];

pub(super) fn decode(body: &Json) -> Option<Reply> {
    let choice = body["choices"].first();
    let message = choice.get("message")?;
    let refusal = message["refusal"].as_str().filter(|text| !text.is_empty());
    let (stop, detail) = match choice["finish_reason"].text() {
        _ if refusal.is_some() => (Stop::Refused, refusal),
        "length" => (Stop::CutOff, None),
        "content_filter" => (Stop::Refused, Some("A content filter stopped the reply.")),
        "error" => {
            (Stop::Failed, choice["error"]["message"].as_str().or(Some("The server reported an error.")))
        }
        _ => (Stop::Done, None),
    };
    let usage = &body["usage"];
    Some(Reply {
        blocks: blocks(message),
        stop,
        detail: detail.map(str::to_owned),
        usage: usage.is_object().then(|| Usage {
            input: total(usage, &["prompt_tokens"]),
            cached: total(&usage["prompt_tokens_details"], &["cached_tokens"]),
            written: total(&usage["prompt_tokens_details"], &["cache_write_tokens"]),
            output: total(usage, &["completion_tokens"]),
            thinking: total(&usage["completion_tokens_details"], &["reasoning_tokens"]),
        }),
        ..Reply::default()
    })
}

pub(super) fn blocks(message: &Json) -> Vec<Block> {
    // `annotations` and `audio` are output only: OpenAI's request type has no place for them as they are.
    let others =
        message.without(&["role", "content", "tool_calls", "function_call", "annotations", "audio", "index"]);
    let says_something =
        |(_, value): &&(String, Json)| !value.items().is_empty() && value.as_str() != Some("");
    let other = |(key, value): &(String, Json)| {
        let content = if THINKING.contains(&key.as_str()) {
            Content::Thinking(value.text().to_owned())
        } else {
            Content::Unknown(key.clone())
        };
        Block::new(content, &Json::Object(vec![(key.clone(), value.clone())]))
    };
    let text = Some(joined_text(&message["content"]))
        .filter(|text| !text.is_empty())
        .map(|text| Content::Text(text).into());
    let legacy = message["function_call"]
        .items()
        .iter()
        .map(|function| Content::Call(function_call(&Json::Null, function)).into());
    let calls = message["tool_calls"].items().iter().map(|entry| {
        let content = match entry.get("custom").filter(|custom| custom.is_object()) {
            Some(custom) => Call {
                freeform: true,
                ..call(&entry["id"], &custom["name"], custom["input"].text().to_owned())
            },
            None => function_call(&entry["id"], &entry["function"]),
        };
        Block::new(Content::Call(content), &entry.without(&["index"]))
    });
    others.members().iter().filter(says_something).map(other).chain(text).chain(legacy).chain(calls).collect()
}

fn function_call(id: &Json, function: &Json) -> Call {
    // A few servers send the arguments as an object, not as a string.
    let arguments =
        function.get("arguments").filter(|arguments| !arguments.is_null()).map(Json::text_or_json);
    call(id, &function["name"], arguments.unwrap_or_default())
}
