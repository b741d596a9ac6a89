//! One window owns a project at a time, since two would write over each other's drafts and conversations.
//!
//! The owner holds a lock on a file in the user's own folder, which the system releases however the
//! program ends. The command line never takes or waits for it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::files::real_path;
use crate::home::Home;

const LOCK_FILE: &str = "open.lock";
/// Another window creates this file to ask the owner to come to the front.
const RAISE_FILE: &str = "raise";

/// This window owns the project for as long as this is kept.
pub struct Ownership {
    /// With its symbolic links followed.
    pub folder: PathBuf,
    /// Absent where the user's folder cannot hold a lock. The project then opens unguarded.
    held: Option<(File, PathBuf)>,
}

/// The window that owns a project which this one wanted.
pub struct OtherWindow {
    raise_file: PathBuf,
}

impl Ownership {
    pub fn take(home: &Home, project: &Path) -> Result<Self, OtherWindow> {
        let folder = real_path(project);
        let open =
            |folder: PathBuf| Some((File::create(folder.join(LOCK_FILE)).ok()?, folder.join(RAISE_FILE)));
        let Some((lock, raise_file)) = home.meeting_place(project).ok().and_then(open) else {
            return Ok(Self { folder, held: None });
        };
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(OtherWindow { raise_file }),
            _ => Ok(Self { folder, held: Some((lock, raise_file)) }),
        }
    }

    /// Whether another window has asked for the project since the last call.
    pub fn take_raise_request(&self) -> bool {
        self.held.as_ref().is_some_and(|(_, raise_file)| fs::remove_file(raise_file).is_ok())
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        // Closing is not enough, because a child process that is just starting shares the open file.
        self.held.iter().for_each(|(lock, _)| drop(lock.unlock()));
    }
}

impl OtherWindow {
    pub fn raise(&self) {
        drop(File::create(&self.raise_file));
    }
}
