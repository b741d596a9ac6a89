//! A project: what `toolroom.json` holds. It is only data, and names no address, command or key.

mod edit;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use edit::{ProjectEdit, ToolEdit};

use crate::budget::Budgets;
use crate::dialect::Dialect;
use crate::json::Source;
use crate::request::Settings;
use crate::tool::{Tool, ToolId};
use crate::{Refusal, is_default, limits, names};

/// The version of the project format that this build writes, and the newest that it reads.
const FORMAT: u64 = 1;

/// Cloning is cheap: a clone shares every tool with the original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub(crate) format: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// Absent means the model's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialect: Option<Dialect>,
    #[serde(default)]
    pub system: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub budgets: Budgets,
    #[serde(default)]
    pub tools: Vec<Arc<Tool>>,
    /// Structured output. It has a tool's shape, so the same editor serves it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<Arc<Tool>>,
}

impl Default for Project {
    fn default() -> Self {
        let (system, settings, budgets) = Default::default();
        Self {
            format: FORMAT,
            model: None,
            dialect: None,
            system,
            settings,
            budgets,
            tools: Vec::new(),
            output: None,
        }
    }
}

impl Project {
    /// Reads `toolroom.json`. The notes say where the text could not be held exactly.
    pub fn parse(text: &str) -> Result<(Self, Vec<String>), Refusal> {
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
            refuse!("There is an unresolved merge conflict at line {}", line + 1);
        }
        let source = Source::stored(text)?;
        match source.json()["format"].as_u32().map(u64::from) {
            Some(1..=FORMAT) => {}
            Some(newer @ 1..) => {
                refuse!("It has format {newer}, and this Toolroom reads up to {FORMAT}. Update Toolroom")
            }
            _ => refuse!("It has no `format` number, so it is not a Toolroom project"),
        }
        let mut project: Self = serde_json::from_str(text).map_err(|error| Refusal(error.to_string()))?;
        check_tool_count(project.tools.len())?;
        project.take_ids_from(&Self::default());
        Ok((project, source.losses().into_iter().map(|(at, loss)| format!("At {at}, {loss}.")).collect()))
    }

    /// Indented, ordered and free of timestamps, so that one edit is a small diff.
    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a project has only string keys") + "\n"
    }

    /// Gives each tool the id that its namesake has in `earlier`, or a new one.
    pub fn take_ids_from(&mut self, earlier: &Self) {
        let mut ids: std::collections::HashMap<_, _> =
            earlier.all_tools().map(|tool| (&tool.name, tool.id)).collect();
        let mut fresh = earlier.next_id()..;
        for tool in self.tools.iter_mut().chain(&mut self.output) {
            Arc::make_mut(tool).id = ids.remove(&tool.name).or_else(|| fresh.next()).unwrap_or_default();
        }
    }

    /// The model, the system prompt and the settings alone.
    pub fn without_tools(&self) -> Self {
        Self { tools: Vec::new(), ..self.clone() }
    }

    /// The tools, then the output format.
    pub fn all_tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools.iter().chain(&self.output)
    }

    pub fn tool(&self, id: ToolId) -> Option<&Arc<Tool>> {
        self.all_tools().find(|tool| tool.id == id)
    }

    pub fn tool_named(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// Adds tools at the end. One that is already there is skipped, and one whose name is taken gets
    /// another; the notes say which.
    pub fn add_tools(&mut self, tools: &[Arc<Tool>]) -> Result<Vec<String>, Refusal> {
        let mut by_name: std::collections::HashMap<_, _> =
            self.tools.iter().map(|t| (t.name.clone(), t.clone())).collect();
        let (mut added, mut notes) = (Vec::new(), Vec::new());
        for (tool, id) in tools.iter().zip(self.next_id()..) {
            if by_name.get(&tool.name).is_some_and(|present| present.sends_as(tool)) {
                notes.push(format!("`{}` is already in the project.", tool.name));
                continue;
            }
            let name = names::free(&tool.name, |name| by_name.contains_key(name));
            if name != tool.name {
                notes.push(format!("`{}` is taken, so the new tool is named `{name}`.", tool.name));
            }
            let tool = Arc::new(Tool { id, name: name.clone(), ..Tool::clone(tool) });
            by_name.insert(name, tool.clone());
            added.push(tool);
        }
        check_tool_count(self.tools.len() + added.len())?;
        self.tools.append(&mut added);
        Ok(notes)
    }

    pub(crate) fn next_id(&self) -> ToolId {
        self.all_tools().map(|tool| tool.id).max().unwrap_or(0) + 1
    }
}

pub(crate) fn check_tool_count(count: usize) -> Result<(), Refusal> {
    if count > limits::TOOLS {
        refuse!("{count} tools is over the limit of 10,000");
    }
    Ok(())
}
