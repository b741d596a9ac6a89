//! The edits that savings make to a project.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail};
use toolroom_model::catalog;
use toolroom_model::catalog::{Dialect, GalleryTool};
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::{Project, ProjectEdit};

use crate::noise::Cleaned;
use crate::padding::Padding;
use crate::trim::Trimming;

/// What trying a saving does, or an action on several tools at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Remedy {
    DropNoise,
    Cut {
        padding: Padding,
    },
    SwitchOff {
        tools: Vec<ToolId>,
    },
    SwitchOn {
        tools: Vec<ToolId>,
    },
    MakeStrict {
        tools: Vec<ToolId>,
    },
    Defer {
        tools: Vec<ToolId>,
    },
    Cache,
    /// It changes a result, not the project.
    Trim {
        trimming: Trimming,
    },
}

pub fn apply_remedy(project: &mut Project, remedy: &Remedy, dialect: Dialect) -> Result<(), Error> {
    match remedy {
        Remedy::DropNoise => {
            for tool in project.tools.iter_mut().filter(|tool| !tool.off) {
                if let Some(cleaned) = Cleaned::of(tool) {
                    *tool = cleaned.tool;
                }
            }
        }
        Remedy::Cut { padding } => {
            project
                .tools
                .iter_mut()
                .for_each(|tool| *tool = padding.cut(tool).unwrap_or_else(|| tool.clone()));
        }
        Remedy::SwitchOn { tools } => edit_each(project, tools, |tool| tool.off = false),
        Remedy::MakeStrict { tools } => edit_each(project, tools, Tool::make_strict),
        Remedy::SwitchOff { tools } => edit_each(project, tools, |tool| tool.off = true),
        Remedy::Defer { tools } => {
            add_search(project, dialect)?;
            edit_each(project, tools, defer);
        }
        Remedy::Cache => project.settings.cache_history = true,
        Remedy::Trim { .. } => {}
    }
    Ok(())
}

fn edit_each(project: &mut Project, ids: &[ToolId], edit: fn(&mut Tool)) {
    let ids: HashSet<_> = ids.iter().collect();
    project.tools.iter_mut().filter(|tool| ids.contains(&tool.id)).map(Arc::make_mut).for_each(edit);
}

/// A deferred tool is not in the prompt, so it cannot hold a cache breakpoint.
pub(crate) fn defer(tool: &mut Tool) {
    (tool.options.defer, tool.options.cache) = (true, false);
}

/// Gives the project the dialect's tool search, unless it has one that is on.
pub(crate) fn add_search(project: &mut Project, dialect: Dialect) -> Result<(), Error> {
    let Some(search) = tool_search(dialect) else { bail!("{dialect} has no tool search") };
    if !project.tools.iter().any(|tool| !tool.off && tool.is_search_in(dialect)) {
        project.apply(&ProjectEdit::AddProvided { dialect, id: search.id.clone() })?;
    }
    Ok(())
}

fn tool_search(dialect: Dialect) -> Option<&'static GalleryTool> {
    catalog::gallery().iter().find(|offer| offer.dialect == dialect && offer.id.starts_with("tool_search"))
}
