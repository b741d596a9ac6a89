//! The request of an agent that a check was made from. The check sends it in place of the project's own.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::is_default;
use toolroom_model::catalog::Dialect;
use toolroom_model::setup::Settings;
use toolroom_model::tool::Tool;

/// An agent's request, but for its history and its system prompt, which the check has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct OwnRequest {
    pub model: String,
    pub dialect: Dialect,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Vec<RequestTool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<Arc<Tool>>,
}

/// One tool of an agent's request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields)]
pub enum RequestTool {
    /// The project's tool of this name, as it is now.
    Project(String),
    /// The agent's version of a project's tool. What the project has changed since `base` is changed in it too.
    Version { sent: Arc<Tool>, base: Arc<Tool> },
    /// A tool that the project does not have, even if it has one of that name.
    Own { sent: Arc<Tool> },
}

impl RequestTool {
    pub fn name(&self) -> &str {
        match self {
            Self::Project(name) => name,
            Self::Version { sent, .. } | Self::Own { sent } => &sent.name,
        }
    }
}

impl OwnRequest {
    /// The tools that are sent, without their edits. One that the project has switched off or deleted is left out.
    pub(super) fn tools_among<'a>(&'a self, project: &'a [Arc<Tool>]) -> Vec<&'a Arc<Tool>> {
        let find = |tool: &'a RequestTool| match tool {
            RequestTool::Own { sent } => Some(sent),
            linked => project.iter().find(|tool| tool.name == linked.name() && !tool.off),
        };
        self.tools.iter().filter_map(find).collect()
    }

    /// Whether this name is that of a tool which only the agent has.
    pub(super) fn owns(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| matches!(tool, RequestTool::Own { sent } if sent.name == name))
    }

    /// Whether the agent's version of a project's tool has a parameter that the project's never had.
    pub(super) fn adds(&self, tool: &str, parameter: &str) -> bool {
        let has = |version: &Tool| version.schema["properties"].get(parameter).is_some();
        self.tools.iter().any(
            |one| matches!(one, RequestTool::Version { sent, base } if sent.name == tool && has(sent) && !has(base)),
        )
    }

    pub(super) fn rename(&mut self, renamed: &HashMap<&str, &str>) {
        for tool in &mut self.tools {
            let Some((old, new)) = renamed.get_key_value(tool.name()) else { continue };
            self.settings.rename_tool(old, new);
            match tool {
                RequestTool::Project(name) => (*new).clone_into(name),
                RequestTool::Version { sent, base } => {
                    [sent, base].into_iter().for_each(|tool| (*new).clone_into(&mut Arc::make_mut(tool).name))
                }
                RequestTool::Own { .. } => {}
            }
        }
    }
}
