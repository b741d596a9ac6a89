//! Amazon Bedrock's Converse API, with a Bedrock API key as a bearer token.
//!
//! The shapes are those of the `bedrock-runtime` service model in botocore 1.45.8. A block or an event is an
//! object with one member, whose key is its type.

mod decode;
mod encode;
mod layout;
mod read;
mod refusals;
mod serve;
mod stream;

use percent_encoding::percent_decode_str;
use toolroom_json::{Error, Json, bail, object};
use toolroom_model::setup::Setup;

use crate::counting::CountEndpoint;
use crate::endpoint::{Http, Retries, segment};
use crate::{Caching, Capabilities, Code, NameRules, Protocol};

pub(crate) static PROTOCOL: Protocol = Protocol {
    capabilities: Capabilities {
        efforts: &["low", "medium", "high", "xhigh", "max"],
        thinking_mode: true,
        one_call: false,
        // The service model has blocks for this, but no way to declare a tool that starts out hidden.
        tool_changes: false,
        deferred_tools: false,
        allowed_tools: false,
        input_examples: false,
        code_runner: None,
        caching: Caching::Breakpoints,
        images_in_results: true,
        openapi_schemas: false,
        output_is_strict: true,
        nulls_for_optional: false,
        default_output_limit: None,
        names: NameRules::up_to(64),
    },
    http: Http {
        path,
        path_ends: &["/converse", "/converse-stream"],
        model_in_path,
        key_header: "authorization",
        headers: |_, _| Vec::new(),
        // The list of models belongs to another service, at another address.
        model_list: None,
        count: CountEndpoint::Own { request: count, field: "inputTokens" },
        retries: Retries { attempts: 3, first_wait: 1.0, longest_wait: 20.0 },
    },
    tools_at: &[&["toolConfig", "tools"]],
    refusals: refusals::predict,
    encode: encode::encode,
    decode: decode::decode,
    absorb: stream::absorb,
    likeness: read::likeness,
    read: read::read,
    stored_state: &["promptVariables"],
    read_tools: read::tools,
    layout: layout::LAYOUT,
    serve: serve::SERVE,
    code: Code { history_fields: &["messages"], sdk_request: Some(sdk_request), ..crate::code::templates!() },
};

fn path(setup: &Setup) -> String {
    format!("/model/{}/{}", segment(&setup.model), if setup.stream { "converse-stream" } else { "converse" })
}

pub(crate) fn model_in_path(path: &str) -> Option<String> {
    let rest = path.split_once("/model/")?.1;
    let (model, _) = rest.rsplit_once("/converse").or_else(|| rest.rsplit_once("/invoke"))?;
    Some(percent_decode_str(model).decode_utf8_lossy().into_owned())
}

fn count(setup: &Setup, body: Json) -> Result<(String, Json), Error> {
    if setup.output.is_some() {
        bail!("Bedrock's count endpoint takes no output format. A reply's usage gives the exact count");
    }
    // The endpoint takes a model's own id, without the region of an inference profile.
    let is_region = |start: &str| ["global", "us", "us-gov", "eu", "apac", "au", "jp", "in"].contains(&start);
    let model =
        setup.model.split_once('.').filter(|(start, _)| is_region(start)).map_or(&*setup.model, |(_, id)| id);
    let counted = ["messages", "system", "toolConfig", "additionalModelRequestFields"];
    let converse =
        body.members().iter().filter(|(key, _)| counted.contains(&key.as_str())).cloned().collect();
    Ok((
        format!("/model/{}/count-tokens", segment(model)),
        object! {"input": object! {"converse": Json::Object(converse)}},
    ))
}

/// The SDKs take the model beside the fields of the body.
fn sdk_request(body: &Json, model: &str) -> Json {
    let mut request = object! {"modelId": model};
    request.merge(body);
    request
}
