//! The short lock under which a folder's files are read, changed and written, by any command or window.
//!
//! It is a lock on the folder itself, which leaves no file behind, and which the system releases however the
//! program ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use toolroom_json::{Error, bail};

use crate::files;
use crate::files::at;

/// A holder that takes longer has been suspended.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct FolderLock(File);

impl FolderLock {
    pub(crate) fn take(folder: &Path) -> Result<Self, Error> {
        // Windows and some network disks cannot lock a folder, so there a temporary file stands for it.
        let stand_in = std::env::temp_dir().join(format!("toolroom-{}.lock", files::path_id(folder)));
        let taken = File::open(folder).and_then(wait_for).or_else(|_| {
            File::options().write(true).create(true).truncate(false).open(stand_in).and_then(wait_for)
        });
        match taken.map_err(at(folder))? {
            Some(lock) => Ok(lock),
            None => bail!(
                "Another Toolroom has been changing {} for 30 seconds. Let it go on, or end it",
                folder.display()
            ),
        }
    }
}

fn wait_for(file: File) -> io::Result<Option<FolderLock>> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        match file.try_lock() {
            Ok(()) => return Ok(Some(FolderLock(file))),
            Err(TryLockError::WouldBlock) => std::thread::sleep(RETRY_INTERVAL),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing is not enough, because a child process that is just starting shares the open file.
        drop(self.0.unlock());
    }
}
