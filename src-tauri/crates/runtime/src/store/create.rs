//! Makes a project, whole or not at all.
//!
//! A new folder is filled under another name and then renamed. In one that is already there, `toolroom.json` comes
//! last, since that is what makes it a project.

use std::fs;
use std::path::Path;

use toolroom_json::{Error, bail};

use super::{
    OWN_NAMES, PROJECT_FILE, RUNS_FOLDER, Store, conversations, git, imported, origins, recordings, sources,
    workspace,
};
use crate::document::{Document, Trees};
use crate::files;
use crate::files::at;
use crate::folder_lock::FolderLock;

/// Beside the new folder. If a crash leaves it, git ignores it, and the next project there clears it away.
const UNFINISHED: &str = ".toolroom-new";

pub(super) struct Contents<'a> {
    pub(super) document: &'a Document,
    pub(super) trees: &'a Trees,
    /// A project whose runs, recordings and unread conversations come too.
    pub(super) copied_from: Option<&'a Path>,
}

impl Store {
    /// Writes a new project into `folder`, which may hold other things but no project.
    pub fn create(folder: &Path, document: &Document, trees: &Trees) -> Result<Self, Error> {
        write(&lock(folder)?, folder, &Contents { document, trees, copied_from: None })
    }

    /// Writes the project into `folder`, with the runs and whatever else its old folder has that is not in the document.
    pub fn copy(
        old: Option<&Path>,
        folder: &Path,
        document: &Document,
        trees: &Trees,
    ) -> Result<Self, Error> {
        let lock = lock(folder)?;
        let is_taken =
            |name: &&str| folder.join(name).is_file() || !files::names_in(&folder.join(name)).is_empty();
        let taken = OWN_NAMES.into_iter().chain([RUNS_FOLDER]).find(is_taken);
        if let Some(name) = taken.filter(|_| !folder.join(PROJECT_FILE).exists()) {
            return Err(in_the_way(folder, name));
        }
        write(&lock, folder, &Contents { document, trees, copied_from: old })
    }
}

/// Locks `folder`, or its parent as long as it is not there.
pub(super) fn lock(folder: &Path) -> Result<FolderLock, Error> {
    let whole = std::path::absolute(folder).map_err(at(folder))?;
    if let Some(parent) = whole.parent().filter(|_| !folder.exists()) {
        fs::create_dir_all(parent).map_err(at(folder))?;
        let lock = FolderLock::take(parent)?;
        if !folder.exists() {
            return Ok(lock);
        }
    }
    FolderLock::take(folder)
}

pub(super) fn write(_: &FolderLock, folder: &Path, contents: &Contents) -> Result<Store, Error> {
    if folder.join(PROJECT_FILE).exists() {
        bail!("{} already holds a project. Choose another folder", folder.display());
    }
    let whole = std::path::absolute(folder).map_err(at(folder))?;
    if folder.exists() { write_among_others(&whole, contents) } else { write_new_folder(&whole, contents) }
}

fn write_new_folder(folder: &Path, contents: &Contents) -> Result<Store, Error> {
    let unfinished = folder.with_file_name(UNFINISHED);
    let ignore_file = unfinished.join(git::IGNORE_FILE);
    let write = || {
        drop(fs::remove_dir_all(&unfinished));
        fs::create_dir(&unfinished).and_then(|()| fs::write(&ignore_file, "*\n")).map_err(at(folder))?;
        let store = fill(&unfinished, contents)?;
        fs::remove_file(&ignore_file).map_err(at(folder))?;
        git::prepare(&unfinished)?;
        fs::rename(&unfinished, folder).map_err(at(folder))?;
        Ok(Store { folder: folder.to_owned(), ..store })
    };
    write().inspect_err(|_: &Error| drop(fs::remove_dir_all(&unfinished)))
}

fn write_among_others(folder: &Path, contents: &Contents) -> Result<Store, Error> {
    let Document { imported: tools, sources: own_sources, .. } = contents.document;
    let foreign = [
        (workspace::FILE, workspace::read(folder).is_err()),
        (imported::FILE, !tools.is_empty() && imported::read(folder).is_err()),
        (sources::FILE, !own_sources.is_empty() && sources::read(folder).is_err()),
    ];
    if let Some((name, _)) = foreign.into_iter().find(|&(_, is_foreign)| is_foreign) {
        return Err(in_the_way(folder, name));
    }
    let before = files::names_in(folder);
    git::prepare(folder)?;
    fill(folder, contents).inspect_err(|_| {
        let added =
            OWN_NAMES.into_iter().chain([RUNS_FOLDER]).filter(|name| before.iter().all(|old| old != name));
        for path in added.map(|name| folder.join(name)) {
            drop(if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
        }
    })
}

fn fill(folder: &Path, &Contents { document, trees, copied_from }: &Contents) -> Result<Store, Error> {
    let mut store = Store { folder: folder.to_owned(), ..Store::default() };
    // What an interrupted attempt left of these is replaced, and not taken for someone else's change.
    store.origins = origins::Known::read(folder, &mut Document::default(), &mut Vec::new());
    store.save_rest(document, trees)?;
    if let Some(old) = copied_from {
        files::copy_folder(&old.join(RUNS_FOLDER), &folder.join(RUNS_FOLDER), |_| true)?;
        conversations::copy_unopened(old, folder, trees)?;
        recordings::copy(old, folder)?;
    }
    store.write_project(&document.project)?;
    Ok(store)
}

fn in_the_way(folder: &Path, name: &str) -> Error {
    Error::new(format!(
        "{} already has `{name}`, which a project would replace or take for its own. Choose another folder",
        folder.display()
    ))
}
