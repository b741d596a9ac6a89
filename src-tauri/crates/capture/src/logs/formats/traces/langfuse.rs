//! Langfuse's observations: a downloaded trace, an export, a page of its API, or the spans that its SDK sends.

use toolroom_json::{Account, Json, object};
use toolroom_model::conversation::Usage;

use super::{Advice, Attributes, Kind, Span, Traced, Traces, nested};
use crate::logs::formats::generation::{Generation, usage};
use crate::logs::formats::messages::decoded;
use crate::logs::formats::{Format, Found, LogReader};

pub(in crate::logs::formats) static FORMAT: Format = Format {
    name: "a Langfuse export",
    recognises: |record| observations(record).iter().any(|one| one.has("type") && !one.any(&TRACE).is_null()),
    needs_several: false,
    reader: || Box::<Observations>::default(),
};

const TRACE: [&str; 2] = ["traceId", "trace_id"];

static ADVICE: Advice = Advice {
    without_content: "Some generations have no messages in their input. Export the observations with their input \
        and output, and leave `capture_input` on in the SDK.",
    without_tools: "The export does not define the tools that are called, so their calls cannot be checked. Put \
        `tools` beside `messages` in each generation's input, or import the tools on their own.",
};

/// A downloaded trace lists its observations twice, and those inside `trace` may have no content.
fn observations(record: &Json) -> &[Json] {
    record
        .get("observations")
        .or(record["trace"].get("observations"))
        .or(record.get("data"))
        .unwrap_or(record)
        .items()
}

#[derive(Default)]
struct Observations(Traces);

impl LogReader for Observations {
    fn read(&mut self, record: &Json, account: &Account, found: &mut Found) {
        for observation in observations(account.take(record)) {
            self.0.add(observation.any(&TRACE).text(), span_of(observation));
        }
        self.0.end_record(found);
    }

    fn finish(&mut self, found: &mut Found) {
        self.0.finish(found);
    }
}

/// The span that an observation was made of. Langfuse keeps its attributes in the metadata, but for those that it
/// has moved to fields of its own. Those go back to where its SDK has them.
fn span_of(observation: &Json) -> Span {
    let metadata = decoded(&observation["metadata"]);
    let is_error = observation["level"].text() == "ERROR";
    let message = observation.any(&["statusMessage", "status_message"]).as_str();
    let field = |keys: &[&str]| observation.any(keys).clone();
    let mut attributes = nested(&decoded(&metadata["attributes"]));
    attributes.entry("langfuse").entry("observation").merge(&object! {
        "type": field(&["type"]),
        "input": field(&["input"]),
        // The output of a request that failed is the error again.
        "output": (!is_error).then(|| field(&["output"])),
        "model": object! { "name": field(&["model", "providedModelName", "provided_model_name"]) },
        "usage_details": field(&["usageDetails", "usage_details", "usage"]),
        "metadata": metadata.without(&["attributes", "resourceAttributes", "scope"]),
    });
    let span = Span {
        id: observation["id"].text().to_owned(),
        parent: observation.any(&["parentObservationId", "parent_observation_id"]).text().to_owned(),
        name: observation["name"].text().to_owned(),
        time: field(&["startTime", "start_time"]),
        end: field(&["endTime", "end_time"]),
        error: is_error.then(|| message.unwrap_or("The request failed.").to_owned()),
        ..Span::default()
    };
    let mut span = span.with(&attributes);
    span.traced.advice = Some(&ADVICE);
    span
}

pub(super) fn read(span: &Attributes) -> Traced {
    let own = &span.values["langfuse"]["observation"];
    let kind = match &*span.account.text(&own["type"]).to_lowercase() {
        "generation" => Some(Kind::Request),
        "tool" => Some(Kind::Tool),
        "agent" => Some(Kind::Agent),
        _ => None,
    };
    let generation = Generation {
        model: span.take(&own["model"]["name"]),
        tools: span.take(&own["metadata"]["tools"]),
        usage: counts(&decoded(span.account.take(&own["usage_details"]))),
        ..Generation::default()
    };
    let (input, output) = (span.take(&own["input"]), span.take(&own["output"]));
    Traced { kind, advice: Some(&ADVICE), generation, input, output, ..Traced::default() }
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
