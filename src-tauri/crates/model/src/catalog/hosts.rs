//! The kinds of server that a connection can be to, and what each does differently.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Dialect, Feature, built_in};

/// One kind of server.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Host {
    pub id: String,
    pub label: String,
    /// The usual one first.
    pub dialects: Vec<Dialect>,
    /// What the user must fill in stands in braces.
    pub base_url: String,
    /// The environment variable that usually holds the key. Absent where none is needed.
    pub key_variable: Option<String>,
    /// The header for an API key, where it is not the dialect's own.
    pub key_header: Option<String>,
    /// Whether it takes an OAuth or Entra token as well as a key.
    pub takes_token: bool,
    /// Vertex AI names the model in the address and the API version in the body.
    pub(crate) vertex: bool,
    /// It serves the models of many makers.
    pub any_maker: bool,
    /// What it refuses or ignores, whatever the model.
    pub lacks: Vec<Feature>,
    /// The providers' own tools that it lacks, by the start of their type.
    pub lacks_tools: Vec<String>,
    /// The schema keywords that reach the model, where the rest are dropped.
    pub keeps_keywords: Vec<String>,
}

pub fn hosts() -> &'static [Host] {
    static HOSTS: LazyLock<Vec<Host>> = LazyLock::new(|| built_in(include_str!("../../data/hosts.json")));
    &HOSTS
}

pub fn host(id: &str) -> Option<&'static Host> {
    hosts().iter().find(|host| host.id == id)
}
