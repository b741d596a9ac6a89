//! Brings a pasted text or files into the open project. It is read and counted without the session, and a large
//! file in the background, so that typing goes on meanwhile.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use toolroom_formats::import::Imported;
use toolroom_json::{Error, ErrorKind, names};
use toolroom_project::{Clash, Edited};
use toolroom_runtime::document::ViewName;
use toolroom_runtime::input::{Log, Opened, Several};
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

/// The files that are read in the background, one drop after another.
#[derive(Default)]
pub(crate) struct Importing {
    /// The first is being read.
    drops: VecDeque<Vec<PathBuf>>,
    reading: Option<Task>,
}

enum Input {
    Text(String),
    File(PathBuf),
    Files(Vec<PathBuf>),
}

enum Contents {
    /// The imports with the tokens of each of their tools, the log that came with them, and a note for each file that
    /// is left out.
    Read {
        imports: Vec<Imported>,
        tokens: Vec<Option<i64>>,
        log: Option<Log>,
        notes: Vec<String>,
    },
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
    /// What is being read: the name of a file, or how many there are.
    pub(crate) fn current(&self) -> Option<String> {
        Some(match &self.drops.front()?[..] {
            [path] => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            paths => names::counted(paths.len(), "file"),
        })
    }
}

impl From<Vec<PathBuf>> for Input {
    fn from(paths: Vec<PathBuf>) -> Self {
        <[_; 1]>::try_from(paths).map_or_else(Self::Files, |[path]| Self::File(path))
    }
}

pub(super) fn import_text(session: &mut Locked<Session>, text: String) -> Result<Edited, Error> {
    import_at_once(session, Input::Text(text))
}

pub(super) fn import_files(session: &mut Locked<Session>, paths: Vec<PathBuf>) -> Result<Edited, Error> {
    if paths.is_empty() {
        return Ok(Edited::default());
    }
    let size = |about: std::fs::Metadata| if about.is_file() { about.len() } else { u64::MAX };
    let sizes = paths.iter().map(|path| input::file_of(path).metadata().map_or(0, size));
    let is_slow = session.unlocked(|| sizes.fold(0, u64::saturating_add) > MOST_BYTES_AT_ONCE);
    let Session { app, project, .. } = &mut **session;
    if !is_slow && project.importing.drops.is_empty() {
        return import_at_once(session, paths.into());
    }
    project.importing.drops.push_back(paths);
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
    let Importing { drops, reading: None } = &project.importing else { return };
    let Some(paths) = drops.front().cloned() else { return };
    let task = project.spawn(blocking(reading(project, app, paths.into())), |project, app, contents| {
        project.importing.drops.pop_front();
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
        let read = |Several { imports, log, refusals }| {
            let tokens = preview::tokens_of(&imports, &setup, &mut caches.lock().counter);
            let notes = refusals.iter().map(|why| format!("One file is left out. {why}.")).collect();
            Contents::Read { imports, tokens, log, notes }
        };
        let (opened, path) = match &input {
            Input::Text(text) => (input::open_text(text), None),
            Input::File(path) => (input::open_file(path, None), Some(path.clone())),
            Input::Files(paths) => return Ok(read(Several::open(paths, None))),
        };
        Ok(match (opened, path) {
            (Ok(Opened::Tools(imported)), _) => {
                if let Some(mut reading) = Reading::of_document(&imported) {
                    reading.recognise(&known, &settings.preferences, false);
                    if reading.is_known(&known) {
                        return Ok(Contents::Known(Box::new(reading)));
                    }
                }
                read(Several { imports: vec![*imported], ..Several::default() })
            }
            (Ok(Opened::Log(log)), _) => read(Several { log: Some(log), ..Several::default() }),
            (Ok(Opened::Code(reader)), None) => return Err(reader.needs_permission()),
            (Ok(Opened::Code(_)), Some(path)) => {
                Contents::Ways(name(&path), vec![Way::of_path(&path, &settings.preferences)?])
            }
            (Err(why), path) => match (why.kind, input, path) {
                (ErrorKind::ClientConfig, Input::Text(text), _) => {
                    Contents::ClientConfig { text, path: None }
                }
                (ErrorKind::ClientConfig, _, Some(path)) => {
                    Contents::ClientConfig { text: files::read_text(&path)?, path: Some(path) }
                }
                _ => return Err(why),
            },
        })
    }
}

/// One new tool comes in at once. With more, with a name that is taken, or with a log, the user gets to choose.
fn offer(project: &mut OpenProject, app: &mut App, contents: Contents) -> Result<Edited, Error> {
    match contents {
        Contents::Read { imports, log: Some(log), notes, .. } => logs::open(project, log, imports, notes),
        Contents::Read { mut imports, tokens, notes, .. } => {
            let Some(first) = imports.first_mut() else {
                return Err(Error::new(notes.join("\n").trim_end_matches('.')));
            };
            first.notes.splice(..0, notes);
            let differs = |one: &Imported| {
                project.document.project.differs_from(&one.project.tools).contains(&Some(true))
            };
            if tokens.len() <= 1 && !imports.iter().any(differs) {
                return add(project, app, imports, Clash::Rename);
            }
            project.preview = Some(preview::of_import(project, imports, tokens));
        }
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
    imports: Vec<Imported>,
    clash: Clash,
) -> Result<Edited, Error> {
    project.edit(|project| {
        let pasted = imports
            .iter()
            .rfind(|one| one.repairs.pasted.is_request())
            .and_then(|last| PastedRequest::of(last, &project.document.project, app.models()));
        let document = &mut project.document;
        document.selection.view = if imports.iter().any(|one| !one.project.checks.is_empty()) {
            ViewName::Check
        } else if imports.iter().any(|one| !one.steps.is_empty()) {
            ViewName::Step
        } else {
            ViewName::Design
        };
        let before = document.clone();
        let (taken, mut notes) = input::add_imports(document, &mut project.trees, imports, clash)?;
        before.check_unfinished_json(&document.project)?;
        project.pasted = pasted;
        document.forget_typed_json();
        if taken > 0 || notes.is_empty() {
            notes.insert(0, format!("Added {}.", names::counted(taken, "tool")));
        }
        Ok(Edited { notice: Some(notes.join("\n")), ..Edited::default() })
    })
}

/// For imports whose tools have not been counted yet.
pub(super) fn offer_to_pick(project: &mut OpenProject, app: &App, imports: Vec<Imported>) {
    let tokens = preview::tokens_of(&imports, &project.setup(app), &mut app.caches.lock().counter);
    project.preview = Some(preview::of_import(project, imports, tokens));
}
