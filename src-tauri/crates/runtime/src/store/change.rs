//! The one way for a command to change a project: read, change and write, under the folder's lock.

use std::path::Path;

use toolroom_json::{Error, bail};
use toolroom_model::conversation::Tree;

use super::{Opened, PROJECT_FILE, Store, conversations, create, require_project, workspace};
use crate::document::{Document, Trees};
use crate::folder_lock::FolderLock;

/// So that the lock is short, the conversations that are there are not read: `change` can only add new ones.
pub(crate) fn change_folder<T>(
    folder: &Path,
    change: impl FnOnce(&mut Document, &mut Trees) -> Result<T, Error>,
) -> Result<T, Error> {
    require_project(folder)?;
    change_locked(&FolderLock::take(folder)?, folder, change)
}

/// Like [`change_folder`], but where there is no project yet, it changes an empty one and makes that.
pub(crate) fn change_or_create<T>(
    folder: &Path,
    change: impl FnOnce(&mut Document, &mut Trees) -> Result<T, Error>,
) -> Result<T, Error> {
    let lock = create::lock(folder)?;
    if folder.join(PROJECT_FILE).exists() {
        return change_locked(&lock, folder, change);
    }
    let (mut document, mut trees) = (Document::default(), Trees::new());
    let outcome = change(&mut document, &mut trees)?;
    document.tidy(&mut trees);
    create::write(
        &lock,
        folder,
        &create::Contents { document: &document, trees: &trees, copied_from: None },
    )?;
    Ok(outcome)
}

fn change_locked<T>(
    _: &FolderLock,
    folder: &Path,
    change: impl FnOnce(&mut Document, &mut Trees) -> Result<T, Error>,
) -> Result<T, Error> {
    let Opened { mut store, mut document, mut trees, .. } = Store::open_without_conversations(folder)?;
    trees.extend(conversations::ids(folder).into_iter().map(|id| (id, Tree::default())));
    let outcome = change(&mut document, &mut trees)?;
    store.origins.check_room_for(folder, &document)?;
    // An editor and git know nothing of the lock.
    if !store.is_project_as_known() {
        bail!("{} changed meanwhile. Try again", folder.display());
    }
    // If the command is ended between these two, running it again completes it.
    store.save_project(&document.project)?;
    store.origins.save(folder, &document)?;
    store.conversations.save(folder, &document, &trees)?;
    workspace::show_additions(folder, &document)?;
    Ok(outcome)
}
