//! What a dialect can express. Each folder fills in this table, and the notes, the token counter, the
//! budget and the window read it in place of asking which dialect they have.

use serde::Serialize;
use toolroom_model::catalog::Feature;
use toolroom_model::setup::Setup;

use crate::naming::NameRules;

/// What one dialect can express. A model or a host may still lack some of it, which the catalog says.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    /// The thinking efforts that it knows, least first.
    pub efforts: &'static [&'static str],
    /// Thinking can be switched off or given a budget, apart from the effort.
    pub thinking_mode: bool,
    /// A reply can be limited to one call.
    pub one_call: bool,
    /// Tools can be added and removed in mid-conversation.
    pub tool_changes: bool,
    /// A tool can be hidden until a tool search finds it.
    pub deferred_tools: bool,
    /// The model can be held to some of the tools that are sent.
    pub allowed_tools: bool,
    pub input_examples: bool,
    /// How the type starts of the provider's tool that calls other tools from code, if there is one.
    pub code_runner: Option<&'static str>,
    pub caching: Caching,
    /// The model sees an image in a result.
    pub images_in_results: bool,
    /// A tool's schema can go in a second field, which takes a subset of OpenAPI.
    pub openapi_schemas: bool,
    /// An output format is held to the strict subset whether or not it is marked as strict.
    pub output_is_strict: bool,
    /// Strict mode has no optional parameters, so a null stands for one that is left out.
    pub nulls_for_optional: bool,
    /// The output limit that is sent when the project sets none, where a request must have one.
    #[serde(skip)]
    pub(crate) default_output_limit: Option<u32>,
    #[serde(skip)]
    pub names: NameRules,
}

/// How a prefix of the prompt gets into the provider's cache.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Caching {
    /// The provider caches by itself, if at all.
    Automatic,
    /// The provider caches by itself, and a request may add breakpoints after the system prompt and the history.
    OptionalBreakpoints,
    /// Only what comes before a breakpoint is cached, and a tool can carry one too.
    Breakpoints,
}

/// The most tokens that a reply can have, if anything is known to limit it.
pub fn longest_reply(setup: &Setup) -> Option<u32> {
    let sent =
        setup.settings.output_limit.or(crate::capabilities(setup.provider.dialect).default_output_limit);
    sent.or(setup.most_output).or_else(|| setup.row.0.as_ref()?.window)
}

/// Whether tools can be added and removed in mid-conversation.
pub fn changes_tools(setup: &Setup) -> bool {
    let lacked = setup.provider.host().map_or(&[][..], |host| &host.lacks);
    crate::capabilities(setup.provider.dialect).tool_changes
        && !setup.refuses.iter().chain(lacked).any(|feature| *feature == Feature::ToolChanges)
}

/// Whether a breakpoint after the system prompt or the history is sent.
pub fn takes_breakpoints(setup: &Setup) -> bool {
    match crate::capabilities(setup.provider.dialect).caching {
        Caching::Automatic => false,
        Caching::OptionalBreakpoints => !setup.refuses.contains(&Feature::CacheBreakpoints),
        Caching::Breakpoints => true,
    }
}
