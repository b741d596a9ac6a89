use toolroom_json::Json;
use toolroom_model::conversation::{Block, Call, Content, Reply, Stop, Usage};

use crate::decode::{call, joined_text, string_arguments, total};

/// Where compatible servers put thinking: Ollama, llama.cpp and vLLM, and OpenRouter.
const THINKING: [&str; 3] = ["reasoning", "reasoning_content", "reasoning_details"];
/// OpenAI's request type has no place for these fields of a reply as they are.
pub(super) const OUTPUT_ONLY: [&str; 3] = ["annotations", "audio", "index"];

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
    Some(Reply {
        blocks: blocks(message),
        stop,
        detail: detail.map(str::to_owned),
        usage: body["usage"].is_object().then(|| usage(&body["usage"])),
        ..Reply::default()
    })
}

fn usage(counts: &Json) -> Usage {
    let thinking = total(&counts["completion_tokens_details"], &["reasoning_tokens"]);
    // xAI leaves thinking out of `completion_tokens`, which shows in a total that is larger by just that much.
    let beyond =
        total(counts, &["total_tokens"]).checked_sub(total(counts, &["prompt_tokens", "completion_tokens"]));
    let uncounted = if beyond == Some(thinking) { thinking } else { 0 };
    Usage {
        input: total(counts, &["prompt_tokens"]),
        cached: total(&counts["prompt_tokens_details"], &["cached_tokens"]),
        written: total(&counts["prompt_tokens_details"], &["cache_write_tokens"]),
        output: total(counts, &["completion_tokens"]) + uncounted,
        thinking,
        ..Usage::default()
    }
}

pub(super) fn blocks(message: &Json) -> Vec<Block> {
    let others =
        message.without(&[&["role", "content", "tool_calls", "function_call"][..], &OUTPUT_ONLY].concat());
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
    let others = others.members().iter().filter(says_something).map(other);
    others.chain(other_parts(&message["content"])).chain(text).chain(legacy).chain(calls).collect()
}

fn function_call(id: &Json, function: &Json) -> Call {
    call(id, &function["name"], string_arguments(&function["arguments"]))
}

/// What a list of content parts holds besides text. Mistral puts its thinking there.
fn other_parts(content: &Json) -> Vec<Block> {
    let mut found = Vec::new();
    for part in content.items().iter().filter(|part| part.is_object() && !part.has("text")) {
        match (part["type"].text(), found.last_mut()) {
            ("thinking", Some(Content::Thinking(text))) => text.push_str(&joined_text(&part["thinking"])),
            ("thinking", _) => found.push(Content::Thinking(joined_text(&part["thinking"]))),
            (kind, _) => found.push(Content::Unknown(kind.to_owned())),
        }
    }
    found.into_iter().map(Block::from).collect()
}
