//! Appends the trials of a run to its file.
//!
//! A run can take an hour, and its folder is usually in git, so the file may be removed or swapped while it is
//! open: `git stash -u` does both. The open handle still holds every line then, and the file is restored from it.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use serde::Serialize;
use toolroom_json::{Error, bail};

use super::runs::{Runs, to_line};
use crate::files;
use crate::files::at;

/// The open file of a run that is under way.
pub(crate) struct Record {
    runs: Runs,
    number: u32,
    file: File,
    /// How many bytes `file` holds, unless another program has written to it.
    length: u64,
    /// Keeps two programs from running the same trials.
    _lock: Option<File>,
}

impl Record {
    pub(super) fn open(runs: Runs, number: u32, lock: Option<File>) -> Result<Self, Error> {
        let (file, length) = open_at_end(&runs, number)?;
        Ok(Self { runs, number, file, length, _lock: lock })
    }

    fn path(&self) -> PathBuf {
        self.runs.path(self.number)
    }

    pub(crate) fn add(&mut self, line: &impl Serialize) -> Result<(), Error> {
        self.append_line(line)?;
        // A file that is missing is left so until the run ends, or it would be in the way of `git stash pop`.
        if self.path().exists() { self.restore() } else { Ok(()) }
    }

    /// Writes to the open handle, whatever has become of the file's name.
    pub(super) fn append_line(&mut self, line: &impl Serialize) -> Result<(), Error> {
        self.append(&to_line(line)?)
    }

    pub(super) fn append(&mut self, text: &str) -> Result<(), Error> {
        let path = self.path();
        if self.file.metadata().map_err(at(&path))?.len() != self.length {
            return Err(at(&path)("Another program has changed it. Resume the run to redo what is missing"));
        }
        self.file.write_all(text.as_bytes()).map_err(at(&path))?;
        self.length += text.len() as u64;
        Ok(())
    }

    /// Makes sure that the run's folder holds all that was written. If another run has taken this one's
    /// file, that is left alone: this one is saved under a new number, and the error says which.
    pub(super) fn restore(&mut self) -> Result<(), Error> {
        let (path, number) = (self.path(), self.number);
        if fs::metadata(&path).is_ok_and(|there| there.len() == self.length) {
            return Ok(());
        }
        tracing::warn!(run = number, "The file of a run was removed or replaced, and is being restored");
        let mut written = Vec::new();
        self.file.rewind().and_then(|()| self.file.read_to_end(&mut written)).map_err(at(&path))?;
        if !written.starts_with(&fs::read(&path).unwrap_or_default()) {
            self.number = self.runs.next_number();
        }
        self.runs.create_folder();
        files::replace(&self.path(), &written)?;
        (self.file, self.length) = open_at_end(&self.runs, self.number)?;
        if self.number != number {
            bail!(
                "Another program replaced {}, so this run has stopped. It is kept as run {}",
                path.display(),
                self.number
            );
        }
        Ok(())
    }
}

impl Drop for Record {
    /// A run may simply be dropped, and then the log is the only place left for a failure.
    fn drop(&mut self) {
        if self.restore().is_err() {
            tracing::error!(run = self.number, "A run could not be put back under its own number");
        }
    }
}

fn open_at_end(runs: &Runs, number: u32) -> Result<(File, u64), Error> {
    let path = runs.path(number);
    let file = File::options().read(true).append(true).open(&path).map_err(at(&path))?;
    let length = file.metadata().map_err(at(&path))?.len();
    Ok((file, length))
}
