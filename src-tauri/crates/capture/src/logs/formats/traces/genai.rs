//! OpenTelemetry's conventions for generative AI, their older forms, and what frameworks add to them.

use toolroom_json::{Json, object};

use super::{Advice, Attributes, Kind, Traced, numbered};
use crate::logs::formats::generation::{Generation, fill, usage};
use crate::logs::formats::messages::decoded;

const WITHOUT_CONTENT: &str = "Some requests were traced without their messages. Set \
    `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only` and \
    `OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental`, or for OpenLLMetry `TRACELOOP_TRACE_CONTENT=true`.";
static ADVICE: Advice = Advice {
    without_content: WITHOUT_CONTENT,
    without_tools: "The trace does not define the tools that are called, so their calls cannot be checked. Use \
        instrumentation that writes `gen_ai.tool.definitions`, or import the tools on their own.",
};
static FOR_ANTHROPIC: Advice = Advice {
    without_content: "Some requests were traced without their messages. For the tracing in Anthropic's SDKs, set \
        `ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content`.",
    without_tools: "Anthropic's SDKs do not trace the definitions of tools, so their calls cannot be checked. Import \
        the tools on their own, or use `toolroom record`.",
};
static FOR_STRANDS: Advice = Advice {
    without_content: WITHOUT_CONTENT,
    without_tools: "The trace does not define the tools that are called, so their calls cannot be checked. For \
        Strands, add `gen_ai_tool_definitions` to `OTEL_SEMCONV_STABILITY_OPT_IN`.",
};
const TRUNCATED: &str = "Anthropic's SDK left some content out of the trace. Raise \
    `ANTHROPIC_OPEN_TELEMETRY_TRACES_MAX_CONTENT_BYTES` to get all of it.";

/// The conventions have had both names for tokens that are written to the cache.
const WRITTEN: [&str; 2] = ["cache_write", "cache_creation"];

pub(super) fn read(span: &Attributes) -> Traced {
    let (all, own, older) = (span.values, &span.values["gen_ai"], &span.values["llm"]["request"]);
    let generation = generation(span);
    let kind = match span.account.string(&own["operation"]["name"]).or(span.account.string(&older["type"])) {
        Some("chat" | "generate_content" | "text_completion" | "completion") => Some(Kind::Request),
        Some("execute_tool") => Some(Kind::Tool),
        Some("invoke_agent" | "create_agent") => Some(Kind::Agent),
        None if own["tool"].has("name") => Some(Kind::Tool),
        None if !generation.messages.is_null() => Some(Kind::Request),
        _ => None,
    };
    let advice = match own["provider"].get("name").unwrap_or(&own["system"]).text() {
        _ if all.has("anthropic") || span.span_name.starts_with("anthropic.messages.") => &FOR_ANTHROPIC,
        "strands-agents" => &FOR_STRANDS,
        _ => &ADVICE,
    };
    let results =
        [&own["tool"]["call"]["result"], &all["tool_response"], &all["anthropic"]["tool_result"]["content"]];
    // Before the conventions had attributes for each field, these two held the whole request and the whole reply.
    let whole = |key: &str| Some(&own[key]).filter(|text| text.as_str().is_some());
    Traced {
        kind,
        advice: Some(advice),
        generation,
        input: whole("prompt").cloned().into(),
        output: results.into_iter().find(|result| !result.is_null()).or(whole("completion")).cloned().into(),
        tool: span.take(&own["tool"]["name"]),
        call: span.take(&own["tool"]["call"]["id"]),
        note: all["anthropic"]["content"]["truncated"].is_true().then_some(TRUNCATED),
    }
}

fn generation(span: &Attributes) -> Generation {
    let (all, own, counts) = (span.values, &span.values["gen_ai"], &span.values["gen_ai"]["usage"]);
    let counts = [
        counts.any(&["input_tokens", "prompt_tokens"]),
        counts.any(&["output_tokens", "completion_tokens"]),
        input_tokens(counts, &["cache_read"]),
        input_tokens(counts, &WRITTEN),
    ];
    let mut generation = Generation {
        model: span.take(own["request"].get("model").unwrap_or(&own["response"]["model"])),
        system: span.take(&own["system_instructions"]),
        messages: span.take(&own["input"]["messages"]),
        tools: span.take(&own["tool"]["definitions"]),
        output: span.take(&own["output"]["messages"]),
        finish_reason: span.take(&own["response"]["finish_reasons"]),
        usage: usage(counts.map(|count| span.account.take(count))),
    };
    generation.fill_from(from_events(&decoded(span.account.take(&all["events"]))));
    generation.fill_from(Generation {
        messages: older_messages(span.account.take(&own["prompt"])),
        output: older_messages(span.account.take(&own["completion"])),
        tools: older_tools(span.account.take(&all["llm"]["request"]["functions"])),
        ..Generation::default()
    });
    fill(&mut generation.tools, pydantic_tools(&decoded(&all["model_request_parameters"])));
    generation
}

/// Google's ADK has attributes of its own beside these, with the objects that it passes to a model.
pub(super) fn read_adk(span: &Attributes) -> Traced {
    let own = &span.values["gcp"]["vertex"]["agent"];
    // Where there is no request, it writes an empty object.
    let object = |key: &str| Json::from(Some(span.take(&own[key])).filter(|value| value.text() != "{}"));
    let (input, mut output) = (object("llm_request"), object("llm_response"));
    fill(&mut output, span.take(&own["tool_response"]));
    let kind = (!input.is_null()).then_some(Kind::Request);
    Traced { kind, advice: Some(&ADVICE), input, output, ..Traced::default() }
}

/// The older conventions have an event for each message, and one for each alternative of the reply.
fn from_events(events: &Json) -> Generation {
    let mut generation = Generation::default();
    for event in events.items() {
        let body = event.get("gen_ai.event.content").map_or_else(|| event.clone(), decoded);
        let mut message = body.without(&["event.name", "gen_ai.system", "gen_ai.message.index"]);
        let Some(name) = event["event.name"].text().strip_prefix("gen_ai.") else { continue };
        if let Some(role) = name.strip_suffix(".message") {
            fill(message.entry("role"), role.into());
            generation.messages.list().push(message);
        } else if name == "choice" {
            let mut said = match &body["message"] {
                said @ Json::Object(_) => said.clone(),
                content => object! { "content": content.clone() },
            };
            said.merge(&object! { "role": "assistant", "finish_reason": body["finish_reason"].text() });
            generation.output.list().push(said);
        }
    }
    generation
}

/// Older versions of pydantic-ai have their tools only here, with fields that no model is sent.
fn pydantic_tools(parameters: &Json) -> Json {
    let tool = |tool: &Json| {
        object! {
            "name": tool["name"].clone(),
            "description": tool["description"].clone(),
            "parameters": tool["parameters_json_schema"].clone(),
            "strict": tool["strict"].clone(),
        }
    };
    Json::Array(
        ["function_tools", "output_tools"]
            .into_iter()
            .flat_map(|key| parameters[key].items())
            .map(tool)
            .collect(),
    )
}

/// The count of the first of `kinds` that is there, as `KIND.input_tokens` or as OpenLLMetry's `KIND_input_tokens`.
fn input_tokens<'a>(counts: &'a Json, kinds: &[&str]) -> &'a Json {
    let spellings = |kind: &&str| [&counts[kind]["input_tokens"], &counts[&format!("{kind}_input_tokens")]];
    kinds.iter().flat_map(spellings).find(|count| !count.is_null()).unwrap_or(&Json::Null)
}

/// OpenLLMetry numbers its attributes.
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
