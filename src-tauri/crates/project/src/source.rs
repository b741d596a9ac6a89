//! Where tools came from, as `sources.json` holds it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toolroom_json::is_default;

/// A file or a command that tools came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub name: String,
    /// A command has none, and is found by its name in the user's settings.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: Option<PathBuf>,
    /// Its tools, by their names among the imported.
    pub tools: Vec<String>,
    /// Its other tools, which the user did not take.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: Vec<String>,
}

impl Source {
    /// Whether both stand for one file, or for one command.
    pub fn is(&self, other: &Self) -> bool {
        self.path == other.path && (self.path.is_some() || self.name == other.name)
    }
}
