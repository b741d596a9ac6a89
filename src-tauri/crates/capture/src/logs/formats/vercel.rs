//! The spans of Vercel's AI SDK.

use toolroom_json::{Json, object};

use crate::logs::exchange::Exchange;
use crate::logs::messages::{Generation, decoded, usage};

const WITHOUT_CONTENT: &str = "Some requests were traced without their messages. In `experimental_telemetry`, leave \
    `recordInputs` and `recordOutputs` on.";
const WITHOUT_TOOLS: &str = "The trace does not define the tools that are called, so their calls cannot be checked. \
    A current version of the AI SDK writes them to `ai.prompt.tools`.";

pub(super) fn read(attributes: &Json) -> Option<Result<Exchange, &'static str>> {
    let own = &attributes["ai"];
    let (prompt, response, counts) = (&own["prompt"], &own["response"], &own["usage"]);
    if !prompt.has("messages") {
        let is_request =
            [".doGenerate", ".doStream"].iter().any(|end| own["operationId"].text().ends_with(end));
        return is_request.then_some(Err(WITHOUT_CONTENT));
    }
    let text = response.any(&["text", "object"]);
    let output = (!text.is_null() || response.has("toolCalls")).then(|| {
        object! { "role": "assistant", "content": text.clone(), "tool_calls": decoded(&response["toolCalls"]) }
    });
    let generation = Generation {
        model: own["model"]["id"].clone(),
        messages: prompt["messages"].clone(),
        tools: prompt["tools"].clone(),
        output: output.into(),
        finish_reason: response["finishReason"].clone(),
        usage: usage([
            counts.any(&["inputTokens", "promptTokens"]),
            counts.any(&["outputTokens", "completionTokens"]),
            &counts["cachedInputTokens"],
            &counts["inputTokenDetails"]["cacheWriteTokens"],
        ]),
        ..Generation::default()
    };
    Some(generation.rebuild(WITHOUT_TOOLS))
}
