//! What a tool gives for a call. A tool keeps some of these as saved results.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::is_default;

/// What a tool gave, byte for byte.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Answer {
    #[serde(skip_serializing_if = "is_default")]
    pub outcome: Outcome,
    pub text: Arc<str>,
    #[serde(skip_serializing_if = "is_default")]
    pub images: Vec<Image>,
    /// The `structuredContent` that an MCP server gave with this text, as JSON. It goes to MCP clients, and to no model.
    #[serde(skip_serializing_if = "is_default")]
    pub structured: Option<Arc<str>>,
}

/// How a call ended. Only an error is flagged on the wire; a decline is an ordinary result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    #[default]
    Result,
    Error,
    Decline,
}

/// An image in a result, or in a user's message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Image {
    pub media_type: String,
    /// Base64.
    pub data: Arc<str>,
}

impl Image {
    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.data)
    }
}

impl Answer {
    pub fn plain(outcome: Outcome, text: &str) -> Self {
        Self { outcome, text: text.into(), ..Self::default() }
    }

    /// Other text leaves the structured content behind, since a client would read that in place of the edit.
    pub fn with_text(self, text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        Self { structured: self.structured.filter(|_| text == self.text), text, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.outcome == Outcome::Error
    }
}
