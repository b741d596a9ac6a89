//! “Answer live”: `toolroom serve` hands a call to the window that has its project open.
//!
//! They meet in a folder that only this user can enter, so nothing listens on a port. Each side holds a lock on a
//! file of its own, which the system lets go however it ends; that is how the other knows that it is still there.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail};
use toolroom_model::tool::Answer;

use crate::files;
use crate::files::at;
use crate::home::Home;

/// How often each side looks for the other's file.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);
const WINDOW_LOCK: &str = "answering.lock";

/// A call that waits for a hand-written result.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct WaitingCall {
    pub(crate) id: String,
    pub tool: String,
    pub(crate) arguments: String,
}

/// Hands a call to the window, and waits. It returns `None` if no window is answering, or if that stops.
pub(super) async fn ask(home: &Home, project: &Path, tool: &str, arguments: &str) -> Option<Answer> {
    let folder = home.meeting_place(project).ok()?;
    let is_window_answering =
        || File::open(folder.join(WINDOW_LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err());
    if !is_window_answering() {
        return None;
    }
    let call = WaitingCall {
        id: format!("{:016x}", fastrand::u64(..)),
        tool: tool.to_owned(),
        arguments: arguments.to_owned(),
    };
    let path = |ending| folder.join(&call.id).with_extension(ending);
    fs::write(path("new"), files::to_json(&call).ok()?).ok()?;
    let lock = File::open(path("new")).ok()?;
    lock.lock_shared().and_then(|()| fs::rename(path("new"), path("call"))).ok()?;
    while !path("answer").exists() && is_window_answering() {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    let answer = files::read_json(&path("answer")).ok().flatten();
    ["answer", "call"].into_iter().for_each(|ending| drop(fs::remove_file(path(ending))));
    answer
}

/// The window's side, where calls arrive. Agents are answered live for as long as this is kept.
pub struct Inbox {
    folder: PathBuf,
    _lock: File,
}

impl Inbox {
    pub fn open(home: &Home, project: &Path) -> Result<Self, Error> {
        let folder = home.meeting_place(project)?;
        let lock = File::create(folder.join(WINDOW_LOCK)).map_err(at(&folder))?;
        if lock.try_lock().is_err() {
            bail!("Another window is already answering for this project");
        }
        Ok(Self { folder, _lock: lock })
    }

    /// The calls that wait, oldest first. This also clears away those whose agent has gone.
    pub fn waiting(&self) -> Vec<WaitingCall> {
        crate::locked::assert_unlocked();
        let mut entries: Vec<_> = fs::read_dir(&self.folder).into_iter().flatten().flatten().collect();
        entries.sort_by_key(|entry| entry.metadata().and_then(|about| about.modified()).ok());
        let read = |path: PathBuf| {
            if File::open(&path).ok()?.try_lock().is_ok() {
                ["answer", "call"]
                    .into_iter()
                    .for_each(|ending| drop(fs::remove_file(path.with_extension(ending))));
            }
            files::read_json(&path).ok().flatten().filter(|_| !path.with_extension("answer").exists())
        };
        entries
            .iter()
            .map(fs::DirEntry::path)
            .filter(|path| path.extension().is_some_and(|ending| ending == "call"))
            .filter_map(read)
            .collect()
    }

    pub fn find(&self, id: &str) -> Result<WaitingCall, Error> {
        let found = self.waiting().into_iter().find(|call| call.id == id);
        found.ok_or_else(|| Error::new("The agent is no longer waiting for this result"))
    }

    pub fn answer(&self, call: &WaitingCall, answer: &Answer) -> Result<(), Error> {
        files::replace(&self.folder.join(&call.id).with_extension("answer"), &files::to_json(answer)?)
    }
}
