//! `toolroom.unsaved.json`: the window's version of the project while `toolroom.json` cannot be replaced.
//! Each clash gets a file of its own, since an earlier one may hold the only copy of its edits.

use std::path::{Path, PathBuf};

use toolroom_json::{Error, names};
use toolroom_project::Project;

use crate::files;
use crate::files::at;

const STEM: &str = "toolroom.unsaved";

/// The file of the clash that is going on, and the version that it holds.
#[derive(Default)]
pub(super) struct Aside(Option<(PathBuf, Project)>);

impl Aside {
    pub(super) fn name(&self) -> Option<String> {
        Some(self.0.as_ref()?.0.file_name()?.to_string_lossy().into_owned())
    }

    pub(super) fn write(&mut self, folder: &Path, project: &Project) -> Result<(), Error> {
        let named = |stem: &str| folder.join(format!("{stem}.json"));
        let path = match &self.0 {
            Some((path, written)) if written == project && path.exists() => return Ok(()),
            Some((path, _)) => path.clone(),
            None => named(&names::free(STEM, |stem| named(stem).exists())),
        };
        super::git::ignore(folder, &path.file_name().unwrap_or_default().to_string_lossy())?;
        files::replace(&path, &project.to_text())?;
        self.0 = Some((path, project.clone()));
        Ok(())
    }

    /// Call this when the clash is over.
    pub(super) fn remove(&mut self) -> Result<(), Error> {
        match self.0.take() {
            Some((path, _)) if path.exists() => std::fs::remove_file(&path).map_err(at(&path)),
            _ => Ok(()),
        }
    }
}

pub(super) fn is_aside(name: &str) -> bool {
    name.starts_with(STEM) && name.ends_with(".json")
}
