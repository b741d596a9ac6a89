use toolroom_json::Json;
use toolroom_model::conversation::{AdvisorUsage, Block, Call, CallKind, Content, Reply, Stop, Usage};

use crate::decode::{call, settle_arguments, total};

/// `input_tokens` leaves out what the cache served or took.
const INPUT: [&str; 3] = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

pub(super) fn decode(body: &Json) -> Option<Reply> {
    let Json::Array(blocks) = &body["content"] else { return None };
    let explanation = body["stop_details"].any(&["explanation", "category"]).as_str();
    let (stop, detail) = match body["stop_reason"].text() {
        "pause_turn" => (Stop::Paused, Some("The provider paused a long turn. Send again to go on.")),
        "compaction" => {
            (Stop::Paused, Some("The provider has summarised the conversation. Send again to go on."))
        }
        "server_timeout" => (Stop::Failed, Some("The provider stopped the reply at its own time limit.")),
        "max_tokens" => (Stop::CutOff, None),
        "model_context_window_exceeded" => {
            (Stop::CutOff, Some("The reply filled the model's context window."))
        }
        "refusal" => (Stop::Refused, explanation.or(Some("The model declined to answer."))),
        "schema_enforcement_failed" => {
            (Stop::Failed, Some("The output could not be held to its strict schema. Retry."))
        }
        _ => (Stop::Done, None),
    };
    let usage = &body["usage"];
    Some(Reply {
        blocks: blocks.iter().map(block).collect(),
        stop,
        detail: detail.map(str::to_owned),
        usage: usage.is_object().then(|| Usage {
            input: total(usage, &INPUT),
            cached: total(usage, &["cache_read_input_tokens"]),
            written: total(usage, &["cache_creation_input_tokens"]),
            written_for_hour: total(&usage["cache_creation"], &["ephemeral_1h_input_tokens"]),
            output: total(usage, &["output_tokens"]),
            thinking: total(&usage["output_tokens_details"], &["thinking_tokens"]),
            extra_input: sum(iterations(usage, &BESIDE_THE_TOTALS), &INPUT),
            extra_output: sum(iterations(usage, &BESIDE_THE_TOTALS), &["output_tokens"]),
            advisor: advisor_usage(usage),
        }),
        container: body["container"]["id"].as_str().map(str::to_owned),
        ..Reply::default()
    })
}

const ADVISOR: &str = "advisor_message";
/// The totals in `usage` leave out the iterations of these types.
const BESIDE_THE_TOTALS: [&str; 2] = ["compaction", ADVISOR];

fn iterations<'a>(usage: &'a Json, types: &'a [&str]) -> impl Iterator<Item = &'a Json> {
    usage["iterations"].items().iter().filter(|iteration| types.contains(&iteration["type"].text()))
}

fn sum<'a>(counts: impl Iterator<Item = &'a Json>, keys: &[&str]) -> u32 {
    counts.map(|counts| total(counts, keys)).fold(0, u32::saturating_add)
}

fn advisor_usage(usage: &Json) -> Option<AdvisorUsage> {
    let advice = || iterations(usage, &[ADVISOR]);
    advice().next().map(|_| AdvisorUsage {
        input: sum(advice(), &INPUT),
        cached: sum(advice(), &["cache_read_input_tokens"]),
        written: sum(advice(), &["cache_creation_input_tokens"]),
        written_for_hour: sum(advice().map(|one| &one["cache_creation"]), &["ephemeral_1h_input_tokens"]),
        output: sum(advice(), &["output_tokens"]),
    })
}

pub(super) fn block(block: &Json) -> Block {
    let kind = block["type"].text();
    if kind.ends_with("tool_use") {
        let (raw, arguments) = settle_arguments(block, "input");
        let toolset = block["toolset_name"].as_str().map(str::to_owned);
        let content = match kind {
            "tool_use" => Content::Call(Call {
                kind: if toolset.is_some() { CallKind::ProviderDefined } else { CallKind::Custom },
                toolset,
                ..call(&block["id"], &block["name"], arguments)
            }),
            _ => Content::Server { name: block["name"].text().to_owned(), detail: arguments },
        };
        return Block::new(content, &raw);
    }
    let references = &block["content"]["tool_references"];
    let content = match kind {
        "text" => Content::Text(block["text"].text().to_owned()),
        "thinking" | "redacted_thinking" => Content::Thinking(block["thinking"].text().to_owned()),
        _ if !references.is_null() => Content::Search {
            query: String::new(),
            found: references.items().iter().map(|found| found["tool_name"].text().to_owned()).collect(),
        },
        _ if kind.ends_with("tool_result") => Content::server(kind, &block["content"]),
        _ => Content::Unknown(kind.to_owned()),
    };
    Block::new(content, block)
}
