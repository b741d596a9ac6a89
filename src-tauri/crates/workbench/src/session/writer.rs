//! The writer's jobs in the Check view, which are drafting checks and improving descriptions. One runs at a time.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_improve::{DraftPlan, ImproveRequest, Improvement};
use toolroom_json::{Error, bail, names};
use toolroom_project::{Edited, Project};
use toolroom_runtime::checks::ConnectedModel;
use toolroom_runtime::document::ViewName;
use toolroom_runtime::improve::{Improver, Progress, Writer, plan};
use toolroom_runtime::tasks::Task;

use super::check::{Running, models_under_test};
use super::run_files::in_turn;
use super::{OpenProject, drafting, improve};
use crate::app::{App, UserSettings};

/// What the writer can be asked to do.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum WriterJob {
    Draft { per_tool: usize, only_uncovered: bool },
    Improve { request: ImproveRequest },
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ImproveIntent {
    /// Opens, changes or closes the dialog that shows what a job would cost.
    Plan {
        job: Option<WriterJob>,
    },
    Start,
    Stop,
    ResumeDrafting,
    /// Gives up the tools that a stopped drafting has not come to.
    EndDrafting,
    Show {
        improvement: u32,
    },
    /// Goes on with the improvement on show. With a `round`, it judges and proposes that one.
    Resume {
        round: Option<usize>,
    },
    Tick {
        tools: Vec<String>,
        on: bool,
    },
    /// Takes the proposed descriptions of the ticked tools, as one change.
    Accept,
    Close,
}

#[derive(Default)]
pub(crate) struct WriterJobs {
    pub(crate) running: Option<RunningJob>,
    pub(crate) stopped_drafting: Option<drafting::StoppedDrafting>,
    /// The numbers of the stored improvements. Absent until they are first needed.
    pub(crate) improvements: Option<Vec<u32>>,
    pub(crate) shown: Option<improve::ShownImprovement>,
}

pub(crate) struct RunningJob {
    pub(crate) progress: Arc<Mutex<Progress>>,
    pub(super) running: Running,
}

/// Counts a job as running from now on. `open` gets the project's folder, and `begin` starts what it has opened.
pub(super) fn launch<Run: Send + 'static>(
    project: &mut OpenProject,
    open: impl FnOnce(&Path) -> Result<Run, Error> + Send + 'static,
    begin: fn(&mut OpenProject, Run, &RunningJob) -> Result<Task, Error>,
) {
    let progress = Arc::new(Mutex::new(Progress { doing: "Starting".to_owned(), done: 0, total: 0 }));
    project.writer.running = Some(RunningJob { progress, running: Running::default() });
    in_turn(project, open, move |project, _, opened| {
        let Some(mut job) = project.writer.running.take() else { return Ok(()) };
        job.running.task = Some(begin(project, opened?, &job)?);
        project.writer.running = Some(job);
        Ok(())
    });
}

/// A job with all that it needs to start.
pub(crate) enum PreparedJob {
    Draft(DraftPlan, Writer),
    Improve(Box<(Improvement, Improver)>),
}

pub(crate) fn handle(
    project: &mut OpenProject,
    app: &mut App,
    intent: ImproveIntent,
) -> Result<Edited, Error> {
    match intent {
        ImproveIntent::Stop => {
            if let Some(job) = &project.writer.running {
                job.running.stop.send();
            }
        }
        ImproveIntent::Plan { job: None } => project.options.check.job = None,
        _ if project.writer.running.is_some() => bail!("Stop the writer first, or wait for it"),
        ImproveIntent::Plan { job } => {
            project.select(|selection| selection.view = ViewName::Check);
            project.options.check.job = job;
        }
        ImproveIntent::Start => {
            let Some(job) = project.options.check.job else { bail!("Nothing is planned") };
            match prepare(job, &project.document.project, &app.settings)? {
                PreparedJob::Draft(plan, writer) => drafting::start(project, app, plan, writer),
                PreparedJob::Improve(prepared) => improve::start(project, app, prepared.0, prepared.1),
            }
            project.options.check.job = None;
        }
        ImproveIntent::ResumeDrafting => drafting::resume(project, app)?,
        ImproveIntent::EndDrafting => drafting::end(project)?,
        ImproveIntent::Show { improvement } => improve::show(project, app, improvement, None),
        ImproveIntent::Resume { round } => improve::resume(project, app, round)?,
        ImproveIntent::Tick { tools, on } => improve::tick(project, tools, on)?,
        ImproveIntent::Accept => return improve::accept(project),
        ImproveIntent::Close => improve::close(project)?,
    }
    Ok(Edited::default())
}

/// Reads the stored jobs when Check is first shown, or at once if one of them waits for the user.
pub(crate) fn load_when_needed(project: &mut OpenProject, app: &App) {
    let work = &project.document.writer_work;
    let is_needed = project.document.selection.view == ViewName::Check
        || work.improvement_waits
        || work.drafting.is_some();
    if is_needed && project.writer.improvements.is_none() && project.saver.folder().is_some() {
        project.writer.improvements = Some(Vec::new());
        drafting::load(project, None);
        improve::load(project, app);
    }
}

/// Says what waits for the user in the Check view, if anything does.
pub(crate) fn waiting(project: &OpenProject) -> Option<String> {
    let (jobs, offered) = (&project.writer, project.document.offered_checks.len());
    match &jobs.shown {
        _ if offered > 0 => Some(format!("{} to review", names::counted(offered, "check"))),
        _ if jobs.running.is_some() => None,
        _ if jobs.stopped_drafting.is_some() => Some("The drafting has stopped".to_owned()),
        Some(shown) if shown.conclusion.is_none() => Some("The improvement has stopped".to_owned()),
        Some(shown) if shown.proposal().is_none() => Some("The improvement has finished".to_owned()),
        Some(shown) if shown.is_open(&project.document) => Some("A proposal waits".to_owned()),
        _ if !project.document.typed_checks.is_empty() => Some("Checks are half written".to_owned()),
        _ => None,
    }
}

/// The first of the models that checks run on is the one that is improved for. It is also the writer, unless the
/// settings name another.
pub(crate) fn prepare(
    job: WriterJob,
    project: &Project,
    settings: &UserSettings,
) -> Result<PreparedJob, Error> {
    let (UserSettings { preferences, models }, checking) = (settings, &settings.preferences.checking);
    let tested = || models_under_test(project, settings).map(|mut all| all.swap_remove(0));
    let writer = match &checking.writer {
        Some(writer) => {
            let Ok(connection) = preferences.connection(&writer.connection) else {
                bail!("The writer's connection was deleted. Choose another")
            };
            ConnectedModel::new(connection.clone(), writer.model.as_deref(), project, models)
        }
        None => tested()?,
    };
    let writer = Writer::new(&writer, models);
    Ok(match job {
        WriterJob::Draft { per_tool, only_uncovered } => {
            PreparedJob::Draft(DraftPlan::new(project, writer.candidate(), per_tool, only_uncovered)?, writer)
        }
        WriterJob::Improve { request } => {
            let model = tested()?;
            let plan = plan(project, (&model, &writer), request, checking)?;
            PreparedJob::Improve(Box::new((
                Improvement::new(plan),
                Improver { model, writer, models: models.clone() },
            )))
        }
    })
}
