//! What Toolroom knows about models, hosts and providers' own tools: dated data, in `data/`.

mod dialects;
mod gallery;
mod hosts;
mod makers;
mod models;

use serde::{Deserialize, Serialize};

pub use dialects::Dialect;
pub use gallery::{GalleryTool, gallery, offer_for};
pub use hosts::{Host, host, hosts};
pub use makers::claude_version;
pub use models::{Model, Models, plain_id};

/// Something that a model or a host may refuse or ignore.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// A tool choice of any tool, or of one.
    ForcedChoice,
    /// A tool choice that names one tool.
    NamedChoice,
    /// A tool choice of none.
    NoChoice,
    OneCall,
    Strict,
    Effort,
    /// Earlier thinking, once the tools or the system prompt have changed.
    StaleThinking,
    /// Adding and removing tools in mid-conversation.
    ToolChanges,
    /// Tools in Chat Completions.
    ChatTools,
    /// Tools in Chat Completions, unless the effort is `none`.
    ChatToolsWithEffort,
    CacheBreakpoints,
    ProgrammaticCalls,
    /// Chat's `max_completion_tokens`; `max_tokens` is sent instead.
    MaxCompletionTokens,
    ModelList,
}

/// Parses data that is compiled in. A test reads all of it.
pub fn built_in<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_json::from_str(text).expect("built-in data is well formed")
}
