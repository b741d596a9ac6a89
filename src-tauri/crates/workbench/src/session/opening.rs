//! Opening, making and copying projects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail, names};
use toolroom_runtime::document::{Document, Trees};
use toolroom_runtime::examples::EXAMPLES;
use toolroom_runtime::ownership::{OtherWindow, Ownership};
use toolroom_runtime::reader::is_code;
use toolroom_runtime::store::{Opened, Store};
use toolroom_runtime::{files, input, store};

use super::findings::PastedRequest;
use super::saving::{self, SaveState};
use super::{OpenProject, Session, serving, sources};
use crate::app::App;

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ProjectIntent {
    New,
    /// A project folder, or a file to import into a new project.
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

pub(crate) fn handle(session: &mut Session, intent: ProjectIntent) -> Result<(), Error> {
    match intent {
        ProjectIntent::New => {
            let (document, trees, _) = input::new_document(Imported::default());
            open_copy(session, "untitled", document, trees)
        }
        ProjectIntent::Open { path } => open(session, &path),
        ProjectIntent::OpenExample { id } => open_example(session, &id),
        ProjectIntent::Save => saving::save_now(&mut session.project, &mut session.app),
        ProjectIntent::SaveAs { path } => save_as(session, &path),
        ProjectIntent::Resolve { mine } => saving::resolve(&mut session.project, &mut session.app, mine),
    }
}

/// Opens `input`, or else the last project, or else the first example. Any other failure becomes a notice.
pub(crate) fn open_first(session: &mut Session, input: Option<&Path>) -> Result<(), AlreadyOpen> {
    let last = session.app.preferences().recent.first().cloned();
    for path in input.into_iter().chain(last.as_deref()) {
        if let Some(folder) = store::folder_of(path) {
            own_or_raise(session, &folder)?;
        }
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

fn open(session: &mut Session, path: &Path) -> Result<(), Error> {
    if let Some(folder) = store::folder_of(path) {
        return open_folder(session, &folder);
    }
    let needs_run = is_code(path) && matches!(input::open_file(path, None), Ok(input::Opened::Code(_)));
    let imported = if needs_run { Imported::default() } else { input::import_file(path, None)? };
    let pasted = PastedRequest::of(&imported, &imported.project, session.app.models());
    let (document, trees, notes) = input::new_document(imported);
    open_copy(session, &path.file_stem().unwrap_or_default().to_string_lossy(), document, trees)?;
    session.project.pasted = pasted;
    session.app.notify_of(&notes);
    if needs_run { sources::open_code(&mut session.project, &mut session.app, path) } else { Ok(()) }
}

fn open_example(session: &mut Session, id: &str) -> Result<(), Error> {
    let Some(example) = EXAMPLES.iter().find(|example| example.id == id) else {
        bail!("There is no example `{id}`")
    };
    let (document, trees) = example.build()?;
    open_copy(session, example.id, document, trees)
}

fn open_folder(session: &mut Session, folder: &Path) -> Result<(), Error> {
    save_before_leaving(session)?;
    // A project that waits for a reply is not read again, or the reply would have nowhere to go.
    let is_there = |project: &OpenProject| project.saver.ownership_of(folder).is_some();
    if let Some(index) = session.closing.iter().position(is_there) {
        let project = session.closing.remove(index);
        switch_to(session, project);
    } else if !(is_there(&session.project) && session.project.replies.are_awaited()) {
        let ownership = own_or_raise(session, folder)?;
        adopt(session, Store::open(folder)?, ownership);
    }
    Ok(())
}

/// Gives the document a folder among the user's unfiled projects. So that copies do not pile up, an
/// earlier one is used again if it holds nothing that this one does not.
fn open_copy(session: &mut Session, name: &str, document: Document, trees: Trees) -> Result<(), Error> {
    save_before_leaving(session)?;
    let projects = session.app.home.projects();
    let mut untouched = None;
    let name = names::free(&files::slug(name), |name| {
        let folder = projects.join(name);
        untouched = folder.exists().then(|| untouched_copy(session, &folder, &document, &trees)).flatten();
        folder.exists() && untouched.is_none()
    });
    let (store, ownership) = match untouched {
        Some(found) => found,
        None => {
            let store = Store::create(&projects.join(name), &document, &trees)?;
            let ownership = own_or_raise(session, &store.folder)?;
            (store, ownership)
        }
    };
    adopt(session, Opened { store, document, trees, notes: Vec::new() }, ownership);
    Ok(())
}

fn untouched_copy(
    session: &Session,
    folder: &Path,
    document: &Document,
    trees: &Trees,
) -> Option<(Store, Arc<Ownership>)> {
    let is_in_use =
        session.project.saver.ownership_of(folder).is_some() && session.project.replies.are_awaited();
    let ownership = own(session, folder).ok().filter(|_| !is_in_use)?;
    Some((Store::open(folder).ok().filter(|found| found.holds_only(document, trees))?.store, ownership))
}

/// Writes the project, with its runs, into another folder and goes on there. The old folder stays as it is.
fn save_as(session: &mut Session, folder: &Path) -> Result<(), Error> {
    let project = &session.project;
    let store = Store::copy(project.saver.folder(), folder, &project.document, &project.trees)?;
    let ownership = own_or_raise(session, &store.folder)?;
    let Session { app, project, .. } = session;
    let old_folder = project.saver.folder().map(Path::to_owned);
    saving::attach(project, store, ownership);
    remember(app, project);
    // A run that is under way writes to the old folder, so it stops here and can be resumed in the new one.
    project.checks = Default::default();
    serving::follow_project(project, app, old_folder.as_deref())
}

fn own(session: &Session, folder: &Path) -> Result<Arc<Ownership>, OtherWindow> {
    let held = session.project.saver.ownership_of(folder);
    held.map_or_else(|| Ownership::take(&session.app.home, folder).map(Arc::new), Ok)
}

fn own_or_raise(session: &Session, folder: &Path) -> Result<Arc<Ownership>, AlreadyOpen> {
    own(session, folder).inspect_err(OtherWindow::raise).map_err(|_| AlreadyOpen(folder.to_owned()))
}

fn save_before_leaving(Session { app, project, .. }: &mut Session) -> Result<(), Error> {
    if project.saver.folder().is_some()
        && let Err(why) = saving::save_now(project, app)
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
    let left = std::mem::replace(&mut session.project, project);
    if left.agent.is_some() {
        session
            .app
            .notices
            .push("The agent is disconnected, since it belonged to the project that you left.".to_owned());
    }
    if left.replies.are_awaited() {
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
