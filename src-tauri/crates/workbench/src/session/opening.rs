//! Opening, making and copying projects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail, names};
use toolroom_runtime::document::{Document, Trees};
use toolroom_runtime::examples::EXAMPLES;
use toolroom_runtime::home::Home;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::ownership::{OtherWindow, Ownership};
use toolroom_runtime::store::{Opened, Store};
use toolroom_runtime::{files, input, sources, store};

use super::findings::PastedRequest;
use super::saving::{self, SaveState};
use super::{OpenProject, Session, importing, serving};
use crate::app::App;

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ProjectIntent {
    New,
    /// A project folder, or a file or a repository to import into a new project.
    Open {
        path: PathBuf,
    },
    OpenExample {
        id: String,
    },
    /// Saving is automatic. This tries again after a failure.
    Save,
    SaveAs {
        path: PathBuf,
    },
    /// Settles a clash with a change made outside.
    Resolve {
        mine: bool,
    },
}

/// Another window has the project open, and has been asked to come to the front.
#[derive(Debug, thiserror::Error)]
#[error("{} is open in another window, which has been brought to the front", .0.display())]
pub struct AlreadyOpen(PathBuf);

pub(crate) fn handle(session: &mut Locked<Session>, intent: ProjectIntent) -> Result<(), Error> {
    match intent {
        ProjectIntent::New => {
            let (document, trees, _) = input::new_document(Imported::default())?;
            open_copy(session, "untitled", document, trees)
        }
        ProjectIntent::Open { path } => open(session, &path),
        ProjectIntent::OpenExample { id } => open_example(session, &id),
        ProjectIntent::Save => saving::save_now(session),
        ProjectIntent::SaveAs { path } => save_as(session, &path),
        ProjectIntent::Resolve { mine } => saving::resolve(session, mine),
    }
    .inspect(|()| list_unfiled(session))
}

pub(crate) fn list_unfiled(session: &mut Locked<Session>) {
    let home = session.app.home.clone();
    session.app.unfiled = session.unlocked(|| home.unfiled_projects());
}

/// Opens `input`, or else the last project, or else the first example. Any other failure becomes a notice.
pub(crate) fn open_first(session: &mut Locked<Session>, input: Option<&Path>) -> Result<(), AlreadyOpen> {
    let last = session.app.preferences().recent.first().cloned();
    for path in input.into_iter().chain(last.as_deref()) {
        let owner = Owner::of(session);
        session.unlocked(|| {
            store::folder_of(path)
                .filter(|folder| !sources::is_repository(folder))
                .map(|folder| owner.take_or_raise(&folder))
                .transpose()
        })?;
        match open(session, path) {
            Ok(()) => return Ok(()),
            Err(why) => session.app.notices.push(format!("{why}.")),
        }
    }
    if let Err(why) = open_example(session, EXAMPLES[0].id) {
        session.project.saver.state = SaveState::Failed { message: why.to_string() };
    }
    Ok(())
}

fn open(session: &mut Locked<Session>, path: &Path) -> Result<(), Error> {
    // A folder that has no way to be read is refused before the open project is left.
    let settings = session.app.settings.clone();
    let ways = || sources::is_repository(path).then(|| sources::ways_into(path, &settings.preferences));
    let is_repository = session.unlocked(ways).transpose()?.is_some();
    if let Some(folder) = session.unlocked(|| store::folder_of(path)).filter(|_| !is_repository) {
        return open_folder(session, &folder);
    }
    // Code and logs come in through a dialog, which needs a project to be open.
    let (imported, needs_dialog) =
        match session.unlocked(|| (!is_repository).then(|| input::open_file(path, None))).transpose()? {
            Some(input::Opened::Tools(imported)) => (*imported, false),
            _ => (Imported::default(), true),
        };
    let pasted = PastedRequest::of(&imported, &imported.project, session.app.models());
    let (document, trees, notes) = input::new_document(imported)?;
    open_copy(session, &path.file_stem().unwrap_or_default().to_string_lossy(), document, trees)?;
    session.project.pasted = pasted;
    session.app.notify_of(&notes);
    if needs_dialog { importing::import_files(session, vec![path.to_owned()]).map(drop) } else { Ok(()) }
}

fn open_example(session: &mut Locked<Session>, id: &str) -> Result<(), Error> {
    let Some(example) = EXAMPLES.iter().find(|example| example.id == id) else {
        bail!("There is no example `{id}`")
    };
    let (document, trees) = example.build()?;
    open_copy(session, example.id, document, trees)
}

fn open_folder(session: &mut Locked<Session>, folder: &Path) -> Result<(), Error> {
    save_before_leaving(session)?;
    let real = session.unlocked(|| files::real_path(folder));
    let is_there = |project: &OpenProject| project.saver.ownership().is_some_and(|own| own.folder == real);
    // A project that waits for a reply is not read again, or the reply would have nowhere to go.
    if let Some(index) = session.closing.iter().position(is_there) {
        let project = session.closing.remove(index);
        switch_to(session, project);
    } else if !(is_there(&session.project) && is_busy(&session.project)) {
        let (owner, revision) = (Owner::of(session), session.project.saver.revision());
        let ownership = session.unlocked(|| owner.take_or_raise(folder))?;
        let opened = session.unlocked(|| Store::open(folder))?;
        if !is_there(&session.project) || session.project.saver.revision() == revision {
            adopt(session, opened, ownership);
        }
    }
    Ok(())
}

