//! Replaces several of the user's files together, or none of them.

use std::path::{Path, PathBuf};

use toolroom_json::{Error, bail};
use toolroom_sync::write_back::SourceFile;

use crate::files;
use crate::files::at;

/// Files, each as it is before and after.
#[derive(Clone, Default)]
pub struct FileChanges(Vec<(PathBuf, [SourceFile; 2])>);

/// Changes that are made and not yet checked. Dropping this puts the files back.
pub(super) struct Tentative(FileChanges);

impl FileChanges {
    /// The files' paths start at `root`.
    pub(super) fn of(root: &Path, files: &[[SourceFile; 2]]) -> Self {
        Self(files.iter().map(|versions| (root.join(&versions[0].path), versions.clone())).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn reversed(&self) -> Self {
        Self(self.0.iter().cloned().map(|(path, [before, after])| (path, [after, before])).collect())
    }

    /// If any file has changed meanwhile or cannot be written, none is changed.
    pub fn make(&self) -> Result<(), Error> {
        let mut versions = Vec::new();
        for (path, [before, after]) in &self.0 {
            let now = files::read_own(path).map_err(at(path))?;
            if now != before.bytes() || !dunce::canonicalize(path).is_ok_and(|real| real == *path) {
                bail!("{} has changed meanwhile, so nothing was written", before.path);
            }
            if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
                bail!("{} is read-only, so nothing was written", before.path);
            }
            versions.push((after.bytes(), now, path));
        }
        for (count, (new, _, path)) in versions.iter().enumerate() {
            if let Err(why) = files::replace(path, new) {
                versions[..count].iter().try_for_each(|(_, old, path)| files::replace(path, old))?;
                return Err(why);
            }
        }
        Ok(())
    }

    pub(super) fn make_tentatively(self) -> Result<Tentative, Error> {
        self.make().map(|()| Tentative(self))
    }
}

impl Tentative {
    pub(super) fn put_back(mut self) -> Result<(), Error> {
        let undone = std::mem::take(&mut self.0).reversed().make();
        undone.map_err(|why| why.within("The write failed its check, and the files could not be put back"))
    }

    /// Makes all of them final.
    pub(super) fn keep(all: Vec<Self>) -> FileChanges {
        FileChanges(all.into_iter().flat_map(|mut one| std::mem::take(&mut one.0).0).collect())
    }
}

impl Drop for Tentative {
    fn drop(&mut self) {
        if self.0.reversed().make().is_err() {
            tracing::warn!("A write was stopped, and its files could not be put back");
        }
    }
}
