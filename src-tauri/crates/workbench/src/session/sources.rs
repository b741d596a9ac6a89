//! The project's sources in the window: choosing and allowing a way to read one, and taking in what it has.

use std::path::PathBuf;
use std::pin::Pin;

use serde::{Deserialize, Serialize};
use toolroom_json::Error;
use toolroom_project::{Edited, Source};
use toolroom_runtime::document::Document;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::sources;
use toolroom_runtime::sources::{Reading, Way};
use toolroom_runtime::tasks::Task;
use toolroom_sync::links::Report;

use super::preview::{Preview, PreviewContent};
use super::watching::Watching;
use super::write_back::{self, WriteBack};
use super::{OpenProject, Session};
use crate::app::{App, servers};

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum SourceIntent {
    /// Allows the way at this position among those on show, and reads through it.
    Run {
        way: usize,
    },
    Refresh {
        name: String,
    },
    /// Offers those of its tools that the project lacks.
    Offer {
        name: String,
    },
    /// Leaves a change to the source unread.
    Dismiss {
        name: String,
    },
    /// Its tools stay in the project.
    Forget {
        name: String,
    },
    /// Settles a conflict of the last refresh in the source's favour.
    TakeTheirs {
        tool: String,
        at: String,
    },
    /// Says that a tool which its source no longer has is the one that came in as `new`.
    Relink {
        tool: String,
        new: String,
    },
    /// Works out what writing to this file or folder would change. Without one, that is wherever the sources are.
    PreviewWrite {
        path: Option<PathBuf>,
    },
    Write,
    UndoWrite,
    Close,
}

#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) run: Option<Run>,
    pub(crate) write_back: Option<WriteBack>,
    pub(crate) watching: Watching,
}

/// Why a source is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It was opened or dropped. If the project knows it and nothing has changed, its other tools are offered.
    Import,
    Refresh,
    Offer,
}

