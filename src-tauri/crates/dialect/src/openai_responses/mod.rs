//! OpenAI's Responses API, used without stored state.

mod decode;
mod encode;
mod layout;
mod read;
mod serve;
mod stream;

use toolroom_json::{Error, Json};
use toolroom_model::setup::Setup;

use crate::counting::CountEndpoint;
use crate::endpoint::{Http, Retries};
use crate::{Caching, Capabilities, NameRules, Protocol};

pub(crate) use read::added_tools;

/// The tools that OpenAI defines and the caller runs. Each has its own `…_call` and `…_call_output` items.
const PROVIDER_DEFINED: [&str; 4] = ["shell", "local_shell", "apply_patch", "computer"];

pub(crate) static PROTOCOL: Protocol = Protocol {
    capabilities: Capabilities {
        efforts: &["none", "minimal", "low", "medium", "high", "xhigh", "max"],
        thinking_mode: false,
        one_call: true,
        tool_changes: true,
        deferred_tools: true,
        allowed_tools: true,
        input_examples: false,
        code_runner: Some("programmatic_tool_calling"),
        caching: Caching::OptionalBreakpoints,
        images_in_results: true,
        openapi_schemas: false,
        output_is_strict: false,
        nulls_for_optional: true,
        default_output_limit: None,
        names: NameRules::up_to(128),
    },
    http: Http {
        path: |_| "/responses".to_owned(),
        path_ends: &["/responses"],
        model_in_path: |_| None,
        key_header: "authorization",
        headers: |_, _| Vec::new(),
        model_list: Some(|_| "/models".to_owned()),
        count: CountEndpoint::Own { request: count, field: "input_tokens" },
        retries: Retries::USUAL,
    },
    tools_at: &[&["tools"]],
    refusals: |_| (),
    encode: encode::encode,
    decode: decode::decode,
    absorb: stream::absorb,
    likeness: read::likeness,
    read: read::read,
    stored_state: &["previous_response_id", "conversation", "prompt", "background"],
    read_tools: read::tools,
    layout: layout::LAYOUT,
    serve: serve::SERVE,
    code: crate::Code { history_fields: &["input"], ..crate::code::templates!() },
};

fn count(_: &Setup, body: Json) -> Result<(String, Json), Error> {
    Ok(("/responses/input_tokens".to_owned(), body.without(&["store", "max_output_tokens"])))
}
