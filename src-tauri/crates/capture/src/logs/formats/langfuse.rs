//! Langfuse's observations: a downloaded trace, an export, a page of its API, or the spans that its SDK sends.

use toolroom_json::{Json, object};
use toolroom_model::conversation::Usage;

use super::{Format, Found, LogReader};
use crate::logs::exchange::{Exchange, dialect_of_reply, failure};
use crate::logs::messages::{Generation, decoded, usage};

pub(super) static FORMAT: Format = Format {
    name: "a Langfuse export",
    recognises: |record| observations(record).iter().any(|one| one.has("type") && !one.any(&TRACE).is_null()),
    needs_several: false,
    reader: || Box::new(Langfuse),
};

const TRACE: [&str; 2] = ["traceId", "trace_id"];
const START: [&str; 2] = ["startTime", "start_time"];
const WITHOUT_CONTENT: &str = "Some generations have no input. Export the observations with their input and output, \
    and leave `capture_input` on in the SDK.";
const WITHOUT_TOOLS: &str = "The export does not define the tools that are called, so their calls cannot be \
    checked. Put `tools` beside `messages` in each generation's input, or import the tools on their own.";

/// A downloaded trace lists its observations twice, and those inside `trace` have no content.
fn observations(record: &Json) -> &[Json] {
    record.get("observations").or(record.get("data")).unwrap_or(record).items()
}

struct Langfuse;

impl LogReader for Langfuse {
    fn read(&mut self, record: &Json, found: &mut Found) {
        let mut generations: Vec<_> = observations(record).iter().filter(|one| is_generation(one)).collect();
        generations.sort_by_key(|one| one.any(&START).text());
        for generation in generations {
            match exchange(generation) {
                Ok(exchange) => found.add(exchange.at(generation.any(&START))),
                Err(advice) => found.notes.add(advice),
            }
        }
    }
}

/// The AI SDK's outer spans count as generations too, and only repeat the requests inside them.
fn is_generation(observation: &Json) -> bool {
    let name = observation["name"].text();
    let is_outer =
        ["ai.generate", "ai.stream"].iter().any(|start| name.contains(start)) && !name.contains(".do");
    observation["type"].text().eq_ignore_ascii_case("generation") && !is_outer
}

pub(super) fn read_span(attributes: &Json) -> Option<Result<Exchange, &'static str>> {
    let mut observation = attributes["langfuse"]["observation"].clone();
    observation.set("model", observation["model"]["name"].clone());
    (is_generation(&observation) && observation.has("input")).then(|| exchange(&observation))
}

fn exchange(generation: &Json) -> Result<Exchange, &'static str> {
    let (mut input, output) = (decoded(&generation["input"]), decoded(&generation["output"]));
    if input.is_null() {
        return Err(WITHOUT_CONTENT);
    }
    let model = generation.any(&["model", "providedModelName", "provided_model_name"]);
    if input.is_object() && !input.has("model") {
        input.set("model", model.clone());
    }
    let providers = dialect_of_reply(&output).filter(|_| !output.any(&["usage", "usageMetadata"]).is_null());
    if let Some(exchange) = providers.and_then(|_| Exchange::guessed(input.clone(), &output)) {
        return Ok(exchange.answered(None, &output));
    }
    let metadata = decoded(&generation["metadata"]);
    let said = [&output["choices"].first()["message"], &output["output"], &output]
        .into_iter()
        .find(|one| !one.is_null());
    let rebuilt = Generation {
        model: model.clone(),
        system: input.any(&["system", "instructions"]).clone(),
        tools: input.get("tools").unwrap_or(&metadata["tools"]).clone(),
        messages: Some(input.any(&["messages", "contents", "input"]))
            .filter(|one| !one.is_null())
            .unwrap_or(&input)
            .clone(),
        output: said.map(as_message).into(),
        finish_reason: generation["modelParameters"]["finishReason"].clone(),
        usage: counts(&decoded(generation.any(&["usageDetails", "usage_details", "usage"]))),
    };
    let mut exchange = rebuilt.rebuild(WITHOUT_TOOLS)?;
    if generation["level"].text() == "ERROR" {
        let message = generation.any(&["statusMessage", "status_message"]).as_str();
        exchange.reply = Some(failure(message.unwrap_or("The request failed.")));
    }
    Ok(exchange)
}

/// Some integrations log only the parts of a reply.
fn as_message(output: &Json) -> Json {
    let is_parts = matches!(output, Json::Array(parts) if parts.iter().all(|part| part.has("type") && !part.has("role")));
    if is_parts {
        object! { "role": "assistant", "content": output.clone() }
    } else {
        output.clone()
    }
}

/// Langfuse splits the tokens into kinds that do not overlap, each with `input` or `output` in its name.
fn counts(details: &Json) -> Option<Usage> {
    if details.has("prompt_tokens") {
        let cache = &details["prompt_tokens_details"];
        return usage([
            &details["prompt_tokens"],
            &details["completion_tokens"],
            &cache["cached_tokens"],
            &cache["cache_write_tokens"],
        ]);
    }
    let sum = |words: &[&str]| {
        let named = details.members().iter().filter(|(kind, _)| words.iter().any(|word| kind.contains(word)));
        Json::from(named.filter_map(|(_, tokens)| tokens.as_count()).reduce(u32::saturating_add))
    };
    usage([
        &sum(&["input"]),
        &sum(&["output"]),
        &sum(&["cached", "cache_read"]),
        &sum(&["cache_creation", "cache_write"]),
    ])
    .filter(|usage| usage.input > 0)
}
