//! “Write to code”: the preview, the writing, reading the tools again, and undoing it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use toolroom_formats::diff;
use toolroom_formats::diff::Line;
use toolroom_json::names::{counted, listed};
use toolroom_json::{Error, bail};
use toolroom_model::tool::Tool;
use toolroom_runtime::locked::Locked;
use toolroom_runtime::sources;
use toolroom_runtime::sources::Access;
use toolroom_runtime::tasks::{Task, blocking};
use toolroom_sync::write_back::{Rewording, WritePlan};

use super::{OpenProject, Session};

pub(crate) struct WriteBack {
    pub(crate) view: Arc<WriteView>,
    /// The folder that the plan's paths start at.
    root: PathBuf,
    task: Option<Task>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct WriteView {
    place: String,
    stage: WriteStage,
    plan: WritePlan,
    lines: Vec<Line>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
enum WriteStage {
    Searching,
    Failed {
        why: String,
    },
    Proposed,
    /// The files are written, and the tools are being read from them again.
    Checking,
    /// `matches` is absent if the tools could not be read again.
    Written {
        message: String,
        matches: Option<bool>,
    },
}

impl WriteBack {
    fn set_stage(&mut self, stage: WriteStage) {
        Arc::make_mut(&mut self.view).stage = stage;
    }

    fn rewordings(&self) -> Vec<Rewording> {
        self.view.plan.written.iter().map(|edit| edit.rewording.clone()).collect()
    }
}

pub(super) fn preview(project: &mut OpenProject, path: PathBuf) {
    let (document, place) = (project.document.clone(), path.display().to_string());
    let task = project.spawn(blocking(move || sources::plan(&document, &path)), |project, _, outcome| {
        let Some(shown) = &mut project.sources.write_back else { return };
        match outcome.flatten().flatten() {
            Ok((root, plan)) => {
                let view = Arc::make_mut(&mut shown.view);
                view.lines = plan
                    .files
                    .iter()
                    .flat_map(|[old, new]| diff::text_lines(&old.path, &old.text, &new.text))
                    .collect();
                (shown.root, view.plan, view.stage) = (root, plan, WriteStage::Proposed);
            }
            Err(why) => shown.set_stage(WriteStage::Failed { why: format!("{why}.") }),
        }
    });
    let view =
        WriteView { place, stage: WriteStage::Searching, plan: WritePlan::default(), lines: Vec::new() };
    project.sources.write_back =
        Some(WriteBack { view: Arc::new(view), root: PathBuf::new(), task: Some(task) });
}

pub(super) fn write(session: &mut Locked<Session>) -> Result<(), Error> {
    let proposed = session
        .project
        .sources
        .write_back
        .as_ref()
        .filter(|shown| matches!(shown.view.stage, WriteStage::Proposed));
    let Some(shown) = proposed else { bail!("No change to the code is on show") };
    let (rewordings, root, view) = (shown.rewordings(), shown.root.clone(), shown.view.clone());
    session.unlocked(|| sources::replace_files(&root, &view.plan.files))?;
    let Session { app, project, .. } = &mut **session;
    take_as_imported(project, rewordings.clone())?;
    let own = project
        .document
        .sources
        .iter()
        .filter(|source| rewordings.iter().any(|one| source.tools.contains(&one.tool)));
    let (own, settings) = (Vec::from_iter(own.cloned()), app.settings.clone());
    let own_keys = app.preferences().key_variables();
    let read_again = async move {
        let accesses = blocking(move || {
            Vec::from_iter(own.iter().map(|source| sources::access(source, &settings.preferences)))
        });
        let mut tools = Vec::new();
        for access in accesses.await? {
            match access? {
                Access::Read(imported) => tools.extend(imported.project.tools),
                Access::Run { reader, is_allowed: true } => {
                    tools.extend(reader.run(&own_keys).await?.project.tools)
                }
                Access::Run { .. } => {}
            }
        }
        Ok(tools)
    };
    let task = project.spawn(read_again, move |project, _, tools| {
        let stage = compare(&rewordings, tools.flatten());
        project.sources.write_back.iter_mut().for_each(|shown| shown.set_stage(stage.clone()));
    });
    if let Some(shown) = &mut project.sources.write_back {
        shown.set_stage(WriteStage::Checking);
        shown.task = Some(task);
    }
    Ok(())
}

fn compare(rewordings: &[Rewording], read_again: Result<Vec<Arc<Tool>>, Error>) -> WriteStage {
    let tools = match read_again {
        Ok(tools) => tools,
        Err(why) => {
            return WriteStage::Written {
                message: format!("The tools could not be read again. {why}."),
                matches: Some(false),
            };
        }
    };
    let those = |found| {
        rewordings.iter().filter(|one| one.is_in(&tools) == found).map(|one| &one.tool).collect::<Vec<_>>()
    };
    let (message, matches) = match (those(Some(true)).len(), those(Some(false)), those(None).len()) {
        (_, differing, _) if !differing.is_empty() => (
            format!("The tools were read again, and the text differs in {}.", listed(&differing)),
            Some(false),
        ),
        (0, ..) => (
            "The tools were not read again, because Toolroom is not allowed to run this code.".to_owned(),
            None,
        ),
        (_, _, 0) => ("The tools were read again, and now match the project.".to_owned(), Some(true)),
        (matching, _, unread) => (
            format!(
                "Read again, {} matched. Toolroom is not allowed to run the source of {unread} more.",
                counted(matching, "description")
            ),
            None,
        ),
    };
    WriteStage::Written { message, matches }
}

pub(super) fn undo(session: &mut Locked<Session>) -> Result<(), Error> {
    let is_written =
        |shown: &&WriteBack| matches!(shown.view.stage, WriteStage::Checking | WriteStage::Written { .. });
    let Some(shown) = session.project.sources.write_back.as_ref().filter(is_written) else {
        bail!("Nothing has been written")
    };
    let reversed: Vec<_> =
        shown.view.plan.files.iter().map(|[old, new]| [new.clone(), old.clone()]).collect();
    let (rewordings, root) = (shown.rewordings(), shown.root.clone());
    session.unlocked(|| sources::replace_files(&root, &reversed))?;
    let project = &mut session.project;
    take_as_imported(project, rewordings.iter().map(Rewording::reversed).collect())?;
    if let Some(shown) = &mut project.sources.write_back {
        shown.set_stage(WriteStage::Proposed);
        shown.task = None;
    }
    Ok(())
}

fn take_as_imported(project: &mut OpenProject, rewordings: Vec<Rewording>) -> Result<(), Error> {
    // The files were changed from here, which is no reason to offer a refresh.
    project.sources.mark_read(None);
    project.edit(|project| {
        project.document.reword_imported(rewordings);
        Ok(())
    })
}
