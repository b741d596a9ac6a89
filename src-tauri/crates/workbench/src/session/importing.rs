//! Brings a pasted text or a file into the open project. It is read and counted without the session, and a large
//! file in the background, so that typing goes on meanwhile.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use toolroom_formats::import::Imported;
use toolroom_json::{Error, ErrorKind, names};
use toolroom_project::{Clash, Edited};
use toolroom_runtime::document::ViewName;
use toolroom_runtime::input::{Log, Opened};
use toolroom_runtime::locked::Locked;
use toolroom_runtime::sources::{Reading, Way, is_repository, ways_into};
use toolroom_runtime::tasks::{Task, blocking};
use toolroom_runtime::{files, input};

use super::findings::PastedRequest;
use super::sources::Purpose;
use super::{OpenProject, Session, logs, preview, sources};
use crate::app::App;

/// The intent waits for a file up to this size, so that its answer can offer Undo.
const MOST_BYTES_AT_ONCE: u64 = 256 << 10;

/// The files that are read in the background, one by one, as they were dropped.
#[derive(Default)]
pub(crate) struct Importing {
    /// The first is being read.
    files: VecDeque<PathBuf>,
    reading: Option<Task>,
}

enum Input {
    Text(String),
    File(PathBuf),
}

enum Contents {
    /// With the tokens of each.
    Tools(Box<Imported>, Vec<Option<i64>>),
    Log(Log),
    /// A file that is one of the project's sources, perhaps in a new place.
    Known(Box<Reading>),
    /// Code or a repository, by its name.
    Ways(String, Vec<Way>),
    ClientConfig {
        text: String,
        path: Option<PathBuf>,
    },
}

impl Importing {
    /// The name of the file that is being read.
    pub(crate) fn current(&self) -> Option<String> {
        Some(self.files.front()?.file_name().unwrap_or_default().to_string_lossy().into_owned())
    }
}

pub(super) fn import_text(session: &mut Locked<Session>, text: String) -> Result<Edited, Error> {
    import_at_once(session, Input::Text(text))
}

pub(super) fn import_file(session: &mut Locked<Session>, path: &Path) -> Result<Edited, Error> {
    let is_slow = |about: std::fs::Metadata| about.len() > MOST_BYTES_AT_ONCE || !about.is_file();
    let is_slow = session.unlocked(|| input::file_of(path).metadata().is_ok_and(is_slow));
    let Session { app, project, .. } = &mut **session;
    if !is_slow && project.importing.files.is_empty() {
        return import_at_once(session, Input::File(path.to_owned()));
    }
    project.importing.files.push_back(path.to_owned());
    read_next(project, app);
    Ok(Edited::default())
}

fn import_at_once(session: &mut Locked<Session>, input: Input) -> Result<Edited, Error> {
    let work = reading(&session.project, &session.app, input);
    let contents = session.unlocked(work)?;
    let Session { app, project, .. } = &mut **session;
    offer(project, app, contents)
}

fn read_next(project: &mut OpenProject, app: &App) {
    let Importing { files, reading: None } = &project.importing else { return };
    let Some(path) = files.front().cloned() else { return };
    let task = project.spawn(blocking(reading(project, app, Input::File(path))), |project, app, contents| {
        project.importing.files.pop_front();
        project.importing.reading = None;
        match contents.flatten().flatten().and_then(|contents| offer(project, app, contents)) {
            Ok(edited) => app.notices.extend(edited.notice),
            Err(why) => app.notices.push(format!("{why}.")),
        }
        read_next(project, app);
    });
    project.importing.reading = Some(task);
}

/// The work that reads `input`, which needs no session.
fn reading(
    project: &OpenProject,
    app: &App,
    input: Input,
) -> impl FnOnce() -> Result<Contents, Error> + Send + use<> {
    let (setup, settings, caches) = (project.setup(app), app.settings.clone(), app.caches.clone());
    let known = project.document.sources.clone();
    move || {
        let name = |path: &Path| {
            files::real_path(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
        };
        if let Input::File(path) = &input
            && is_repository(path)
        {
            return Ok(Contents::Ways(name(path), ways_into(path, &settings.preferences)?));
        }
        let opened = match &input {
            Input::Text(text) => input::open_text(text),
            Input::File(path) => input::open_file(path, None),
        };
        Ok(match (opened, input) {
            (Ok(Opened::Tools(imported)), _) => {
                if let Some(mut reading) = Reading::of_document(&imported) {
                    reading.recognise(&known, &settings.preferences, false);
                    if reading.is_known(&known) {
                        return Ok(Contents::Known(Box::new(reading)));
                    }
                }
                let tokens = preview::tokens_of(&imported, &setup, &mut caches.lock().counter);
                Contents::Tools(imported, tokens)
            }
            (Ok(Opened::Log(log)), _) => Contents::Log(log),
            (Ok(Opened::Code(reader)), Input::Text(_)) => return Err(reader.needs_permission()),
            (Ok(Opened::Code(_)), Input::File(path)) => {
                Contents::Ways(name(&path), vec![Way::of_path(&path, &settings.preferences)?])
            }
            (Err(why), _) if why.kind != ErrorKind::ClientConfig => return Err(why),
            (Err(_), Input::Text(text)) => Contents::ClientConfig { text, path: None },
            (Err(_), Input::File(path)) => {
                Contents::ClientConfig { text: files::read_text(&path)?, path: Some(path) }
            }
        })
    }
}

/// One new tool comes in at once. With more, with a name that is taken, or with a log, the user gets to choose.
fn offer(project: &mut OpenProject, app: &mut App, contents: Contents) -> Result<Edited, Error> {
    match contents {
        Contents::Tools(imported, tokens) => {
            let tools = &imported.project.tools;
            if tools.len() <= 1 && !project.document.project.differs_from(tools).contains(&Some(true)) {
                return add(project, app, *imported, Clash::Rename);
            }
            project.preview = Some(preview::of_import(project, *imported, tokens));
        }
        Contents::Log(log) => logs::open(project, log),
        Contents::Known(reading) => sources::take(project, app, *reading, Purpose::Import)?,
        Contents::Ways(name, ways) => sources::offer_ways(project, app, name, ways, Purpose::Import),
        Contents::ClientConfig { text, path } => {
            project.preview = Some(preview::of_client_config(app, &text, path.as_deref())?)
        }
    }
    Ok(Edited::default())
}

pub(super) fn add(
    project: &mut OpenProject,
    app: &App,
    imported: Imported,
    clash: Clash,
) -> Result<Edited, Error> {
    project.edit(|project| {
        let pasted = PastedRequest::of(&imported, &project.document.project, app.models());
        let document = &mut project.document;
        document.selection.view = match (imported.project.checks.len(), imported.steps.len()) {
            (1.., _) => ViewName::Check,
            (_, 1..) => ViewName::Step,
            _ => ViewName::Design,
        };
        let before = document.clone();
        let (taken, mut notes) = input::add_import(document, &mut project.trees, imported, clash)?;
        before.check_unfinished_json(&document.project)?;
        project.pasted = pasted;
        document.forget_typed_json();
        if taken > 0 || notes.is_empty() {
            notes.insert(0, format!("Added {}.", names::counted(taken, "tool")));
        }
        Ok(Edited { notice: Some(notes.join("\n")), ..Edited::default() })
    })
}
