//! OpenAI's Chat Completions, and the many servers that speak it.

pub mod compose;
mod decode;
mod encode;
mod layout;
mod read;
mod refusals;
mod serve;
mod stream;

use crate::counting::CountEndpoint;
use crate::endpoint::{Http, Retries};
use crate::{Caching, Capabilities, NameRules, Protocol};

pub(crate) static PROTOCOL: Protocol = Protocol {
    capabilities: Capabilities {
        efforts: &["none", "minimal", "low", "medium", "high", "xhigh", "max"],
        thinking_mode: false,
        one_call: true,
        tool_changes: false,
        deferred_tools: false,
        allowed_tools: true,
        input_examples: false,
        code_runner: None,
        caching: Caching::Automatic,
        images_in_results: false,
        openapi_schemas: false,
        output_is_strict: false,
        nulls_for_optional: true,
        default_output_limit: None,
        names: NameRules::up_to(64),
    },
    http: Http {
        path: |_| "/chat/completions".to_owned(),
        path_ends: &["/chat/completions"],
        model_in_path: |_| None,
        key_header: "authorization",
        headers: |_, _| Vec::new(),
        model_list: Some(|_| "/models".to_owned()),
        count: CountEndpoint::None,
        retries: Retries::USUAL,
    },
    tools_at: &[&["tools"], &["functions"]],
    refusals: refusals::predict,
    encode: encode::encode,
    decode: decode::decode,
    absorb: stream::absorb,
    likeness: read::likeness,
    read: read::read,
    stored_state: &[],
    read_tools: read::tools,
    layout: layout::LAYOUT,
    serve: serve::SERVE,
    // The exported request keeps its messages, since the system prompt is among them.
    code: crate::code::templates!(),
};
