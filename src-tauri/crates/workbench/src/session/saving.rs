//! Saves the project by itself, away from the typing, and takes in changes that were made outside.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::time::{Instant, sleep, sleep_until};
use toolroom_json::{Error, bail};
use toolroom_runtime::files::Stamp;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::ownership::Ownership;
use toolroom_runtime::recording::Writer;
use toolroom_runtime::store::{ExternalChange, OriginsChange, PROJECT_FILE, ProjectFile, SaveReport, Store};
use toolroom_runtime::tasks::Task;
use toolroom_runtime::{store, tasks};

use super::rows::Rows;
use super::{OpenProject, Session};
use crate::app::App;

/// Saving waits for a pause this long in the edits.
const PAUSE: Duration = Duration::from_millis(400);
/// No edit waits longer, however the typing goes on.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// How often the project's files are looked at. The system's change events would stop for good once the
/// folder is removed, which git does when it stashes or checks out.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
/// An intent saves again what arrived while it was saving, but a busy agent must not keep it for ever.
const MOST_ROUNDS: usize = 5;

/// Whether the folder holds what the window shows.
#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum SaveState {
    #[default]
    Saved,
    Pending,
    Failed {
        message: String,
    },
    /// Someone else changed `toolroom.json` too. Both versions are kept until the user chooses.
    Clash {
        message: String,
        readable: bool,
    },
}

#[derive(Default)]
pub(crate) struct Saver {
    pub(crate) state: SaveState,
    /// Absent only if not even a new project could be written.
    folder: Option<Folder>,
    /// Counts the changes, to tell whether a finished save holds the latest.
    revision: u64,
    /// The report of a save before this revision is out of date.
    concluded: u64,
    /// The next save tells the store of it.
    reloaded: Option<Arc<Reloaded>>,
    /// The timer of the next save, and the latest time to which more edits may put it off.
    timer: Option<(Task, Instant)>,
    writing: Option<Task>,
    watching: Option<Task>,
    /// Those of the agents that have been connected.
    pub(super) recordings: Vec<Writer>,
}

struct Folder {
    path: PathBuf,
    /// It is held while files are written, so it is never taken together with the session.
    disk: Arc<Mutex<Disk>>,
    ownership: Arc<Ownership>,
}

struct Disk {
    store: Store,
    /// Of the newest snapshot written. An older one that gets the lock later must not replace it.
    revision: u64,
}

/// The changes from outside that the document has had since `revision`.
struct Reloaded {
    revision: u64,
    project: Option<ProjectFile>,
    origins: Option<OriginsChange>,
}

impl Saver {
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(|folder| &*folder.path)
    }

    pub(super) fn is_saved(&self) -> bool {
        self.state == SaveState::Saved
    }

    pub(super) fn ownership(&self) -> Option<&Arc<Ownership>> {
        self.folder.as_ref().map(|folder| &folder.ownership)
    }

    /// It differs after any change to the project.
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    fn disk(&self) -> Result<Arc<Mutex<Disk>>, Error> {
        let Some(folder) = &self.folder else { bail!("The project has no folder yet") };
        Ok(folder.disk.clone())
    }
}

/// From now on the project is saved in `store`, which already holds it.
pub(super) fn attach(project: &mut OpenProject, store: Store, ownership: Arc<Ownership>) {
    let path = store.folder.clone();
    let disk = Arc::new(Mutex::new(Disk { store, revision: 0 }));
    let recordings = std::mem::take(&mut project.saver.recordings);
    project.saver = Saver { folder: Some(Folder { path, disk, ownership }), recordings, ..Saver::default() };
    // The files may have changed since they were read, so the first look counts as a change.
    watch(project, None);
}

pub(super) fn save_soon(project: &mut OpenProject) {
    project.saver.revision += 1;
    if project.saver.is_saved() {
        project.saver.state = SaveState::Pending;
    }
    schedule(project);
}

/// Saves the open project and those that are closing. Says why if something is not on disk afterwards.
pub(crate) fn save_all(session: &mut Locked<Session>) -> Result<(), Error> {
    let closing: Vec<_> = session.closing.iter().map(|project| project.serial).collect();
    let open = save_now(session);
    closing.into_iter().map(|serial| save_one(session, serial)).fold(open, Result::and)
}

