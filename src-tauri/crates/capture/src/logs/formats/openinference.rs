//! OpenInference's spans, which Arize and Phoenix use.

use toolroom_json::{Json, object};

use super::spans::numbered;
use crate::logs::exchange::{Exchange, dialect_of_reply};
use crate::logs::messages::{Generation, decoded, usage};

const WITHOUT_CONTENT: &str = "Some requests were traced without their messages. Unset `OPENINFERENCE_HIDE_INPUTS` \
    and the other `OPENINFERENCE_HIDE_` variables.";
const WITHOUT_TOOLS: &str = "The trace does not define the tools that are called, so their calls cannot be checked. \
    A span keeps only 128 attributes unless `OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT` is raised.";

pub(super) fn read(attributes: &Json) -> Option<Result<Exchange, &'static str>> {
    if attributes["openinference"]["span"]["kind"].text() != "LLM" {
        return None;
    }
    // Around a provider's SDK, the input and the output are the provider's own bodies.
    let (request, reply) = (decoded(&attributes["input"]["value"]), decoded(&attributes["output"]["value"]));
    if request.has("model")
        && (reply.is_null() || dialect_of_reply(&reply).is_some())
        && let Some(exchange) = Exchange::guessed(request, &reply)
    {
        return Some(Ok(exchange.answered(None, &reply)));
    }
    let (own, counts) = (&attributes["llm"], &attributes["llm"]["token_count"]);
    let sent = messages(&own["input_messages"]);
    if sent.is_null() {
        return Some(Err(WITHOUT_CONTENT));
    }
    let generation = Generation {
        model: own["model_name"].clone(),
        messages: sent,
        tools: Json::Array(
            numbered(&own["tools"]).iter().map(|one| one["tool"]["json_schema"].clone()).collect(),
        ),
        output: messages(&own["output_messages"]),
        finish_reason: own["finish_reason"].clone(),
        usage: usage([
            &counts["prompt"],
            &counts["completion"],
            &counts["prompt_details"]["cache_read"],
            &counts["prompt_details"]["cache_write"],
        ]),
        ..Generation::default()
    };
    Some(generation.rebuild(WITHOUT_TOOLS))
}

fn messages(list: &Json) -> Json {
    let inner =
        |list: &Json, key: &str| Json::Array(numbered(list).iter().map(|one| one[key].clone()).collect());
    let message = |message: &Json| {
        object! {
            "role": message["role"].clone(),
            "content": message.get("content").cloned().unwrap_or_else(|| inner(&message["contents"], "message_content")),
            "tool_calls": inner(&message["tool_calls"], "tool_call"),
            "tool_call_id": message["tool_call_id"].clone(),
        }
    };
    let all: Vec<_> = inner(list, "message").items().iter().map(message).collect();
    Some(all).filter(|all| !all.is_empty()).into()
}
