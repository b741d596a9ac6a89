//! `conversations/*.jsonl`: one file for each conversation, added to at its end.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toolroom_cycle::stepping::Cursor;
use toolroom_json::{Error, names};
use toolroom_model::conversation::log::Log;
use toolroom_model::conversation::{StepId, Tree};

use super::git;
use crate::document::{Conversation, Document, Trees, UNTITLED, is_recording};
use crate::files;
use crate::files::at;

pub(super) const FOLDER: &str = "conversations";

/// What each file is known to hold, by conversation id.
#[derive(Default)]
pub(super) struct Files(HashMap<String, File>);

struct File {
    log: Log,
    length: u64,
    /// It does not end in a whole line of UTF-8, so it must be written afresh.
    ragged: bool,
    /// Its last step, if it was read without a title.
    untitled: Option<StepId>,
}

fn path(folder: &Path, id: &str) -> PathBuf {
    folder.join(FOLDER).join(format!("{id}.jsonl"))
}

fn length(path: &Path) -> Option<u64> {
    Some(path.metadata().ok()?.len())
}

/// Those of the files that are there, in order.
pub(super) fn ids(folder: &Path) -> Vec<String> {
    let names = files::names_in(&folder.join(FOLDER));
    let mut ids: Vec<_> =
        names.iter().filter_map(|name| Some(name.strip_suffix(".jsonl")?.to_owned())).collect();
    ids.sort();
    ids
}

impl Files {
    /// A file that cannot be read is left as it is, with a note.
    pub(super) fn read(
        folder: &Path,
        ids: Vec<String>,
        document: &mut Document,
        trees: &mut Trees,
        notes: &mut Vec<String>,
    ) -> Self {
        let mut files = Self::default();
        for id in ids {
            let path = path(folder, &id);
            let tree = trees.entry(id.clone()).or_default();
            match read_one(&path, notes) {
                Ok((title, steps, file)) => {
                    *tree = steps;
                    let title = title.unwrap_or_else(|| id.clone());
                    document.conversations.push(Conversation {
                        id: id.clone(),
                        title,
                        cursor: Cursor::at_end(tree),
                    });
                    files.0.insert(id, file);
                }
                Err(why) => {
                    notes.push(format!("{why}. That conversation is not shown, and its file is untouched."))
                }
            }
        }
        files
    }

    pub(super) fn save(&mut self, folder: &Path, document: &Document, trees: &Trees) -> Result<(), Error> {
        for Conversation { id, title, .. } in &document.conversations {
            if trees[id].newest() > 0 || title != UNTITLED || self.0.contains_key(id) {
                self.save_one(folder, id, title, &trees[id])?;
            }
        }
        for (id, file) in self.0.extract_if(|id, _| document.position(id).is_err()) {
            let path = path(folder, &id);
            if length(&path) == Some(file.length) {
                std::fs::remove_file(&path).map_err(at(&path))?;
            }
        }
        Ok(())
    }

    fn save_one(&mut self, folder: &Path, id: &str, title: &str, tree: &Tree) -> Result<(), Error> {
        // A file without a title is shown under its id, and that is no change to write.
        if self.0.get(id).is_some_and(|file| {
            file.log.holds(title, tree) || title == id && file.untitled == Some(tree.newest())
        }) {
            return Ok(());
        }
        let path = path(folder, id);
        let unchanged = self.0.get(id).filter(|file| length(&path) == Some(file.length));
        if unchanged.is_none() && path.exists() {
            // The command line or a checkout changed it. Its version stays, as a conversation of its own.
            let free = self::path(
                folder,
                &names::free(&format!("{id}-other"), |id| self::path(folder, id).exists()),
            );
            std::fs::rename(&path, &free).map_err(at(&free))?;
        }
        let appendable = unchanged.filter(|file| !file.ragged && file.log.leads_to(tree));
        let mut log = appendable.map(|file| file.log.clone()).unwrap_or_default();
        let lines = log.catch_up(title, tree);
        let written = if appendable.is_some() {
            files::append(&path, &lines)
        } else {
            // Not `create_dir_all`: a project folder that was deleted must not come back in part.
            let parent = folder.join(FOLDER);
            std::fs::create_dir(&parent)
                .or_else(|error| if parent.is_dir() { Ok(()) } else { Err(at(&parent)(error)) })?;
            if is_recording(id) {
                git::ignore_recordings(folder)?;
            }
            files::replace(&path, &lines)
        };
        let log = if written.is_ok() { log } else { Log::default() };
        self.0.insert(
            id.to_owned(),
            File { log, length: length(&path).unwrap_or(0), ragged: written.is_err(), untitled: None },
        );
        written
    }
}

pub(super) fn has_recordings(folder: &Path) -> bool {
    ids(folder).iter().any(|id| is_recording(id))
}

/// Copies the files whose steps were never read: those that could not be, and those that were added since.
pub(super) fn copy_unopened(old: &Path, new: &Path, trees: &Trees) -> Result<(), Error> {
    let is_unopened = |name: &str| {
        let id = name.strip_suffix(".jsonl");
        id.is_some_and(|id| trees.get(id).is_none_or(|tree| tree.newest() == 0) && !path(new, id).exists())
    };
    if has_recordings(old) {
        std::fs::create_dir_all(new.join(FOLDER)).map_err(at(new))?;
        git::ignore_recordings(new)?;
    }
    files::copy_folder(&old.join(FOLDER), &new.join(FOLDER), is_unopened)
}

fn read_one(path: &Path, notes: &mut Vec<String>) -> Result<(Option<String>, Tree, File), Error> {
    let bytes = files::read_own(path).map_err(at(path))?;
    // A crash can cut the last line in the middle of a character.
    let cut = std::str::from_utf8(&bytes)
        .err()
        .filter(|error| error.error_len().is_none())
        .map(|error| error.valid_up_to());
    let text = files::decode(&bytes[..cut.unwrap_or(bytes.len())]).map_err(at(path))?;
    let loaded = Log::parse(&text).map_err(at(path))?;
    notes.extend(
        loaded.torn.then(|| format!("The last line of {} was cut short, and is left out.", path.display())),
    );
    let ragged = loaded.torn || !text.ends_with('\n') || text.as_bytes() != bytes;
    let untitled = loaded.title.is_none().then(|| loaded.tree.newest());
    Ok((loaded.title, loaded.tree, File { log: loaded.log, length: bytes.len() as u64, ragged, untitled }))
}