/// Saves the open project. Says why if something is not on disk afterwards.
pub(super) fn save_now(session: &mut Locked<Session>) -> Result<(), Error> {
    let serial = session.project.serial;
    save_one(session, serial)
}

fn save_one(session: &mut Locked<Session>, serial: u32) -> Result<(), Error> {
    for _ in 0..MOST_ROUNDS {
        let Some((project, _)) = session.find(serial) else { break };
        let (revision, work) = begin_save(project)?;
        let report = session.unlocked(work);
        let Some((project, app)) = session.find(serial) else { break };
        conclude(project, app, revision, report)?;
        if project.saver.revision == revision {
            break;
        }
    }
    Ok(())
}

/// The revision as it is now, and the work that writes it. That gives no report if a newer one was written first.
fn begin_save(
    project: &mut OpenProject,
) -> Result<(u64, impl FnOnce() -> Option<SaveReport> + Send + use<>), Error> {
    let saver = &mut project.saver;
    (saver.timer, saver.writing) = (None, None);
    let (disk, revision, reloaded) = (saver.disk()?, saver.revision, saver.reloaded.clone());
    let (document, trees, recordings) =
        (project.document.clone(), project.trees.clone(), saver.recordings.clone());
    let work = move || {
        let mut disk = disk.lock();
        if revision < disk.revision {
            return None;
        }
        if let Some(reloaded) = reloaded.filter(|reloaded| reloaded.revision > disk.revision) {
            disk.store.acknowledge(reloaded.project.clone(), reloaded.origins.clone());
        }
        disk.revision = revision;
        // Merely opening a project writes nothing.
        let report = if revision == 0 { disk.store.look() } else { disk.store.save(&document, &trees) };
        let recorded = recordings.iter().try_for_each(|writer| writer.flush(&disk.store.folder));
        Some(SaveReport { written: report.written.and(recorded), ..report })
    };
    Ok((revision, work))
}

fn schedule(project: &mut OpenProject) {
    let now = Instant::now();
    let deadline = project.saver.timer.take().map_or(now + LONGEST_WAIT, |(_, deadline)| deadline);
    let wait = async move { sleep_until(deadline.min(now + PAUSE)).await };
    project.saver.timer = Some((project.spawn(wait, |project, _, _| save_in_background(project)), deadline));
}

fn save_in_background(project: &mut OpenProject) {
    let Ok((revision, work)) = begin_save(project) else { return };
    let task = project.spawn(tasks::blocking(work), move |project, app, outcome| match outcome.flatten() {
        // A failure stays in the save state, which the window shows.
        Ok(report) => drop(conclude(project, app, revision, report)),
        Err(why) => project.saver.state = SaveState::Failed { message: why.to_string() },
    });
    project.saver.writing = Some(task);
}

fn conclude(
    project: &mut OpenProject,
    app: &mut App,
    revision: u64,
    report: Option<SaveReport>,
) -> Result<(), Error> {
    let Some(SaveReport { written, known, outside, outside_origins, aside }) = report else { return Ok(()) };
    if revision < project.saver.concluded {
        return written;
    }
    (project.saver.concluded, project.saver.reloaded) = (revision, None);
    project.saver.state = match (outside, &written) {
        (Some(ExternalChange::Changed(theirs)), _) if known == project.document.project => {
            let outcome = reload(project, Some(*theirs), outside_origins)?;
            app.notices.extend(outcome.map(|outcome| format!("{PROJECT_FILE} {outcome}")));
            return Ok(());
        }
        (Some(ExternalChange::Changed(_)), _) => {
            let kept = aside.map(|name| format!(". Your version is kept in {name}")).unwrap_or_default();
            let message = format!("{PROJECT_FILE} changed outside while you were editing{kept}");
            SaveState::Clash { message, readable: true }
        }
        (Some(ExternalChange::Unreadable(why)), _) => {
            SaveState::Clash { message: why.to_string(), readable: false }
        }
        (None, Err(why)) => SaveState::Failed { message: why.to_string() },
        (None, Ok(())) if outside_origins.is_some() => {
            let outcome = reload(project, None, outside_origins)?;
            app.notices.extend(outcome.map(|outcome| format!("The record of what was imported {outcome}")));
            return Ok(());
        }
        (None, Ok(())) if revision == project.saver.revision => SaveState::Saved,
        (None, Ok(())) => SaveState::Pending,
    };
    written
}

