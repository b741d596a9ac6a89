//! Google's generateContent.

mod decode;
mod encode;
mod layout;
mod read;
mod serve;
mod stream;

use toolroom_json::{Error, Json, object};
use toolroom_model::setup::Setup;

use crate::counting::CountEndpoint;
use crate::endpoint::{Http, segment};
use crate::{Caching, Capabilities, Protocol, google};

pub(crate) static PROTOCOL: Protocol = Protocol {
    capabilities: Capabilities {
        efforts: &["minimal", "low", "medium", "high"],
        thinking_mode: false,
        one_call: false,
        tool_changes: false,
        deferred_tools: false,
        allowed_tools: true,
        input_examples: false,
        code_runner: None,
        caching: Caching::Automatic,
        images_in_results: true,
        openapi_schemas: true,
        output_is_strict: false,
        nulls_for_optional: false,
        default_output_limit: None,
        names: google::NAMES,
    },
    http: Http {
        path,
        path_ends: &[":generateContent", ":streamGenerateContent"],
        model_in_path: google::model_in_path,
        key_header: "x-goog-api-key",
        headers: |_, _| Vec::new(),
        model_list: Some(google::model_list),
        count: CountEndpoint::Own { request: count, field: "totalTokens" },
        retries: google::RETRIES,
    },
    tools_at: &[&["tools"], &["config", "tools"]],
    refusals: |_| (),
    encode: encode::encode,
    decode: decode::decode,
    absorb: stream::absorb,
    likeness: read::likeness,
    read: read::read,
    stored_state: &["cachedContent", "cached_content", "continuationToken", "continuation_token"],
    read_tools: read::tools,
    layout: layout::LAYOUT,
    serve: serve::SERVE,
    code: crate::Code {
        history_fields: &["contents"],
        sdk_request: Some(sdk_request),
        ..crate::code::templates!()
    },
};

fn path(setup: &Setup) -> String {
    let method = if setup.stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
    format!("/models/{}:{method}", segment(setup.model.trim_start_matches("models/")))
}

/// Google's SDKs take a model and one flat configuration.
fn sdk_request(body: &Json, model: &str) -> Json {
    let mut config = body.without(&["generationConfig"]);
    config.merge(&body["generationConfig"]);
    object! {"model": model, "config": config}
}

fn count(setup: &Setup, mut body: Json) -> Result<(String, Json), Error> {
    let model = setup.model.trim_start_matches("models/");
    body.set("model", format!("models/{model}"));
    Ok((format!("/models/{}:countTokens", segment(model)), object! {"generateContentRequest": body}))
}
