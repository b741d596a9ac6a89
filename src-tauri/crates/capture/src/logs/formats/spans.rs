//! OpenTelemetry's spans, in OTLP JSON or as flat objects. Each convention for their attributes has a file of its own.

use std::collections::HashSet;

use toolroom_json::Json;

use super::{Format, Found, LogReader, genai, langfuse, openinference, vercel};
use crate::logs::exchange::{Exchange, failure};

pub(super) static FORMAT: Format = Format {
    name: "an OpenTelemetry trace",
    recognises: |record| record.any(&OTLP).first().is_object() || flat_spans(record).iter().any(is_flat_span),
    needs_several: false,
    reader: || Box::<Spans>::default(),
};

/// The first that takes a span for a request reads it. Some instrumentation writes GenAI's attributes besides its own.
const CONVENTIONS: [Convention; 4] = [vercel::read, openinference::read, langfuse::read_span, genai::read];

/// Reads a span's attributes, if they are of a request. Where they lack its content, the error says what to switch on.
type Convention = fn(&Json) -> Option<Result<Exchange, &'static str>>;

const OTLP: [&str; 3] = ["resourceSpans", "resource_spans", "batches"];
const START: [&str; 4] = ["startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime"];

fn flat_spans(record: &Json) -> &[Json] {
    record.get("spans").unwrap_or(record).items()
}

fn is_flat_span(span: &Json) -> bool {
    let is_identified = !span.any(&["context", "span_id", "spanId", "trace_id", "traceId"]).is_null();
    let is_convention =
        |(key, _): &(String, Json)| key.starts_with("gen_ai.") || key.starts_with("openinference.");
    span.has("attributes") && is_identified || span["attributes"].members().iter().any(is_convention)
}

#[derive(Default)]
struct Spans {
    /// The trace and the call of each tool's span that ended in an error.
    failed_calls: HashSet<(String, String)>,
}

impl LogReader for Spans {
    fn read(&mut self, record: &Json, found: &mut Found) {
        let scopes =
            record.any(&OTLP).items().iter().flat_map(|one| one.any(&["scopeSpans", "scope_spans"]).items());
        let mut spans: Vec<_> =
            scopes.flat_map(|scope| scope["spans"].items()).chain(flat_spans(record)).collect();
        spans.sort_by_cached_key(|span| span.any(&START).text_or_json());
        spans.into_iter().for_each(|span| self.read_span(span, found));
    }
}

impl Spans {
    fn read_span(&mut self, span: &Json, found: &mut Found) {
        let attributes = nested(&from_otlp_pairs(&span["attributes"]));
        let trace = span.get("context").unwrap_or(span).any(&["traceId", "trace_id"]).text();
        let error = error_of(span);
        let ids = [&attributes["gen_ai"]["tool"]["call"], &attributes["ai"]["toolCall"], &attributes["tool"]];
        if let Some(call) = ids.into_iter().find_map(|one| one["id"].as_str()).filter(|_| error.is_some()) {
            self.failed_calls.insert((trace.to_owned(), call.to_owned()));
        }
        match CONVENTIONS.iter().find_map(|read| read(&attributes)) {
            Some(Ok(mut exchange)) => {
                let results = exchange.request.body["messages"]
                    .items()
                    .iter()
                    .filter_map(|one| one["tool_call_id"].as_str());
                let failed =
                    results.filter(|id| self.failed_calls.contains(&(trace.to_owned(), (*id).to_owned())));
                exchange.failed_calls.extend(failed.map(str::to_owned));
                exchange.reply = exchange.reply.or(error.map(failure));
                found.add(exchange.at(span.any(&START)));
            }
            Some(Err(advice)) => found.notes.add(advice),
            None => {}
        }
    }
}

fn error_of(span: &Json) -> Option<&str> {
    let status = Some(&span["status"]).filter(|status| status.is_object()).unwrap_or(span);
    let code = status.any(&["code", "status_code", "status"]).text_or_json();
    let message = status.any(&["message", "description", "status_message"]).as_str();
    (code == "2" || code.to_uppercase().ends_with("ERROR")).then(|| message.unwrap_or("The request failed."))
}

/// OTLP writes an object as a list of keys and values, and each value inside an object that names its type.
fn from_otlp_pairs(pairs: &Json) -> Json {
    let Json::Array(pairs) = pairs else { return pairs.clone() };
    Json::Object(
        pairs.iter().map(|pair| (pair["key"].text().to_owned(), from_otlp(&pair["value"]))).collect(),
    )
}

fn from_otlp(typed: &Json) -> Json {
    let Some((kind, value)) = typed.members().first() else { return Json::Null };
    match kind.as_str() {
        "arrayValue" | "array_value" => Json::Array(value["values"].items().iter().map(from_otlp).collect()),
        "kvlistValue" | "kvlist_value" => from_otlp_pairs(&value["values"].items().to_vec().into()),
        "intValue" | "int_value" => Json::parse(&value.text_or_json()).unwrap_or_default(),
        _ => value.clone(),
    }
}

/// Turns keys such as `llm.tools.0` into objects inside one another, as some stores have already done.
pub(super) fn nested(flat: &Json) -> Json {
    const DEEPEST: usize = 12;
    let mut root = Json::EMPTY;
    for (key, value) in flat.members() {
        let place = key.splitn(DEEPEST, '.').fold(&mut root, |place, word| place.entry(word));
        if place.is_null() {
            place.clone_from(value);
        }
    }
    root
}

/// The items of a list whose attributes have their positions in their keys.
pub(super) fn numbered(list: &Json) -> Vec<Json> {
    if let Json::Array(items) = list {
        return items.iter().map(nested).collect();
    }
    let mut items: Vec<_> =
        list.members().iter().filter_map(|(key, item)| Some((key.parse::<usize>().ok()?, item))).collect();
    items.sort_by_key(|(position, _)| *position);
    items.into_iter().map(|(_, item)| item.clone()).collect()
}