/// The ways to read one source, while they wait for permission, run or have failed.
pub(crate) struct Run {
    name: String,
    /// Each with its last failure.
    ways: Vec<(Way, Option<String>)>,
    purpose: Purpose,
    running: Option<(usize, Task)>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct SourceRunView {
    name: String,
    ways: Vec<WayView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct WayView {
    about: String,
    command: String,
    kind: WayKind,
    is_running: bool,
    failure: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum WayKind {
    Document,
    Code,
    Server,
    Address,
}

impl Run {
    /// Reading a known document asks nothing of the user, and so shows only if it fails.
    pub(crate) fn view(&self) -> Option<SourceRunView> {
        let running = self.running.as_ref().map(|(index, _)| *index);
        let view = |(index, (way, failure)): (usize, &(Way, Option<String>))| WayView {
            about: way.about.clone(),
            command: way.shown(),
            kind: match way.server() {
                Some(server) if server.is_remote() => WayKind::Address,
                Some(_) => WayKind::Server,
                None if way.runs_something() => WayKind::Code,
                None => WayKind::Document,
            },
            is_running: running == Some(index),
            failure: failure.clone(),
        };
        let is_quiet = running.is_some()
            && matches!(&self.ways[..], [(way, _)] if !way.runs_something() && way.about.is_empty());
        (!is_quiet).then(|| SourceRunView {
            name: self.name.clone(),
            ways: self.ways.iter().enumerate().map(view).collect(),
        })
    }
}

pub(crate) fn handle(session: &mut Locked<Session>, intent: SourceIntent) -> Result<Edited, Error> {
    let Session { app, project, .. } = &mut **session;
    let mut notice = None;
    match intent {
        SourceIntent::Run { way } => start(project, app, way),
        SourceIntent::Refresh { name } => read(session, &name, Purpose::Refresh)?,
        SourceIntent::Offer { name } => read(session, &name, Purpose::Offer)?,
        SourceIntent::Dismiss { name } => project.sources.watching.mark_read(&name),
        SourceIntent::Forget { name } => {
            notice = Some(format!("The project no longer follows {}.", label(&named(project, &name)?, app)));
            merge(project, |document| {
                document.links().forget(&name);
                Ok(())
            })?;
        }
        SourceIntent::TakeTheirs { tool, at } => {
            merge(project, |document| document.links().take_theirs(&tool, &at))?
        }
        SourceIntent::Relink { tool, new } => {
            let relinked = merge(project, |document| document.links().relink(&tool, &new))?;
            if let Some(PreviewContent::Refreshed { report, .. }) =
                project.preview.as_ref().map(|shown| &*shown.content)
            {
                let mut report = report.clone();
                report.tools.retain(|other| other.name != tool && other.name != new);
                report.tools.iter_mut().for_each(|other| other.may_be.retain(|name| *name != new));
                report.tools.splice(..0, relinked.tools);
                project.preview = Some(show(project, app, report));
            }
        }
        SourceIntent::PreviewWrite { path } => write_back::preview(project, app, path),
        SourceIntent::Write => write_back::write(project, app)?,
        SourceIntent::UndoWrite => write_back::undo(session)?,
        SourceIntent::Close => {
            project.sources.run = None;
            notice = write_back::close(project);
        }
    }
    Ok(Edited { notice, ..Edited::default() })
}

fn named(project: &OpenProject, name: &str) -> Result<Source, Error> {
    let found = project.document.sources.iter().find(|source| source.name == name);
    found.cloned().ok_or_else(|| Error::new("That source is no longer in the project"))
}

/// What the user calls it.
pub(crate) fn label(source: &Source, app: &App) -> String {
    let server = source.server.as_ref().and_then(|link| app.preferences().server(link).ok());
    server.map_or(&*source.name, |server| server.name()).to_owned()
}

fn read(session: &mut Locked<Session>, name: &str, purpose: Purpose) -> Result<(), Error> {
    let (source, settings) = (named(&session.project, name)?, session.app.settings.clone());
    let ways = session.unlocked(|| sources::ways_to(&source, &settings.preferences))?;
    let Session { app, project, .. } = &mut **session;
    project.preview = None;
    offer_ways(project, app, label(&source, app), ways, purpose);
    Ok(())
}

/// Shows the ways to read a source. One that is no guess, and is allowed, is taken at once.
pub(super) fn offer_ways(
    project: &mut OpenProject,
    app: &mut App,
    name: String,
    ways: Vec<Way>,
    purpose: Purpose,
) {
    let is_settled = matches!(&ways[..], [way] if way.is_allowed() && way.about.is_empty());
    let ways = ways.into_iter().map(|way| (way, None)).collect();
    project.sources.run = Some(Run { name, ways, purpose, running: None });
    if is_settled {
        start(project, app, 0);
    }
}

fn start(project: &mut OpenProject, app: &mut App, index: usize) {
    let waiting = project.sources.run.as_ref().filter(|run| run.running.is_none());
    let Some((way, _)) = waiting.and_then(|run| run.ways.get(index)).cloned() else { return };
    let read = reading(project, app, way.server().map(|server| server.id.clone()));
    let task =
        project.spawn(read(way.allowed(), project.document.sources.clone()), move |project, app, outcome| {
            let Some(mut run) = project.sources.run.take() else { return };
            if let Err(why) = outcome.flatten().and_then(|reading| take(project, app, reading, run.purpose)) {
                run.ways[index].1 = Some(format!("{}.", why.to_string().trim_end_matches('.')));
                project.sources.run = Some(Run { running: None, ..run });
            }
        });
    if let Some(run) = &mut project.sources.run {
        (run.running, run.ways[index].1) = (Some((index, task)), None);
    }
}

type Work = Pin<Box<dyn Future<Output = Result<Reading, Error>> + Send>>;

/// The work that reads through a way, and finds it among the known sources. A `server` of the settings is started
/// afresh, and stays running for calls.
pub(super) fn reading(
    project: &OpenProject,
    app: &mut App,
    server: Option<String>,
) -> impl FnOnce(Way, Vec<Source>) -> Work + Send + use<> {
    let (settings, setup) = (app.settings.clone(), project.setup(app));
    let session = server.filter(|id| settings.preferences.server(id).is_ok()).map(|id| {
        app.servers.disconnect(&id);
        servers::session(app, &id)
    });
    move |way, known| {
        Box::pin(async move {
            let mut reading = match session {
                Some(session) => way.read_through(session, &settings.preferences).await,
                None => way.read(&settings.preferences).await,
            }?;
            reading.recognise(&known, &settings.preferences, false);
            reading.count_instructions(&setup);
            Ok(reading)
        })
    }
}

/// The tools of a new source are offered to pick from, and those of a known one are merged in.
pub(super) fn take(
    project: &mut OpenProject,
    app: &mut App,
    reading: Reading,
    purpose: Purpose,
) -> Result<(), Error> {
    let is_known = reading.is_known(&project.document.sources);
    let mut reading = if is_known { reading } else { reading.with_tools()? };
    if reading.way.runs_something() {
        let remembered = app.change_preferences(|preferences| reading.way.remember_in(preferences));
        reading.imported.notes.extend(remembered.err().map(|why| format!("{why}.")));
    }
    if is_known && (purpose != Purpose::Offer || reading.succeeds.is_some()) {
        let report = merge(project, |document| reading.refresh(document))?;
        project.sources.watching.mark_read(&report.source);
        if !report.tools.is_empty() {
            project.preview = Some(show(project, app, report));
            return Ok(());
        }
        let unchanged = format!("No tool has changed in {}.", label(&reading.way.source, app));
        app.notify_of(&[vec![unchanged], report.notes].concat());
        if purpose == Purpose::Refresh || report.untaken.is_empty() {
            return Ok(());
        }
    }
    let (mut imported, document) = (reading.imported, &project.document);
    if let Some(source) = document.sources.iter().find(|known| known.is(&reading.way.source)) {
        let present: Vec<_> =
            document.project.tools.iter().filter_map(|tool| source.name_for(tool)).collect();
        imported.project.tools.retain(|tool| !present.contains(&&*tool.name));
        if imported.project.tools.is_empty() {
            let notice = format!("The project already has every tool of {}.", label(source, app));
            app.notices.push(notice);
            return Ok(());
        }
    }
    super::importing::offer_to_pick(project, app, vec![imported]);
    Ok(())
}

/// Makes a change that may touch any tool, as one step for undo.
pub(super) fn merge<T>(
    project: &mut OpenProject,
    change: impl FnOnce(&mut Document) -> Result<T, Error>,
) -> Result<T, Error> {
    project.edit(|OpenProject { document, .. }| {
        let before = document.clone();
        let outcome = change(document)?;
        before.check_unfinished_json(&document.project)?;
        document.forget_typed_json();
        Ok(outcome)
    })
}

pub(super) fn show(project: &OpenProject, app: &App, report: Report) -> Preview {
    let label =
        named(project, &report.source).map_or_else(|_| report.source.clone(), |source| label(&source, app));
    PreviewContent::Refreshed { label, report }.into()
}
