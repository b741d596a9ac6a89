//! `recordings/*.jsonl`: one file for each run of an agent or imported log. Opening a project reads none of them.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use toolroom_capture::logs::Taken;
use toolroom_capture::recording::{Exchanges, Header, Recording, Summary};
use toolroom_json::{Error, bail, names};
use toolroom_model::catalog::Models;

use super::{conversations, git};
use crate::files::{self, Stamp, at};
use crate::locked::assert_unlocked;

pub(super) const FOLDER: &str = "recordings";
/// The id of a recording that has no name starts with this, by which git ignores its file. No name has a dot.
pub(super) const UNNAMED: &str = "unnamed.";

/// A recording as its last line describes it.
#[derive(Clone, PartialEq)]
pub struct Listed {
    /// Its file's name without `.jsonl`.
    pub id: String,
    /// Git sees it.
    pub is_named: bool,
    pub summary: Result<Arc<Summary>, Error>,
    stamp: Stamp,
}

/// What a deleted file held.
pub struct Removed {
    id: String,
    text: String,
}

fn path(folder: &Path, id: &str) -> PathBuf {
    folder.join(FOLDER).join(format!("{id}.jsonl"))
}

pub(crate) fn ids(folder: &Path) -> Vec<String> {
    let names = files::names_in(&folder.join(FOLDER));
    let ids =
        names.iter().filter(|name| !name.starts_with('.')).filter_map(|name| name.strip_suffix(".jsonl"));
    ids.map(str::to_owned).collect()
}

/// The id and the header of a recording that starts now. Two programs that record into one project do not pick the same
/// id, and it says nothing of what the recording holds.
pub(crate) fn begin() -> (String, Header) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    let id = format!("{UNNAMED}{now}-{:06x}", fastrand::u32(..1 << 24));
    (id, Header::new(now.try_into().unwrap_or_default()))
}

/// Oldest first. A file that is as it was in `known` is not opened.
pub fn list(folder: &Path, known: &[Listed]) -> Vec<Listed> {
    let known: HashMap<_, _> = known.iter().map(|listed| (&listed.id, listed)).collect();
    let listed = |id: String| {
        let stamp = files::stamp(&path(folder, &id));
        let same = known.get(&id).filter(|known| known.stamp == stamp).map(|&known| known.clone());
        same.unwrap_or_else(|| Listed {
            is_named: !id.starts_with(UNNAMED),
            summary: summary(folder, &id).map(Arc::new),
            id,
            stamp,
        })
    };
    // A file is empty for a moment after it is made.
    let mut all: Vec<_> = ids(folder)
        .into_iter()
        .map(listed)
        .filter(|one| one.stamp.is_some_and(|(length, _)| length > 0))
        .collect();
    all.sort_by_cached_key(|one| (one.summary.as_ref().map_or(0, |summary| summary.started), one.id.clone()));
    all
}

fn summary(folder: &Path, id: &str) -> Result<Summary, Error> {
    let last_line = |length: u64| {
        let (mut file, mut end) = (File::open(path(folder, id)).ok()?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(length))).ok()?;
        file.read_to_end(&mut end).ok()?;
        Summary::in_line(end.trim_ascii_end().rsplit(|&byte| byte == b'\n').next()?)
    };
    match [4 << 10, 4 << 20].into_iter().find_map(last_line) {
        Some(summary) => Ok(summary),
        None => read(folder, id).map(|exchanges| Summary::of(&exchanges)),
    }
}

pub(crate) fn read(folder: &Path, id: &str) -> Result<Exchanges, Error> {
    let path = path(folder, id);
    Exchanges::parse(&files::read_own(&path).map_err(at(&path))?).map_err(at(&path))
}

pub fn load(folder: &Path, id: &str, models: &Models) -> Result<Recording, Error> {
    Ok(Recording::of(read(folder, id)?, models.clone()))
}

/// Those of the conversations that have been taken from logs.
pub(crate) fn fingerprints(folder: &Path) -> HashSet<String> {
    let header = |id: String| {
        let mut line = Vec::new();
        BufReader::new(File::open(path(folder, &id)).ok()?).read_until(b'\n', &mut line).ok()?;
        Header::in_line(&line).ok()
    };
    ids(folder).into_iter().filter_map(header).flat_map(|header| header.fingerprints).collect()
}

