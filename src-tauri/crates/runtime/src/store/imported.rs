//! `imported.json`: the tools as they were imported, in the same format as a project.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use toolroom_json::Error;
use toolroom_model::tool::Tool;
use toolroom_project::Project;

use crate::files;

pub(super) const FILE: &str = "imported.json";

/// There are none if the file is missing.
pub(super) fn read(folder: &Path) -> Result<Vec<Arc<Tool>>, Error> {
    let path = folder.join(FILE);
    if path.exists() { Ok(super::read_project(&path)?.0.tools) } else { Ok(Vec::new()) }
}

/// Replaces the `known` tools with `now`, and keeps those that someone else has added meanwhile. A file
/// that cannot be read is left untouched, since it may be from a newer Toolroom.
pub(super) fn write(folder: &Path, known: &[Arc<Tool>], now: &[Arc<Tool>]) -> Result<(), Error> {
    let Ok(stored) = read(folder) else { return Ok(()) };
    let ours: HashSet<_> = known.iter().chain(now).map(|tool| &tool.name).collect();
    let mut project = Project::default();
    project.tools =
        now.iter().chain(stored.iter().filter(|tool| !ours.contains(&tool.name))).cloned().collect();
    files::replace(&folder.join(FILE), &project.to_text())
}
