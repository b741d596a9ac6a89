//! OpenInference's spans, which Arize and Phoenix use.

use toolroom_json::Json;

use super::{Advice, Attributes, Kind, Traced, numbered};
use crate::logs::formats::generation::{Generation, fill, usage};
use crate::logs::formats::messages::decoded;

static ADVICE: Advice = Advice {
    without_content: "Some requests were traced without their messages. Unset `OPENINFERENCE_HIDE_INPUTS` and the \
        other `OPENINFERENCE_HIDE_` variables.",
    without_tools: "The trace does not define the tools that are called, so their calls cannot be checked. A span \
        keeps only 128 attributes unless `OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT` is raised.",
};

pub(super) fn read(span: &Attributes) -> Traced {
    let (all, own) = (span.values, &span.values["llm"]);
    let kind = match span.account.text(&all["openinference"]["span"]["kind"]) {
        "LLM" => Some(Kind::Request),
        "TOOL" => Some(Kind::Tool),
        "AGENT" => Some(Kind::Agent),
        _ => None,
    };
    let (counts, details) = (&own["token_count"], &own["token_count"]["prompt_details"]);
    let counts = [&counts["prompt"], &counts["completion"], &details["cache_read"], &details["cache_write"]];
    let listed = inner(span.account.take(&own["tools"]), "tool");
    let mut generation = Generation {
        model: span.take(&own["model_name"]),
        messages: messages(span.account.take(&own["input_messages"])),
        tools: Json::Array(listed.iter().map(|tool| tool["json_schema"].clone()).collect()),
        output: messages(span.account.take(&own["output_messages"])),
        finish_reason: span.take(&own["finish_reason"]),
        usage: usage(counts.map(|count| span.account.take(count))),
        ..Generation::default()
    };
    fill(&mut generation.tools, decoded(&own["invocation_parameters"])["tools"].clone());
    let value = |key: &str| {
        span.account.take(&all[key]["mime_type"]);
        Some(span.take(&all[key]["value"])).filter(|value| value.text() != "__REDACTED__").into()
    };
    let mut input = value("input");
    // A completion has a prompt in place of messages, and its input is then the arguments of a function.
    if generation.messages.is_null()
        && decoded(&input).any(&["messages", "contents", "input"]).is_null()
        && own.has("prompts")
    {
        input = span.take(&own["prompts"]);
    }
    Traced {
        kind,
        advice: Some(&ADVICE),
        generation,
        input,
        output: value("output"),
        tool: span.take(&all["tool"]["name"]),
        call: span.take(all["tool"].get("id").unwrap_or(&all["tool_call"]["id"])),
        note: None,
    }
}

/// Each item of a list has its fields under one more key.
fn inner(list: &Json, key: &str) -> Vec<Json> {
    numbered(list).iter().map(|item| item[key].clone()).collect()
}

fn messages(list: &Json) -> Json {
    let message = |given: Json| {
        let mut message = given.without(&["contents", "tool_calls"]);
        let parts = inner(&given["contents"], "message_content").into_iter().map(|mut part| {
            let url = part["image"]["image"]["url"].clone();
            if !url.is_null() {
                part = toolroom_json::object! { "type": "image_url", "image_url": url };
            }
            part
        });
        fill(message.entry("content"), Vec::from_iter(parts).into());
        message.set("tool_calls", inner(&given["tool_calls"], "tool_call"));
        message
    };
    let all: Vec<_> = inner(list, "message").into_iter().map(message).collect();
    Some(all).filter(|all| !all.is_empty()).into()
}