/// Takes the files' version, and says what became of it if that changed anything. Additions, such as the tools that
/// `toolroom record` finds, simply arrive. Whatever replaces something is an edit that can be undone.
fn reload(
    project: &mut OpenProject,
    mut file: Option<ProjectFile>,
    origins: Option<OriginsChange>,
) -> Result<Option<&'static str>, Error> {
    let before = project.document.clone();
    let mut after = before.clone();
    if let Some(ProjectFile { project: theirs, .. }) = &mut file {
        theirs.take_ids_from(&before.project);
        // There is no knowing which of their checks is which of ours, and typing must not reach another.
        if !theirs.checks.starts_with(&before.project.checks) {
            Rows::Checks.ids_mut(&mut after).replace_all(before.project.checks.len());
        }
        after.replace_project(theirs.clone());
    }
    if let Some(change) = &origins {
        change.apply_to(&mut after);
    }
    after.links().mend();
    // Links that were worked out just now are no reason to write the file.
    file.iter_mut().for_each(|file| file.project.tools.clone_from(&after.project.tools));
    let only_adds = after.only_adds_to(&before);
    let take = |project: &mut OpenProject| {
        project.document = after;
        Ok(())
    };
    if only_adds { project.receive(take) } else { project.edit(take) }?;
    // That save also removes the copy from an earlier clash, if there was one.
    project.saver.state = SaveState::Pending;
    save_soon(project);
    let saver = &mut project.saver;
    saver.concluded = saver.revision;
    saver.reloaded = Some(Arc::new(Reloaded { revision: saver.revision, project: file, origins }));
    let now = &project.document;
    let has_changed =
        now.project != before.project || now.imported != before.imported || now.sources != before.sources;
    Ok(has_changed.then_some(match only_adds {
        true => "was added to outside, and was reloaded.",
        false => "changed outside and was reloaded. Undo brings back what was here.",
    }))
}

/// Settles a clash. Whichever version is chosen, undo reaches the other if it could be read.
pub(super) fn resolve(session: &mut Locked<Session>, keep_mine: bool) -> Result<(), Error> {
    let (revision, work) = begin_save(&mut session.project)?;
    let report = session.unlocked(work).filter(|_| revision >= session.project.saver.concluded);
    let Some(SaveReport { outside: Some(outside), outside_origins, .. }) = report else {
        return save_now(session);
    };
    let Session { app, project, .. } = &mut **session;
    match outside {
        ExternalChange::Changed(theirs) => {
            let mine = project.document.clone();
            reload(project, Some(*theirs), outside_origins)?;
            if keep_mine {
                project.edit(|project| {
                    project.document = mine;
                    Ok(())
                })?;
            } else {
                app.notices.push("The file's version was taken. Undo brings back yours.".to_owned());
            }
        }
        ExternalChange::Unreadable(_) if keep_mine => {
            let (disk, mine) = (project.saver.disk()?, project.document.project.clone());
            session.unlocked(|| disk.lock().store.overwrite_project(&mine))?;
            save_soon(&mut session.project);
        }
        ExternalChange::Unreadable(why) => return Err(why),
    }
    save_now(session)
}

/// Waits until the project's files differ from `known`, and meanwhile comes to the front when asked to.
fn watch(project: &mut OpenProject, known: Option<[Stamp; 3]>) {
    let Some(folder) = &project.saver.folder else { return };
    let (path, ownership) = (folder.path.clone(), Arc::downgrade(&folder.ownership));
    let window = project.tasks.window.clone();
    let change = async move {
        loop {
            sleep(WATCH_INTERVAL).await;
            if ownership.upgrade().is_some_and(|ownership| ownership.take_raise_request()) {
                window.raise();
            }
            let stamps = store::stamps(&path);
            if known != Some(stamps) {
                return stamps;
            }
        }
    };
    project.saver.watching = Some(project.spawn(change, |project, _, stamps| {
        watch(project, stamps.ok());
        schedule(project);
    }));
}
