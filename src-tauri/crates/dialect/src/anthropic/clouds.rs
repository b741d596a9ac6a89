//! Claude on Vertex AI and Bedrock. There the address names the model, and its ending is the same for every maker's.

use toolroom_json::Json;

use crate::Delivery;

const BEDROCK_STREAM: &str = "/invoke-with-response-stream";
const VERTEX_STREAM: &str = ":streamRawPredict";
const VERTEX_COUNT: &str = "/count-tokens:rawPredict";

pub(super) const PATH_ENDS: &[&str] = &["/messages", ":rawPredict", VERTEX_STREAM, "/invoke", BEDROCK_STREAM];

/// Whether a path with one of those endings is for something else than a reply of Claude's, as far as it shows.
pub(crate) fn is_for_another(path: &str) -> bool {
    let is_vertex = path.ends_with(":rawPredict") || path.ends_with(VERTEX_STREAM);
    let is_bedrock = path.ends_with("/invoke") || path.ends_with(BEDROCK_STREAM);
    // An inference profile's ARN may stand for any model.
    let may_be_claude = |model: String| model.contains("anthropic.") || model.starts_with("arn:");
    is_vertex && (!path.contains("/publishers/anthropic/") || path.ends_with(VERTEX_COUNT))
        || is_bedrock && !crate::bedrock_converse::model_in_path(path).is_some_and(may_be_claude)
}

pub(super) fn delivery(url: &str, body: &Json) -> Delivery {
    match url.contains(BEDROCK_STREAM) {
        true => Delivery::Chunks,
        false => crate::serve::streams_if_asked(body, Some("type"), None),
    }
}
