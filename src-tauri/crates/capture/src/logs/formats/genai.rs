//! OpenTelemetry's conventions for generative AI, and the numbered attributes that OpenLLMetry wrote before them.

use toolroom_json::Json;

use super::spans::numbered;
use crate::logs::exchange::Exchange;
use crate::logs::messages::{Generation, decoded, usage};

const WITHOUT_CONTENT: &str = "Some requests were traced without their messages. Set \
    `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only` and \
    `OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental`, or for OpenLLMetry `TRACELOOP_TRACE_CONTENT=true`.";
const WITHOUT_TOOLS: &str = "The trace does not define the tools that are called, so their calls cannot be checked. \
    Use instrumentation that writes `gen_ai.tool.definitions`, or import the tools on their own.";

/// The conventions have had both names for tokens that are written to the cache.
const WRITTEN: [&str; 2] = ["cache_write", "cache_creation"];

pub(super) fn read(attributes: &Json) -> Option<Result<Exchange, &'static str>> {
    let (own, older) = (&attributes["gen_ai"], &attributes["llm"]["request"]);
    let operation = own["operation"]["name"].as_str().or(older["type"].as_str());
    let is_request =
        matches!(operation, Some("chat" | "generate_content" | "text_completion" | "completion"));
    let messages = own["input"].get("messages").cloned().unwrap_or_else(|| older_messages(&own["prompt"]));
    if messages.is_null() {
        return is_request.then_some(Err(WITHOUT_CONTENT));
    }
    // An agent's span repeats the messages of the requests inside it.
    if !is_request && operation.is_some() {
        return None;
    }
    let counts = &own["usage"];
    let generation = Generation {
        model: own["request"].get("model").unwrap_or(&own["response"]["model"]).clone(),
        system: own["system_instructions"].clone(),
        messages,
        tools: own["tool"].get("definitions").cloned().unwrap_or_else(|| older_tools(&older["functions"])),
        output: own["output"].get("messages").cloned().unwrap_or_else(|| older_messages(&own["completion"])),
        finish_reason: decoded(&own["response"]["finish_reasons"]),
        usage: usage([
            counts.any(&["input_tokens", "prompt_tokens"]),
            counts.any(&["output_tokens", "completion_tokens"]),
            input_tokens(counts, &["cache_read"]),
            input_tokens(counts, &WRITTEN),
        ]),
    };
    Some(generation.rebuild(WITHOUT_TOOLS))
}

/// The count of the first of `kinds` that is there, as `KIND.input_tokens` or as OpenLLMetry's `KIND_input_tokens`.
fn input_tokens<'a>(counts: &'a Json, kinds: &[&str]) -> &'a Json {
    let spellings = |kind: &&str| [&counts[kind]["input_tokens"], &counts[&format!("{kind}_input_tokens")]];
    kinds.iter().flat_map(spellings).find(|count| !count.is_null()).unwrap_or(&Json::Null)
}

fn older_messages(list: &Json) -> Json {
    let mut messages = numbered(list);
    for message in &mut messages {
        message.set("tool_calls", numbered(&message["tool_calls"]));
    }
    Some(messages).filter(|messages| !messages.is_empty()).into()
}

fn older_tools(list: &Json) -> Json {
    let tool = |function: Json| {
        let mut tool = function.without(&["parameters", "input_schema"]);
        tool.set("parameters", decoded(function.any(&["parameters", "input_schema"])));
        tool
    };
    Json::Array(numbered(list).into_iter().map(tool).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cache_writes_are_read_under_each_name() {
        for counts in [
            r#"{"cache_write": {"input_tokens": 300}}"#,
            r#"{"cache_creation": {"input_tokens": 300.0}}"#,
            r#"{"cache_creation_input_tokens": "300"}"#,
        ] {
            assert_eq!(input_tokens(&Json::parse(counts).unwrap(), &WRITTEN).as_count(), Some(300));
        }
    }
}
