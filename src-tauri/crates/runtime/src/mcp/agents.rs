//! Which project each running `toolroom serve` offers to its agent.
//!
//! An agent's config names a folder, and “Save as” moves the user's work to another. So each `serve` keeps the
//! folder in a file that the window can change, and holds a lock beside it for as long as it runs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use toolroom_json::Error;

use crate::files;
use crate::files::{at, real_path};
use crate::home::Home;

/// The entry of one running `serve`.
pub(super) struct Registration {
    file: PathBuf,
    _lock: File,
}

impl Registration {
    pub(super) fn new(home: &Home, project: &Path) -> Result<Self, Error> {
        fs::create_dir_all(home.agents()).map_err(at(&home.agents()))?;
        // Listing the entries clears away those of programs that were killed.
        running(home);
        let file = home.agents().join(format!("{:016x}.json", fastrand::u64(..)));
        let lock = File::create(file.with_extension("lock")).map_err(at(&file))?;
        lock.lock().map_err(at(&file))?;
        write(&file, project)?;
        Ok(Self { file, _lock: lock })
    }

    /// The folder to serve now.
    pub(super) fn project(&self) -> Option<PathBuf> {
        files::read_json(&self.file).ok()?
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        remove(&self.file);
    }
}

/// Moves every agent that is using the project in `from` to the one in `to`. It returns how many there were.
pub fn redirect(home: &Home, from: &Path, to: &Path) -> Result<usize, Error> {
    let mut moved = running(home);
    moved.retain(|file| files::read_json(file) == Ok(Some(real_path(from))));
    moved.iter().try_for_each(|file| write(file, to))?;
    Ok(moved.len())
}

/// The entries whose programs are still running. The others are removed.
fn running(home: &Home) -> Vec<PathBuf> {
    let paths = fs::read_dir(home.agents()).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_locked = |file: &PathBuf| {
        File::open(file.with_extension("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
    };
    let (running, ended): (Vec<_>, Vec<_>) =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).partition(is_locked);
    ended.iter().for_each(|file| remove(file));
    running
}

fn write(file: &Path, project: &Path) -> Result<(), Error> {
    files::replace(file, &files::to_json(&real_path(project))?)
}

fn remove(file: &Path) {
    drop(fs::remove_file(file));
    drop(fs::remove_file(file.with_extension("lock")));
}
