use toolroom_json::Json;
use toolroom_model::conversation::{Block, Content, Reply, Stop, Usage};

use crate::decode::{PARTIAL, call, joined_text, settle_arguments, total};

pub(super) fn decode(body: &Json) -> Option<Reply> {
    if !body.has("steps") && body["status"].as_str().is_none() {
        return None;
    }
    let (stop, detail) = match body["status"].text() {
        "incomplete" => (Stop::CutOff, None),
        "budget_exceeded" => (Stop::CutOff, Some("The interaction used up its budget.")),
        "requires_continuation" => {
            (Stop::Paused, Some("The provider paused a long turn. Send again to go on."))
        }
        "failed" | "cancelled" => (
            Stop::Failed,
            body["errors"].first()["message"].as_str().or(Some("The interaction did not complete.")),
        ),
        _ => (Stop::Done, None),
    };
    let usage = &body["usage"];
    Some(Reply {
        blocks: body["steps"]
            .items()
            .iter()
            .filter(|step| step["type"].text() != "user_input")
            .map(block)
            .collect(),
        stop,
        detail: detail.map(str::to_owned),
        usage: usage.is_object().then(|| Usage {
            input: total(usage, &["total_input_tokens"]),
            cached: total(usage, &["total_cached_tokens"]),
            output: total(usage, &["total_output_tokens", "total_thought_tokens"]),
            thinking: total(usage, &["total_thought_tokens"]),
            extra_input: total(usage, &["total_tool_use_tokens"]),
            ..Usage::default()
        }),
        continuation: body["continuation_token"].as_str().map(str::to_owned),
        ..Reply::default()
    })
}

pub(super) fn block(step: &Json) -> Block {
    let kind = step["type"].text();
    let (raw, arguments) = if kind == "function_call" || step.has(PARTIAL) {
        settle_arguments(step, "arguments")
    } else {
        (step.clone(), String::new())
    };
    let content = match kind {
        "model_output" => Content::Text(joined_text(&step["content"])),
        "thought" => Content::Thinking(joined_text(&step["summary"])),
        "function_call" => Content::Call(call(&step["id"], &step["name"], arguments)),
        "tool_search_result" => Content::Search {
            query: String::new(),
            found: step["result"].items().iter().map(|tool| tool["name"].text().to_owned()).collect(),
        },
        _ if kind.ends_with("_call") || kind.ends_with("_result") => {
            Content::server(kind, raw.any(&["arguments", "result"]))
        }
        _ => Content::Unknown(kind.to_owned()),
    };
    Block::new(content, &raw)
}
