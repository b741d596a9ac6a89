//! `imported.json`: the tools as they were imported, in the same format as a project.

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

pub(super) fn write(folder: &Path, tools: &[Arc<Tool>]) -> Result<(), Error> {
    files::replace(&folder.join(FILE), &Project { tools: tools.to_vec(), ..Project::default() }.to_text())
}