/// Whether the project has a recording, of this release or an earlier one.
pub fn exist(folder: &Path) -> bool {
    !ids(folder).is_empty() || conversations::has_recordings(folder)
}

/// Writes the recording that was taken from a log, unless it has nothing new.
pub fn add(folder: &Path, taken: &Taken) -> Result<(), Error> {
    if taken.recording.conversations().is_empty() { Ok(()) } else { write(folder, &taken.id, &taken.text) }
}

fn write(folder: &Path, id: &str, text: &str) -> Result<(), Error> {
    prepare(folder)?;
    files::replace(&path(folder, id), text)
}

/// Writes `text` in place of all that follows the first `kept` bytes of a recording that is being made. Says whether
/// the file still had those.
pub(crate) fn extend(folder: &Path, id: &str, kept: u64, text: [&str; 2]) -> Result<bool, Error> {
    assert_unlocked();
    let path = path(folder, id);
    if kept == 0 {
        prepare(folder)?;
    } else if files::stamp(&path).is_none_or(|(length, _)| length < kept) {
        return Ok(false);
    }
    let write = || {
        let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
        file.set_len(kept)?;
        file.seek(SeekFrom::Start(kept))?;
        file.write_all(text.concat().as_bytes())?;
        file.sync_data()
    };
    write().map(|()| true).map_err(at::<io::Error>(&path))
}

fn prepare(folder: &Path) -> Result<(), Error> {
    // Not `create_dir_all`: a project folder that was deleted must not come back in part.
    let own = folder.join(FOLDER);
    fs::create_dir(&own).or_else(|error| if own.is_dir() { Ok(()) } else { Err(at(&own)(error)) })?;
    git::ignore_unnamed(folder)
}

pub fn check_name(name: &str) -> Result<(), Error> {
    const LONGEST: usize = 100;
    if name.is_empty()
        || name.len() > LONGEST
        || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    {
        bail!("`{name}` cannot name a recording. Use up to {LONGEST} letters, digits, `-` and `_`");
    }
    Ok(())
}

/// A name for a recording with this title.
pub fn free_name(folder: &Path, title: &str) -> String {
    names::free(&files::slug(title), |name| files::stamp(&path(folder, name)).is_some())
}

/// `new` is a name that is free, or the id that the recording had before it was named.
pub fn rename(folder: &Path, id: &str, new: &str) -> Result<(), Error> {
    if files::stamp(&path(folder, new)).is_some() {
        bail!("The project already has a recording named `{new}`");
    }
    replace(folder, id, new)
}

/// Like [`rename`], but it takes the place of a recording of that name.
pub(crate) fn replace(folder: &Path, id: &str, new: &str) -> Result<(), Error> {
    check_name(new.strip_prefix(UNNAMED).unwrap_or(new))?;
    prepare(folder)?;
    fs::rename(path(folder, id), path(folder, new)).map_err(at(&path(folder, id)))
}

pub fn remove(folder: &Path, id: &str) -> Result<Removed, Error> {
    let path = path(folder, id);
    let text = String::from_utf8_lossy(&files::read_own(&path).map_err(at(&path))?).into_owned();
    fs::remove_file(&path).map_err(at(&path))?;
    Ok(Removed { id: id.to_owned(), text })
}

impl Removed {
    pub fn put_back(&self, folder: &Path) -> Result<(), Error> {
        if files::stamp(&path(folder, &self.id)).is_some() {
            bail!("The project has another recording named `{}` now", self.id);
        }
        write(folder, &self.id, &self.text)
    }
}

pub(super) fn copy(old: &Path, new: &Path) -> Result<(), Error> {
    if ids(old).is_empty() {
        return Ok(());
    }
    prepare(new)?;
    let is_wanted = |name: &str| name.ends_with(".jsonl") && !new.join(FOLDER).join(name).exists();
    files::copy_folder(&old.join(FOLDER), &new.join(FOLDER), is_wanted)
}
