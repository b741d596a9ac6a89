//! Saves the project by itself, away from the typing, and takes in changes that were made outside.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::time::{Instant, sleep, sleep_until};
use toolroom_json::{Error, bail};
use toolroom_project::Project;
use toolroom_runtime::document::{Document, Trees};
use toolroom_runtime::files::{Stamp, real_path};
use toolroom_runtime::ownership::Ownership;
use toolroom_runtime::store::{ExternalChange, PROJECT_FILE, Store};
use toolroom_runtime::tasks::Task;
use toolroom_runtime::{files, tasks};

use super::OpenProject;
use crate::app::App;

/// Saving waits for a pause this long in the edits.
const PAUSE: Duration = Duration::from_millis(400);
/// No edit waits longer, however the typing goes on.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// How often the project's file is looked at. The system's change events would stop for good once the
/// folder is removed, which git does when it stashes or checks out.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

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
    /// The timer of the next save, and the latest time to which more edits may put it off.
    timer: Option<(Task, Instant)>,
    writing: Option<Task>,
    watching: Option<Task>,
}

struct Folder {
    path: PathBuf,
    disk: Arc<Mutex<Disk>>,
    ownership: Arc<Ownership>,
}

struct Disk {
    store: Store,
    /// Of the newest snapshot written. An older one that gets the lock later must not replace it.
    revision: u64,
}

/// How one save went.
struct Report {
    revision: u64,
    outside: Option<ExternalChange>,
    /// The file that holds the window's version during a clash.
    aside: Option<String>,
    written: Result<(), Error>,
}

impl Saver {
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(|folder| &*folder.path)
    }

    pub(super) fn is_saved(&self) -> bool {
        self.state == SaveState::Saved
    }

    /// This window's hold on `path`, if that is this project's folder.
    pub(super) fn ownership_of(&self, path: &Path) -> Option<Arc<Ownership>> {
        let folder = self.folder.as_ref().filter(|own| real_path(&own.path) == real_path(path))?;
        Some(folder.ownership.clone())
    }

    fn disk(&self) -> Result<Arc<Mutex<Disk>>, Error> {
        let Some(folder) = &self.folder else { bail!("The project has no folder yet") };
        Ok(folder.disk.clone())
    }
}

impl Disk {
    fn write(&mut self, revision: u64, document: &Document, trees: &Trees) -> Option<Report> {
        if revision < self.revision {
            return None;
        }
        self.revision = revision;
        let (store, project) = (&mut self.store, &document.project);
        let outside = store.outside_change();
        let written = if outside.is_some() { store.save_aside(project) } else { store.save_project(project) };
        let written = written.and_then(|()| store.save_rest(document, trees));
        Some(Report { revision, outside, aside: store.aside_name(), written })
    }
}

/// From now on the project is saved in `store`, which already holds it.
pub(super) fn attach(project: &mut OpenProject, store: Store, ownership: Arc<Ownership>) {
    let path = store.folder.clone();
    let disk = Arc::new(Mutex::new(Disk { store, revision: 0 }));
    project.saver = Saver { folder: Some(Folder { path, disk, ownership }), ..Saver::default() };
    // The file may have changed since it was read, so the first look counts as a change.
    watch(project, None);
}

pub(super) fn save_soon(project: &mut OpenProject) {
    project.saver.revision += 1;
    if project.saver.is_saved() {
        project.saver.state = SaveState::Pending;
    }
    schedule(project);
}

/// Says why if something is not on disk afterwards.
pub(super) fn save_now(project: &mut OpenProject, app: &mut App) -> Result<(), Error> {
    (project.saver.timer, project.saver.writing) = (None, None);
    let report =
        project.saver.disk()?.lock().write(project.saver.revision, &project.document, &project.trees);
    report.map_or(Ok(()), |report| conclude(project, app, report))
}

fn schedule(project: &mut OpenProject) {
    let now = Instant::now();
    let deadline = project.saver.timer.take().map_or(now + LONGEST_WAIT, |(_, deadline)| deadline);
    let wait = async move { sleep_until(deadline.min(now + PAUSE)).await };
    project.saver.timer = Some((project.spawn(wait, |project, _, _| save_in_background(project)), deadline));
}

