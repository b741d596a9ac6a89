//! The spans of Vercel's AI SDK.

use toolroom_json::object;

use super::{Advice, Attributes, Kind, Traced};
use crate::logs::formats::generation::{Generation, usage};
use crate::logs::formats::messages::decoded;

static ADVICE: Advice = Advice {
    without_content: "Some requests were traced without their messages. In `experimental_telemetry`, leave \
        `recordInputs` and `recordOutputs` on.",
    without_tools: "The trace does not define the tools that are called, so their calls cannot be checked. A current \
        version of the AI SDK writes them to `ai.prompt.tools`.",
};

pub(super) fn read(span: &Attributes) -> Traced {
    let own = &span.values["ai"];
    let (prompt, response, counts) = (&own["prompt"], &own["response"], &own["usage"]);
    let operation = span.account.string(&own["operationId"]).unwrap_or(span.span_name);
    let kind = match operation.rsplit_once("ai.").map(|(_, operation)| operation) {
        _ if prompt.has("messages") => Some(Kind::Request),
        Some(inner) if inner.ends_with(".doGenerate") || inner.ends_with(".doStream") => Some(Kind::Request),
        Some("generateText" | "generateObject" | "streamText" | "streamObject") => Some(Kind::Wrapper),
        Some("toolCall") => Some(Kind::Tool),
        _ => None,
    };
    let (text, calls) = (span.take(response.any(&["text", "object"])), span.take(&response["toolCalls"]));
    let output = (!text.is_null() || !calls.is_null())
        .then(|| object! { "role": "assistant", "content": text, "tool_calls": decoded(&calls) });
    let counts = [
        counts.any(&["inputTokens", "promptTokens"]),
        counts.any(&["outputTokens", "completionTokens"]),
        &counts["cachedInputTokens"],
        &counts["inputTokenDetails"]["cacheWriteTokens"],
    ];
    let generation = Generation {
        model: span.take(&own["model"]["id"]),
        messages: span.take(&prompt["messages"]),
        tools: span.take(&prompt["tools"]),
        output: output.into(),
        finish_reason: span.take(&response["finishReason"]),
        usage: usage(counts.map(|count| span.account.take(count))),
        ..Generation::default()
    };
    let run = &own["toolCall"];
    Traced {
        kind,
        advice: Some(&ADVICE),
        generation,
        tool: span.take(&run["name"]),
        call: span.take(&run["id"]),
        output: span.take(&run["result"]),
        ..Traced::default()
    }
}