/// Gives the document a folder among the user's unfiled projects. So that copies do not pile up, an
/// earlier one is used again if it holds nothing that this one does not.
fn open_copy(
    session: &mut Locked<Session>,
    name: &str,
    document: Document,
    trees: Trees,
) -> Result<(), Error> {
    save_before_leaving(session)?;
    let mut owner = Owner::of(session);
    // A folder that is still to be written to then counts as another window's.
    owner.held.take_if(|_| is_busy(&session.project));
    let (store, ownership) = session.unlocked(|| unfiled_copy(&owner, name, &document, &trees))?;
    adopt(session, Opened { store, document, trees, notes: Vec::new() }, ownership);
    Ok(())
}

fn unfiled_copy(
    owner: &Owner,
    name: &str,
    document: &Document,
    trees: &Trees,
) -> Result<(Store, Arc<Ownership>), Error> {
    let untouched_copy = |folder: &Path| {
        let ownership = owner.take(folder).ok()?;
        Some((Store::open(folder).ok().filter(|found| found.holds_only(document, trees))?.store, ownership))
    };
    let projects = owner.home.projects();
    let mut untouched = None;
    let name = names::free(&files::slug(name), |name| {
        let folder = projects.join(name);
        untouched = folder.exists().then(|| untouched_copy(&folder)).flatten();
        folder.exists() && untouched.is_none()
    });
    if let Some(found) = untouched {
        return Ok(found);
    }
    let store = Store::create(&projects.join(name), document, trees)?;
    let ownership = owner.take_or_raise(&store.folder)?;
    Ok((store, ownership))
}

/// Writes the project, with its runs, into another folder and goes on there. The old folder stays as it is.
fn save_as(session: &mut Locked<Session>, folder: &Path) -> Result<(), Error> {
    let (owner, project) = (Owner::of(session), &session.project);
    let (document, trees, revision) =
        (project.document.clone(), project.trees.clone(), project.saver.revision());
    let old_folder = project.saver.folder().map(Path::to_owned);
    let store = session.unlocked(|| Store::copy(old_folder.as_deref(), folder, &document, &trees))?;
    let ownership = session.unlocked(|| owner.take_or_raise(&store.folder))?;
    let Session { app, project, .. } = &mut **session;
    let has_changed = project.saver.revision() != revision;
    saving::attach(project, store, ownership);
    if has_changed {
        saving::save_soon(project);
    }
    remember(app, project);
    // A run that is under way writes to the old folder, so it stops here and can be resumed in the new one.
    project.checks = Default::default();
    project.writer = Default::default();
    serving::follow_project(session, old_folder.as_deref())
}

/// What it takes to own a folder, apart from the session.
struct Owner {
    home: Home,
    /// That of the open project.
    held: Option<Arc<Ownership>>,
}

impl Owner {
    fn of(session: &Session) -> Self {
        Self { home: session.app.home.clone(), held: session.project.saver.ownership().cloned() }
    }

    fn take(&self, folder: &Path) -> Result<Arc<Ownership>, OtherWindow> {
        let held = self.held.clone().filter(|held| held.folder == files::real_path(folder));
        held.map_or_else(|| Ownership::take(&self.home, folder).map(Arc::new), Ok)
    }

    fn take_or_raise(&self, folder: &Path) -> Result<Arc<Ownership>, AlreadyOpen> {
        self.take(folder).inspect_err(OtherWindow::raise).map_err(|_| AlreadyOpen(folder.to_owned()))
    }
}

/// Whether a reply or a change has yet to reach its folder.
fn is_busy(project: &OpenProject) -> bool {
    project.replies.are_awaited() || project.saver.state == SaveState::Pending
}

fn save_before_leaving(session: &mut Locked<Session>) -> Result<(), Error> {
    if session.project.saver.folder().is_some()
        && let Err(why) = saving::save_now(session)
    {
        bail!("This project is not saved: {why}. Use “Save as” first");
    }
    Ok(())
}

fn adopt(session: &mut Session, Opened { store, document, trees, notes }: Opened, ownership: Arc<Ownership>) {
    let mut project = OpenProject::new(document, trees, session.project.tasks.clone());
    saving::attach(&mut project, store, ownership);
    switch_to(session, project);
    session.app.notices.extend(notes);
}

fn switch_to(session: &mut Session, project: OpenProject) {
    remember(&mut session.app, &project);
    let mut left = std::mem::replace(&mut session.project, project);
    (left.replies.is_left, session.project.replies.is_left) = (true, false);
    let stopped = [
        (!left.running_on.is_empty(), "Run on has stopped in the project that you left."),
        (
            left.checks.running.is_some(),
            "The run of checks has stopped in the project that you left. Resume it there.",
        ),
        (
            left.remote.calls.values().any(|call| call.failure.is_none()),
            "A server was still running a call for the project that you left. Its result is not kept.",
        ),
    ];
    session.app.notices.extend(stopped.into_iter().filter(|(has, _)| *has).map(|(_, what)| what.to_owned()));
    if left.agent.is_some() {
        session
            .app
            .notices
            .push("The agent is disconnected, since it belonged to the project that you left.".to_owned());
    }
    if is_busy(&left) {
        // It keeps only what it needs to take the replies and save them.
        let OpenProject { serial, document, trees, saver, replies, tasks, .. } = left;
        session.closing.push(OpenProject {
            serial,
            saver,
            replies,
            ..OpenProject::new(document, trees, tasks)
        });
    }
}

fn remember(app: &mut App, project: &OpenProject) {
    let remembered = app.change_preferences(|preferences| {
        project.saver.folder().into_iter().for_each(|folder| preferences.remember(folder));
        Ok(())
    });
    app.notices
        .extend(remembered.err().map(|why| format!("This project will not be listed as recent. {why}.")));
}

impl From<AlreadyOpen> for Error {
    fn from(open: AlreadyOpen) -> Self {
        Self::new(open.to_string())
    }
}
