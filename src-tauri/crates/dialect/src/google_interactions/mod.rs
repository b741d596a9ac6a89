//! Google's Interactions API, used without stored state.

mod decode;
mod encode;
mod layout;
mod read;
mod serve;
mod stream;

use toolroom_model::catalog::Dialect;

use crate::counting::CountEndpoint;
use crate::endpoint::Http;
use crate::{Caching, Capabilities, Protocol, google};

pub(crate) static PROTOCOL: Protocol = Protocol {
    capabilities: Capabilities {
        efforts: &["minimal", "low", "medium", "high", "xhigh"],
        thinking_mode: false,
        one_call: false,
        tool_changes: true,
        deferred_tools: true,
        allowed_tools: true,
        input_examples: false,
        code_runner: None,
        caching: Caching::Automatic,
        images_in_results: true,
        openapi_schemas: false,
        output_is_strict: false,
        nulls_for_optional: false,
        default_output_limit: None,
        names: google::NAMES,
    },
    http: Http {
        path: |_| "/interactions".to_owned(),
        path_ends: &["/interactions"],
        model_in_path: |_| None,
        key_header: "x-goog-api-key",
        headers: |_, _| Vec::new(),
        model_list: Some(google::model_list),
        count: CountEndpoint::Via(Dialect::GoogleGenerate),
        retries: google::RETRIES,
    },
    tools_at: &[&["tools"]],
    refusals: |_| (),
    encode: encode::encode,
    decode: decode::decode,
    absorb: stream::absorb,
    likeness: read::likeness,
    read: read::read,
    stored_state: &["previous_interaction_id", "continuation_token", "background"],
    read_tools: crate::recognise::flat_function,
    layout: layout::LAYOUT,
    serve: serve::SERVE,
    code: crate::Code { history_fields: &["input"], ..crate::code::templates!() },
};
