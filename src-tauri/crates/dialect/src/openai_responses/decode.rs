use toolroom_json::Json;
use toolroom_model::conversation::{Block, Call, CallKind, Content, Reply, Stop, Usage};

use super::PROVIDER_DEFINED;
use crate::decode::{CUT_OFF, call, joined_text, string_arguments, total};

/// There is no stop reason: the status and the items say what happened.
pub(super) fn decode(body: &Json) -> Option<Reply> {
    let Json::Array(items) = &body["output"] else { return None };
    let refusal =
        items.iter().flat_map(|item| item["content"].items()).find_map(|part| part["refusal"].as_str());
    let (stop, detail) = match (body["status"].text(), body["incomplete_details"]["reason"].text()) {
        ("incomplete", "content_filter") => (Stop::Refused, Some("A content filter stopped the reply.")),
        ("incomplete", _) => (Stop::CutOff, None),
        ("failed" | "cancelled", _) => {
            (Stop::Failed, body["error"]["message"].as_str().or(Some("The response did not complete.")))
        }
        _ if refusal.is_some() => (Stop::Refused, refusal),
        _ => (Stop::Done, None),
    };
    let usage = &body["usage"];
    Some(Reply {
        blocks: items.iter().map(block).collect(),
        stop,
        detail: detail.map(str::to_owned),
        usage: usage.is_object().then(|| Usage {
            input: total(usage, &["input_tokens"]),
            cached: total(&usage["input_tokens_details"], &["cached_tokens"]),
            written: total(&usage["input_tokens_details"], &["cache_write_tokens"]),
            output: total(usage, &["output_tokens"]),
            thinking: total(&usage["output_tokens_details"], &["reasoning_tokens"]),
            ..Usage::default()
        }),
        ..Reply::default()
    })
}

pub(super) fn block(item: &Json) -> Block {
    let kind = item["type"].text();
    let payload = || item.without(&["type", "id", "call_id", "status"]);
    let tool = kind.strip_suffix("_call").unwrap_or(kind);
    // A shell in OpenAI's own container, or a search on its side, is answered in the same reply.
    let hosted =
        item["environment"]["type"].text().starts_with("container") || item["execution"].text() == "server";
    // A result quotes `call_id`, never the item's `id`.
    let answerable = |kind, arguments| Call {
        kind,
        problem: (item["status"].text() == "incomplete").then(|| CUT_OFF.to_owned()),
        ..call(&item["call_id"], &item["name"], arguments)
    };
    let content = match kind {
        "message" => Content::Text(joined_text(&item["content"])),
        "reasoning" => {
            let parts = item["summary"].items().iter().chain(item["content"].items());
            Content::Thinking(parts.map(|part| part["text"].text()).collect::<Vec<_>>().join("\n\n"))
        }
        "function_call" => Content::Call(answerable(CallKind::Custom, string_arguments(&item["arguments"]))),
        "custom_tool_call" => Content::Call(Call {
            freeform: true,
            ..answerable(CallKind::Custom, item["input"].text().to_owned())
        }),
        "mcp_approval_request" => Content::Call(Call {
            kind: CallKind::Approval,
            ..call(&item["id"], &item["name"], item["arguments"].text().to_owned())
        }),
        "tool_search_output" => Content::Search {
            query: String::new(),
            found: item["tools"].items().iter().map(|tool| tool["name"].text().to_owned()).collect(),
        },
        _ if !hosted && (PROVIDER_DEFINED.contains(&tool) || item["execution"].text() == "client") => {
            Content::Call(Call {
                name: tool.to_owned(),
                ..answerable(CallKind::ProviderDefined, payload().compact())
            })
        }
        _ if kind.ends_with("_call")
            || kind.ends_with("_output")
            || matches!(kind, "mcp_list_tools" | "program") =>
        {
            Content::server(tool, &payload())
        }
        _ => Content::Unknown(kind.to_owned()),
    };
    Block::new(content, item)
}
