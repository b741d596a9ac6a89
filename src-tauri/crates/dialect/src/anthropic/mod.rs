//! Anthropic's Messages API.

mod clouds;
mod decode;
mod encode;
mod layout;
mod read;
mod refusals;
mod serve;
mod stream;

use toolroom_json::{Error, Json, bail};
use toolroom_model::setup::{Provider, Setup};

use crate::counting::CountEndpoint;
use crate::endpoint::{Headers, Http, Retries, page_query, segment};
use crate::{Caching, Capabilities, NameRules, Protocol};

pub(crate) use clouds::is_for_another;
pub use encode::CODE_CALLER;
pub(crate) use encode::thinking;
pub(crate) use read::thinking as read_thinking;

const VERSION: &str = "2026-10-21";

pub(crate) static PROTOCOL: Protocol = Protocol {
    capabilities: Capabilities {
        efforts: &["low", "medium", "high", "xhigh", "max"],
        thinking_mode: true,
        one_call: true,
        tool_changes: true,
        deferred_tools: true,
        allowed_tools: false,
        input_examples: true,
        code_runner: Some("code_execution"),
        caching: Caching::Breakpoints,
        images_in_results: true,
        openapi_schemas: false,
        output_is_strict: true,
        nulls_for_optional: false,
        default_output_limit: Some(encode::DEFAULT_OUTPUT_LIMIT),
        names: NameRules::up_to(128),
    },
    http: Http {
        path,
        path_ends: clouds::PATH_ENDS,
        model_in_path: crate::google::model_in_path,
        key_header: "x-api-key",
        headers,
        model_list: Some(|page| format!("/models?limit=1000{}", page_query("after_id", page))),
        count: CountEndpoint::Own { request: count, field: "input_tokens" },
        retries: Retries::USUAL,
    },
    tools_at: &[&["tools"]],
    refusals: refusals::predict,
    encode: encode::encode,
    decode: decode::decode,
    absorb: stream::absorb,
    likeness: read::likeness,
    read: read::read,
    stored_state: &["container", "thread", "diagnostics", "fallback_credit_token"],
    read_tools: read::tools,
    layout: layout::LAYOUT,
    serve: serve::SERVE,
    code: crate::Code {
        history_fields: &["messages"],
        sdk_headers: &["anthropic-beta"],
        ..crate::code::templates!()
    },
};

fn path(setup: &Setup) -> String {
    if !setup.provider.is_vertex() {
        return "/messages".to_owned();
    }
    let method = if setup.stream { "streamRawPredict" } else { "rawPredict" };
    format!("/models/{}:{method}", segment(&setup.model))
}

/// Vertex AI takes the version in the body instead.
fn headers(provider: &Provider, betas: &[&str]) -> Headers {
    let version = (!provider.is_vertex()).then(|| ("anthropic-version", VERSION.to_owned()));
    version.into_iter().chain((!betas.is_empty()).then(|| ("anthropic-beta", betas.join(",")))).collect()
}

fn count(setup: &Setup, body: Json) -> Result<(String, Json), Error> {
    let provided = setup.tools.iter().filter_map(|tool| tool.provided.as_ref());
    let mut own =
        provided.filter(|tool| tool.dialect == setup.provider.dialect).filter_map(|tool| tool.offer());
    if let Some(tool) = own.find(|tool| tool.runs_on_server()) {
        bail!(
            "Anthropic's count endpoint takes no server tool, such as `{}`. A reply's usage gives the exact count",
            tool.id
        );
    }
    Ok(("/messages/count_tokens".to_owned(), body.without(&["max_tokens", "container"])))
}
