//! The ids of the dialects, by which files and dated data name them. Their code is in `dialect`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Host, hosts, plain_id};

/// One wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    Anthropic,
    OpenaiResponses,
    OpenaiChat,
    GoogleInteractions,
    GoogleGenerate,
    BedrockConverse,
}

impl Dialect {
    pub const ALL: [Self; 6] = [
        Self::Anthropic,
        Self::OpenaiResponses,
        Self::OpenaiChat,
        Self::GoogleInteractions,
        Self::GoogleGenerate,
        Self::BedrockConverse,
    ];

    /// The model makers' own dialects. Tools are judged for these unless the user names others.
    pub const USUAL: [Self; 5] = [
        Self::Anthropic,
        Self::OpenaiResponses,
        Self::OpenaiChat,
        Self::GoogleInteractions,
        Self::GoogleGenerate,
    ];

    /// The dialect of a project that names neither a dialect nor a model.
    pub const DEFAULT: Self = Self::Anthropic;

    /// The dialect that most other servers speak, and that a bare function is taken to be in.
    pub const COMPATIBLE: Self = Self::OpenaiChat;

    /// Its name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenaiResponses => "openai-responses",
            Self::OpenaiChat => "openai-chat",
            Self::GoogleInteractions => "google-interactions",
            Self::GoogleGenerate => "google-generate",
            Self::BedrockConverse => "bedrock-converse",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Anthropic => "Anthropic Messages",
            Self::OpenaiResponses => "OpenAI Responses",
            Self::OpenaiChat => "OpenAI Chat",
            Self::GoogleInteractions => "Google Interactions",
            Self::GoogleGenerate => "Google generateContent",
            Self::BedrockConverse => "Bedrock Converse",
        }
    }

    /// The dialect to use for a model when nothing else says.
    pub fn for_model(model: &str) -> Self {
        match plain_id(model) {
            id if id.starts_with("claude") => Self::Anthropic,
            id if id.starts_with("gpt") => Self::OpenaiResponses,
            id if id.starts_with("gemini") => Self::GoogleInteractions,
            _ => Self::COMPATIBLE,
        }
    }

    /// The host that defined it, which is the first in the table to speak it. Its address and key
    /// variable stand in exported code when no connection is chosen.
    pub fn home_host(self) -> &'static Host {
        hosts().iter().find(|host| host.dialects.contains(&self)).expect("each dialect has a host")
    }

    /// Whether a project that is set to this dialect should stay so when it changes to `model`.
    pub fn suits(self, model: &str) -> bool {
        self.home_host().any_maker || self.home() == Self::for_model(model).home()
    }

    /// The id of the host that defined it.
    pub fn home(self) -> &'static str {
        &self.home_host().id
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.label())
    }
}

impl FromStr for Dialect {
    type Err = toolroom_json::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let unknown = || {
            toolroom_json::Error::new(format!("the dialects are {}", Self::ALL.map(Self::name).join(", ")))
        };
        Self::ALL.into_iter().find(|dialect| dialect.name() == name).ok_or_else(unknown)
    }
}
