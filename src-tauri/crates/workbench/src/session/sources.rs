//! The project's sources in the window: running code to read its tools, and refreshing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail};
use toolroom_project::{Edited, Source};
use toolroom_runtime::locked::Locked;
use toolroom_runtime::reader::ToolCommand;
use toolroom_runtime::sources::Access;
use toolroom_runtime::tasks::Task;
use toolroom_runtime::{files, sources};
use toolroom_sync::refresh;

use super::preview::{self, PreviewContent};
use super::write_back::{self, WriteBack};
use super::{OpenProject, Session};
use crate::app::App;

const WATCH_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum SourceIntent {
    /// Allows the command on show, and runs it.
    Run,
    Refresh {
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
    /// Works out what writing to this file or folder would change.
    PreviewWrite {
        path: PathBuf,
    },
    Write,
    UndoWrite,
    Close,
}

#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) run: Option<Run>,
    pub(crate) write_back: Option<WriteBack>,
    /// The files that have changed since they were last read.
    pub(crate) changed: BTreeSet<PathBuf>,
    watching: Option<(Vec<PathBuf>, Task)>,
}

/// A command that waits for permission, is running or has failed.
pub(crate) struct Run {
    source: Source,
    reader: ToolCommand,
    task: Option<Task>,
    failure: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SourceRunView {
    name: String,
    command: String,
    directory: String,
    is_running: bool,
    failure: Option<String>,
}

impl Run {
    pub(crate) fn view(&self) -> SourceRunView {
        SourceRunView {
            name: self.source.name.clone(),
            command: self.reader.command(),
            directory: self.reader.directory.display().to_string(),
            is_running: self.task.is_some(),
            failure: self.failure.clone(),
        }
    }
}

pub(crate) fn handle(session: &mut Locked<Session>, intent: SourceIntent) -> Result<Edited, Error> {
    let Session { app, project, .. } = &mut **session;
    let named = |name: &str| {
        let found = project.document.sources.iter().find(|source| source.name == name);
        found.cloned().ok_or_else(|| Error::new("That source is no longer in the project"))
    };
    match intent {
        SourceIntent::Run => {
            let Some(Run { source, reader, .. }) = &project.sources.run else {
                bail!("No command is on show")
            };
            app.change_preferences(|preferences| {
                preferences.allow(source, reader);
                Ok(())
            })?;
            start(project, app);
        }
        SourceIntent::Refresh { name } => {
            let (source, settings) = (named(&name)?, app.settings.clone());
            let access = session.unlocked(|| sources::access(&source, &settings.preferences))?;
            let Session { app, project, .. } = &mut **session;
            read(project, app, source, access)?;
        }
        SourceIntent::Dismiss { name } => {
            let source = named(&name)?;
            project.sources.mark_read(source.path.as_deref());
        }
        SourceIntent::Forget { name } => {
            project.edit(|project| {
                project.document.sources.retain(|source| source.name != name);
                Ok(())
            })?;
            return Ok(Edited {
                notice: Some(format!("The project no longer follows {name}.")),
                ..Edited::default()
            });
        }
        SourceIntent::TakeTheirs { tool, at } => project.edit(|OpenProject { document, .. }| {
            let mut changed = document.project.clone();
            refresh::take_theirs(&mut changed, &document.imported, &tool, &at)?;
            document.check_unfinished_json(&changed)?;
            document.replace_project(changed);
            Ok(())
        })?,
        SourceIntent::PreviewWrite { path } => write_back::preview(project, path),
        SourceIntent::Write => write_back::write(session)?,
        SourceIntent::UndoWrite => write_back::undo(session)?,
        SourceIntent::Close => (project.sources.run, project.sources.write_back) = (None, None),
    }
    Ok(Edited::default())
}

/// Takes in a source's tools, or offers to run it for them.
pub(super) fn read(
    project: &mut OpenProject,
    app: &mut App,
    source: Source,
    access: Access,
) -> Result<(), Error> {
    match access {
        Access::Read(imported) => return take(project, app, source, *imported),
        Access::Run { reader, is_allowed } => {
            project.sources.run = Some(Run { source, reader, task: None, failure: None });
            if is_allowed {
                start(project, app);
            }
        }
    }
    Ok(())
}

fn start(project: &mut OpenProject, app: &App) {
    let Some(run) = project.sources.run.take() else { return };
    let (reader, own_keys) = (run.reader.clone(), app.preferences().key_variables());
    let task = project.spawn(async move { reader.run(&own_keys).await }, |project, app, outcome| {
        let Some(run) = project.sources.run.take() else { return };
        if let Err(why) =
            outcome.flatten().and_then(|imported| take(project, app, run.source.clone(), imported))
        {
            project.sources.run = Some(Run { task: None, failure: Some(format!("{why}.")), ..run });
        }
    });
    project.sources.run = Some(Run { task: Some(task), failure: None, ..run });
}

/// The tools of a new source are offered to pick from, and those of a known one are merged in.
fn take(project: &mut OpenProject, app: &mut App, source: Source, imported: Imported) -> Result<(), Error> {
    project.sources.mark_read(source.path.as_deref());
    if !project.document.sources.iter().any(|known| known.is(&source)) {
        let tokens = preview::tokens_of(&imported, &project.setup(app), &mut app.caches.lock().counter);
        project.preview = Some(preview::of_import(project, imported.coming_from(source), tokens));
        return Ok(());
    }
    let (tools, notes) = project.edit(|OpenProject { document, .. }| {
        let before = document.clone();
        let outcome = document.refresh_from(&source, &imported.project.tools)?;
        before.check_unfinished_json(&document.project)?;
        document.forget_typed_json();
        Ok(outcome)
    })?;
    app.notify_of(&notes);
    match tools.is_empty() {
        true => app.notices.push(format!("No tool has changed in {}.", source.name)),
        false => project.preview = Some(PreviewContent::Refreshed { server: source.name, tools }.into()),
    }
    Ok(())
}

impl Sources {
    /// From now on, only a later change to the file counts.
    pub(super) fn mark_read(&mut self, path: Option<&Path>) {
        self.changed.retain(|changed| Some(changed.as_path()) != path);
        self.watching = None;
    }
}

/// Makes sure that the files of the project's sources, as they now are, are being watched.
pub(crate) fn watch(session: &mut Locked<Session>) {
    let project = &session.project;
    let paths: Vec<_> = project.document.sources.iter().filter_map(|source| source.path.clone()).collect();
    if project.sources.watching.as_ref().map_or(paths.is_empty(), |(watched, _)| *watched == paths) {
        return;
    }
    let stamped: Vec<_> =
        session.unlocked(|| paths.iter().map(|path| (path.clone(), files::stamp(path))).collect());
    let project = &mut session.project;
    let change = async move {
        loop {
            tokio::time::sleep(WATCH_INTERVAL).await;
            // An editor may remove a file for a moment while it saves.
            let has_changed = |(path, known): &&(PathBuf, _)| ![None, *known].contains(&files::stamp(path));
            let changed: Vec<_> = stamped.iter().filter(has_changed).map(|(path, _)| path.clone()).collect();
            if !changed.is_empty() {
                return changed;
            }
        }
    };
    let task = project.spawn(change, |project, _, changed| {
        project.sources.changed.extend(changed.unwrap_or_default());
        project.sources.watching = None;
    });
    project.sources.watching = Some((paths, task));
}