fn save_in_background(project: &mut OpenProject) {
    project.saver.timer = None;
    let Ok(disk) = project.saver.disk() else { return };
    let (revision, document, trees) =
        (project.saver.revision, project.document.clone(), project.trees.clone());
    let work = tasks::blocking(move || disk.lock().write(revision, &document, &trees));
    project.saver.writing = Some(project.spawn(work, |project, app, outcome| match outcome.flatten() {
        // A failure stays in the save state, which the window shows.
        Ok(report) => drop(report.map(|report| conclude(project, app, report))),
        Err(why) => project.saver.state = SaveState::Failed { message: why.to_string() },
    }));
}

fn conclude(project: &mut OpenProject, app: &mut App, report: Report) -> Result<(), Error> {
    let Report { revision, outside, aside, written } = report;
    let is_unedited = |project: &OpenProject| {
        project.saver.disk().is_ok_and(|disk| disk.lock().store.has_saved(&project.document.project))
    };
    project.saver.state = match (outside, &written) {
        (Some(ExternalChange::Changed { bytes, project: theirs }), _) if is_unedited(project) => {
            if reload(project, bytes, *theirs)? {
                let notice = format!(
                    "{PROJECT_FILE} changed outside and was reloaded. Undo brings back what was here."
                );
                app.notices.push(notice);
            }
            // This also removes the copy from an earlier clash, if there was one.
            return save_now(project, app);
        }
        (Some(ExternalChange::Changed { .. }), _) => {
            let kept = aside.map(|name| format!(". Your version is kept in {name}")).unwrap_or_default();
            let message = format!("{PROJECT_FILE} changed outside while you were editing{kept}");
            SaveState::Clash { message, readable: true }
        }
        (Some(ExternalChange::Unreadable(why)), _) => {
            SaveState::Clash { message: why.to_string(), readable: false }
        }
        (None, Err(why)) => SaveState::Failed { message: why.to_string() },
        (None, Ok(())) if revision == project.saver.revision => SaveState::Saved,
        (None, Ok(())) => SaveState::Pending,
    };
    written
}

/// Takes the file's version as an edit that can be undone. Says whether that changed anything.
fn reload(project: &mut OpenProject, bytes: Vec<u8>, mut theirs: Project) -> Result<bool, Error> {
    theirs.take_ids_from(&project.document.project);
    let differs = theirs != project.document.project;
    let disk = project.saver.disk()?;
    let mut disk = disk.lock();
    disk.store.acknowledge(bytes, theirs.clone());
    // A snapshot from before now would write the old version over the file.
    project.saver.revision += 1;
    disk.revision = project.saver.revision;
    project.edit(|project| {
        project.document.replace_project(theirs);
        Ok(differs)
    })
}

/// Settles a clash. Whichever version is chosen, undo reaches the other if it could be read.
pub(super) fn resolve(project: &mut OpenProject, app: &mut App, keep_mine: bool) -> Result<(), Error> {
    let disk = project.saver.disk()?;
    let outside = disk.lock().store.outside_change();
    match outside {
        Some(ExternalChange::Changed { bytes, project: theirs }) => {
            let mine = project.document.clone();
            reload(project, bytes, *theirs)?;
            if keep_mine {
                project.edit(|project| {
                    project.document = mine;
                    Ok(())
                })?;
            } else {
                app.notices.push("The file's version was taken. Undo brings back yours.".to_owned());
            }
        }
        Some(ExternalChange::Unreadable(_)) if keep_mine => {
            disk.lock().store.overwrite_project(&project.document.project)?
        }
        Some(ExternalChange::Unreadable(why)) => return Err(why),
        None => {}
    }
    save_now(project, app)
}

/// Waits until the project's file differs from `known`, and meanwhile comes to the front when asked to.
fn watch(project: &mut OpenProject, known: Option<Stamp>) {
    let Some(folder) = &project.saver.folder else { return };
    let (file, ownership) = (folder.path.join(PROJECT_FILE), Arc::downgrade(&folder.ownership));
    let window = project.tasks.window.clone();
    let change = async move {
        loop {
            sleep(WATCH_INTERVAL).await;
            if ownership.upgrade().is_some_and(|ownership| ownership.take_raise_request()) {
                window.raise();
            }
            let stamp = files::stamp(&file);
            if known != Some(stamp) {
                return stamp;
            }
        }
    };
    project.saver.watching = Some(project.spawn(change, |project, _, stamp| {
        watch(project, stamp.ok());
        schedule(project);
    }));
}
