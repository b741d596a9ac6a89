//! Says what a file seems to be when it holds no tools. It names keys, and never a value, which may be a secret.

use toolroom_json::{Error, Json, bail, names};

/// Files that are easily taken for tools, each with keys that it has all of.
const KNOWN: [(&[&str], &str); 10] = [
    (&["name", "lockfileVersion"], "a package's lock file"),
    (&["name", "version", "dependencies"], "a package's manifest"),
    (&["name", "devDependencies"], "a package's manifest"),
    (&["name", "scripts"], "a package's manifest"),
    (&["name", "version", "main"], "a package's manifest"),
    (&["compilerOptions"], "a TypeScript config"),
    (&["jobs", "on"], "a CI workflow"),
    (&["cells", "nbformat"], "a notebook"),
    (&["info", "item"], "a Postman collection. Convert it to OpenAPI first"),
    (&["private_key", "client_email"], "a file of credentials"),
];

pub(super) fn refuse_if_known(document: &Json) -> Result<(), Error> {
    match KNOWN.iter().find(|(keys, _)| keys.iter().all(|key| document.has(key))) {
        Some((_, what)) => bail!("This is not a tool: it seems to be {what}"),
        None => Ok(()),
    }
}

const OTLP: &str = "Export its spans from OpenTelemetry as OTLP JSON instead";
const MESSAGES: &str = "Convert it to OpenAI's `messages` and `tools` first";
const RECORD: &str = "Run the agent under `toolroom record` instead";
const HAR: &str = "Save the traffic as HAR, or run the agent under `toolroom record` instead";

/// Logs in formats that are not read: the paths that a record has all of, what it is, and what to bring instead.
const OTHER_LOGS: [(&[&str], &str, &str); 16] = [
    (
        &["data.traceID", "data.spans"],
        "a trace in Jaeger's own JSON",
        "Export it as OTLP JSON instead, which Jaeger serves at `/api/v3/traces/ID`",
    ),
    (&["traceID", "spans"], "a trace in Jaeger's own JSON", OTLP),
    (&["traceId", "localEndpoint"], "a Zipkin trace", OTLP),
    (&["run_type", "inputs"], "an export of LangSmith's runs", OTLP),
    (&["post.run_type"], "an upload of LangSmith's runs", OTLP),
    (&["info", "data.spans"], "an MLflow trace", OTLP),
    (&["span_data", "trace_id"], "a trace of the OpenAI Agents SDK", RECORD),
    (
        &["resourceLogs"],
        "OpenTelemetry's log records",
        "Export the spans instead, with `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only`",
    ),
    (&["resourceMetrics"], "OpenTelemetry's metrics", OTLP),
    (&["conversations.from"], "a data set in ShareGPT's format", MESSAGES),
    (&["mapping", "current_node"], "an export of ChatGPT's conversations", MESSAGES),
    (
        &["eval_cases"],
        "an eval set of Google's ADK",
        "Write its cases as checks in CSV, or import a trace of the agent",
    ),
    (&["sessionId", "projectHash"], "a session of Gemini CLI", RECORD),
    (&["data.copilotVersion"], "a session of Copilot CLI", RECORD),
    (&["interactions.request"], "a VCR cassette", HAR),
    (&["http_interactions"], "a VCR cassette", HAR),
];

/// Some of these have `messages` or `tools`, and would be misread as a request.
pub(super) fn refuse_if_other_log(document: &Json) -> Result<(), Error> {
    let has = |path: &&str| !path.split('.').fold(document, |value, key| &value.first()[key]).is_null();
    match OTHER_LOGS.iter().find(|(paths, ..)| paths.iter().all(has)) {
        Some((_, what, advice)) => bail!("This seems to be {what}, which Toolroom does not read. {advice}"),
        None => Ok(()),
    }
}

/// The refusal for a value that has the shape of no tool.
pub(super) fn not_a_tool(value: &Json) -> Error {
    let keys: Vec<_> = value.members().iter().map(|(key, _)| key).collect();
    let what = match value {
        _ if value.has("error") => "an error from an API".to_owned(),
        Json::Object(_) => format!("other data, with {}", names::listed(&keys)),
        Json::String(_) => "plain text".to_owned(),
        _ => "a plain value".to_owned(),
    };
    Error::new(format!(
        "This is not a tool: it seems to be {what}. A tool is an object with a `name`, and `input_schema`, \
         `parameters` or `inputSchema`"
    ))
}

/// The refusal for a text that nothing could read, if it is a table whose rows are all as wide as its first.
pub(super) fn table_without_prompts(text: &str) -> Option<Error> {
    let is_table = |delimiter: u8| {
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(text.as_bytes());
        let is_heading = |cell: &str| !cell.contains([':', '{', '[', '=', '(']);
        reader.headers().is_ok_and(|headings| headings.len() > 1 && headings.iter().all(is_heading))
            && reader.records().take(20).collect::<Result<Vec<_>, _>>().is_ok_and(|rows| !rows.is_empty())
    };
    b",;\t".iter().copied().any(is_table).then(|| {
        Error::new("This seems to be CSV, but no column is headed `prompt`. Checks need that, and `expect` or `tool`")
    })
}
