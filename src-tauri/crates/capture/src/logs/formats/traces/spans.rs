//! OpenTelemetry's spans, in OTLP JSON, as flat objects, or as the console exporters print them.

use toolroom_json::{Account, Json};

use super::{Span, Traces, nested};
use crate::logs::formats::{Format, Found, LogReader};

pub(in crate::logs::formats) static FORMAT: Format = Format {
    name: "an OpenTelemetry trace",
    recognises: |record| {
        resources(record).first().is_some_and(Json::is_object) || flat_spans(record).iter().any(is_flat_span)
    },
    needs_several: false,
    reader: || Box::<Spans>::default(),
};

const SCOPES: [&str; 4] =
    ["scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans"];
const START: [&str; 5] =
    ["startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp"];

/// Jaeger's and Tempo's APIs wrap OTLP in one more object.
fn resources(record: &Json) -> &[Json] {
    let inner = record.get("result").or(record.get("trace")).unwrap_or(record);
    inner.any(&["resourceSpans", "resource_spans", "batches"]).items()
}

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
struct Spans(Traces);

impl LogReader for Spans {
    fn read(&mut self, record: &Json, account: &Account, found: &mut Found) {
        let resources = resources(account.take(record));
        let scopes = resources.iter().flat_map(|resource| resource.any(&SCOPES).items());
        let flat = if resources.is_empty() { flat_spans(record) } else { &[] };
        for span in scopes.flat_map(|scope| scope["spans"].items()).chain(flat) {
            let ids = span.get("context").unwrap_or(span);
            let parent = span.any(&["parentSpanId", "parent_span_id", "parent_id", "parentId"]).as_str();
            let read = Span {
                id: ids.any(&["spanId", "span_id", "id"]).text().to_owned(),
                parent: parent.unwrap_or(span["parentSpanContext"]["spanId"].text()).to_owned(),
                name: span["name"].text().to_owned(),
                time: time_of(span.any(&START)),
                end: time_of(span.any(&["endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime"])),
                error: error_of(span).map(str::to_owned),
                ..Span::default()
            };
            self.0.add(ids.any(&["traceId", "trace_id"]).text(), read.with(&attributes_of(span)));
        }
        self.0.end_record(found);
    }

    fn finish(&mut self, found: &mut Found) {
        self.0.finish(found);
    }
}

/// Its attributes with those of its events. An event that is a message goes to `events`, where pydantic-ai has them.
fn attributes_of(span: &Json) -> Json {
    let mut attributes = from_otlp_pairs(&span["attributes"]);
    for event in span["events"].items() {
        let (name, mut own) = (event["name"].text(), from_otlp_pairs(&event["attributes"]));
        if name.ends_with(".message") || name == "gen_ai.choice" {
            own.set("event.name", name);
            attributes.entry("events").list().push(own);
        } else {
            attributes.merge(&own);
        }
    }
    nested(&attributes)
}

/// A time since 1970 in nanoseconds, whether it is written in those or in a larger unit. A date stays as it is.
fn time_of(time: &Json) -> Json {
    let text = time.text_or_json();
    let digits = text.replacen('.', "", 1);
    match digits.bytes().all(|byte| byte.is_ascii_digit()) {
        _ if time.is_null() => Json::Null,
        true if matches!(text.find('.').unwrap_or(text.len()), 10 | 13 | 16) => {
            format!("{digits:0<19.19}").into()
        }
        true => format!("{digits:0>19}").into(),
        false => text.into(),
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
