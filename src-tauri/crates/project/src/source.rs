//! Where tools came from, as `sources.json` holds it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::is_default;
use toolroom_model::tool::{Link, Tool};

/// A file, a folder of code, a command or an MCP server. Every tool's name in it is the one that the source gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Its tools' links hold this. A command is found by it in the user's settings.
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: Option<PathBuf>,
    /// An MCP server in the user's settings.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: Option<String>,
    /// The folder of its code, unless that follows from `path` or is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<PathBuf>,
    /// The imported tools that it had when it was last read.
    pub tools: Vec<String>,
    /// Its other tools, which the user did not take.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: Vec<String>,
    /// Tools as it last gave them, if edits have since been written to their code and not read back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unconfirmed: Vec<Arc<Tool>>,
}

impl Source {
    /// Whether both stand for one file, one server or one command.
    pub fn is(&self, other: &Self) -> bool {
        let is_command = self.path.is_none() && self.server.is_none();
        (&self.path, &self.server) == (&other.path, &other.server) && (!is_command || self.name == other.name)
    }

    pub fn link(&self, name: &str) -> Link {
        Link { source: self.name.clone(), name: name.to_owned() }
    }

    /// What it calls `tool`, if that is one of its own.
    pub fn name_for<'a>(&self, tool: &'a Tool) -> Option<&'a str> {
        tool.link.as_ref().filter(|link| link.source == self.name).map(|link| link.name.as_str())
    }
}
