//! “Write to code”: the preview, the checked write, and undoing it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use toolroom_formats::diff;
use toolroom_formats::diff::Line;
use toolroom_json::names::counted;
use toolroom_json::{Error, bail};
use toolroom_runtime::locked::Locked;
use toolroom_runtime::sources;
use toolroom_runtime::sources::{FileChanges, Writing, Written};
use toolroom_runtime::tasks::{Task, blocking};
use toolroom_sync::write_back;
use toolroom_sync::write_back::WritePlan;

use super::history::{self, ChangeId, WrittenFiles};
use super::{OpenProject, Session};
use crate::app::App;

pub(crate) struct WriteBack {
    pub(crate) view: Arc<WriteView>,
    /// The place that the user chose instead of the sources' own.
    chosen: Option<PathBuf>,
    writing: Arc<Writing>,
    /// The command that says when the task is done.
    done_when: String,
    /// The project's latest change when the view was worked out. After a write, that is the write itself.
    as_of: Option<ChangeId>,
    task: Option<Task>,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct WriteView {
    places: Vec<PathBuf>,
    stage: WriteStage,
    plan: WritePlan,
    lines: Vec<Line>,
    /// The edits that are left, as Markdown.
    task: String,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
enum WriteStage {
    #[default]
    Searching,
    Failed {
        why: String,
    },
    Proposed,
    /// The files are being written, and the tools read before and after.
    Checking,
    Written {
        notes: Vec<String>,
        outcome: WriteOutcome,
    },
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum WriteOutcome {
    Confirmed,
    Unchecked,
    PutBack,
}

impl WriteBack {
    pub(super) fn is_writing(&self) -> bool {
        matches!(self.view.stage, WriteStage::Checking)
    }

    fn show(&mut self, stage: WriteStage, plan: WritePlan) {
        let lines = plan
            .files
            .iter()
            .flat_map(|[old, new]| diff::text_lines(&old.path, &old.text, &new.text))
            .collect();
        let (places, task) =
            (self.writing.places().cloned().collect(), write_back::task(&plan.left, &self.done_when));
        self.view = Arc::new(WriteView { places, stage, plan, lines, task });
    }
}

pub(super) fn preview(project: &mut OpenProject, app: &App, chosen: Option<PathBuf>) {
    let (document, settings, place) = (project.document.clone(), app.settings.clone(), chosen.clone());
    let folder = project.saver.folder().map(PathBuf::from).unwrap_or_default();
    let work = blocking(move || {
        let writing = Writing::of(&document, place.as_deref(), &settings.preferences)?;
        Ok::<_, Error>((writing, sources::done_when(&folder, &document, &settings.preferences)))
    });
    let task = project.spawn(work, |project, _, outcome| {
        let Some(shown) = &mut project.sources.write_back else { return };
        match outcome.flatten().flatten() {
            Ok((writing, done_when)) => {
                (shown.writing, shown.done_when) = (Arc::new(writing), done_when);
                shown.show(WriteStage::Proposed, shown.writing.plan());
            }
            Err(why) => shown.show(WriteStage::Failed { why: format!("{why}.") }, WritePlan::default()),
        }
    });
    project.sources.write_back = Some(WriteBack {
        view: Arc::default(),
        chosen,
        writing: Arc::default(),
        done_when: String::new(),
        as_of: project.history.latest(),
        task: Some(task),
    });
}

/// Works the preview out again if the project has changed under it, as by undo.
pub(crate) fn keep_up(Session { app, project, .. }: &mut Session) {
    let is_outdated = |shown: &&WriteBack| !shown.is_writing() && shown.as_of != project.history.latest();
    if let Some(chosen) =
        project.sources.write_back.as_ref().filter(is_outdated).map(|shown| shown.chosen.clone())
    {
        preview(project, app, chosen);
    }
}

pub(super) fn write(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let proposed =
        project.sources.write_back.as_ref().filter(|shown| matches!(shown.view.stage, WriteStage::Proposed));
    let Some(shown) = proposed else { bail!("No change to the code is on show") };
    let (writing, settings, chosen) = (shown.writing.clone(), app.settings.clone(), shown.chosen.clone());
    let work = async move { writing.carry_out(&settings.preferences).await };
    let task = project.spawn(work, |project, app, outcome| {
        if let Err(why) = outcome.flatten().and_then(|written| record(project, written)) {
            app.notices.push(format!("{why}."));
            preview(project, app, chosen);
        }
    });
    if let Some(shown) = &mut project.sources.write_back {
        (Arc::make_mut(&mut shown.view).stage, shown.task) = (WriteStage::Checking, Some(task));
    }
    Ok(())
}

/// The files and the imported versions become one step for undo.
fn record(project: &mut OpenProject, written: Written) -> Result<(), Error> {
    if !written.plan.written.is_empty() {
        project.edit_with_files(Arc::new(written.files.clone()), |project| {
            written.record_in(&mut project.document);
            Ok(())
        })?;
    }
    let outcome = match (written.has_put_back, written.is_confirmed) {
        (true, _) => WriteOutcome::PutBack,
        (_, true) => WriteOutcome::Confirmed,
        _ => WriteOutcome::Unchecked,
    };
    if let Some(shown) = &mut project.sources.write_back {
        shown.as_of = project.history.latest();
        shown.show(WriteStage::Written { notes: written.notes, outcome }, written.plan);
    }
    Ok(())
}

pub(super) fn undo(session: &mut Locked<Session>) -> Result<(), Error> {
    let is_written = |shown: &&WriteBack| {
        matches!(shown.view.stage, WriteStage::Written { .. }) && !shown.view.plan.written.is_empty()
    };
    let Some(change) =
        session.project.sources.write_back.as_ref().filter(is_written).and_then(|shown| shown.as_of)
    else {
        bail!("Nothing has been written")
    };
    history::undo(session, Some(change)).map(drop)
}

/// Stopping a write that is not yet checked puts its files back, which gets a notice.
pub(super) fn close(project: &mut OpenProject) -> Option<String> {
    let stopped = project.sources.write_back.take().filter(WriteBack::is_writing);
    stopped.map(|_| "The write is stopped, and the files are as they were.".to_owned())
}

impl WrittenFiles for FileChanges {
    fn undo(&self) -> Result<String, Error> {
        self.reversed().make().map(|()| format!("Put {} back.", counted(self.count(), "file")))
    }

    fn redo(&self) -> Result<String, Error> {
        self.make().map(|()| format!("Wrote {} again.", counted(self.count(), "file")))
    }
}
