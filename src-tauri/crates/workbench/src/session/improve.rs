//! The writer's jobs in the Check view: drafting checks, and improving descriptions.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_eval::Candidate;
use toolroom_improve::{
    Conclusion, DraftFilter, DraftRequest, ImproveRequest, Improvement, ToolStatus, draft_requests,
};
use toolroom_json::{Error, bail, names};
use toolroom_project::{Edited, Project};
use toolroom_runtime::checks::{ConnectedModel, Record};
use toolroom_runtime::document::ViewName;
use toolroom_runtime::improve;
use toolroom_runtime::improve::{Improvements, Improver, Progress, Writer};
use toolroom_runtime::tasks::Task;

use super::OpenProject;
use super::check::models_under_test;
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
    Resume,
    /// Takes the proposed descriptions of these tools, as one change.
    Accept {
        tools: Vec<String>,
    },
    Close,
}

#[derive(Default)]
pub(crate) struct Improving {
    pub(crate) running: Option<RunningJob>,
    pub(crate) shown: Option<ShownImprovement>,
}

pub(crate) struct RunningJob {
    pub(crate) progress: Arc<Mutex<Progress>>,
    /// Present while checks are drafted.
    filter: Option<Arc<Mutex<DraftFilter>>>,
    _task: Task,
}

pub(crate) struct ShownImprovement {
    number: u32,
    improvement: Arc<Mutex<Improvement>>,
    /// Why it stopped by itself before it had finished.
    pub(crate) halted: Option<String>,
    pub(crate) conclusion: Option<Arc<Conclusion>>,
}

/// A job with all that it needs to start.
pub(crate) enum PreparedJob {
    Draft(Vec<DraftRequest>, Writer),
    Improve(Box<(Improvement, Improver)>),
}

pub(crate) fn handle(
    project: &mut OpenProject,
    app: &mut App,
    intent: ImproveIntent,
) -> Result<Edited, Error> {
    match intent {
        ImproveIntent::Stop => end_job(project, app, None),
        ImproveIntent::Plan { job: None } => project.options.check.job = None,
        _ if project.improving.running.is_some() => bail!("Stop the writer first, or wait for it"),
        ImproveIntent::Plan { job } => {
            project.select(|selection| selection.view = ViewName::Check);
            project.options.check.job = job;
        }
        ImproveIntent::Start => start(project, app)?,
        ImproveIntent::Resume => resume(project, app)?,
        ImproveIntent::Accept { tools } => return accept(project, &tools),
        ImproveIntent::Close => {
            stored(project)?.close(shown(project)?.number)?;
            project.improving.shown = None;
        }
    }
    Ok(Edited::default())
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
    let chosen = checking.writer.as_ref().and_then(|writer| {
        let connection = preferences.connection(&writer.connection).ok()?.clone();
        Some(ConnectedModel::new(connection, writer.model.as_deref(), project, models))
    });
    let writer = Writer::new(&chosen.map_or_else(tested, Ok)?, models);
    Ok(match job {
        WriterJob::Draft { per_tool, only_uncovered } => {
            PreparedJob::Draft(draft_requests(project, per_tool, only_uncovered)?, writer)
        }
        WriterJob::Improve { request } => {
            let model = tested()?;
            let plan = improve::plan(project, (&model, &writer), request, checking)?;
            PreparedJob::Improve(Box::new((
                Improvement::new(plan),
                Improver { model, writer, models: models.clone() },
            )))
        }
    })
}

/// Shows the latest improvement if it is unfinished, or has a change that is still open.
pub(super) fn load(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let Some(number) = stored(project).ok().and_then(|stored| stored.latest()) else { return Ok(()) };
    let improvement = stored(project)?.read(number, &app.preferences().connections)?;
    if !improvement.is_closed {
        show(project, number, improvement);
        conclude(project, app);
    }
    let is_open = |conclusion: &Arc<Conclusion>| {
        let mut statuses =
            conclusion.proposal.iter().flat_map(|proposal| proposal.statuses(&project.document.project));
        statuses.any(|(_, status)| status == ToolStatus::Open)
    };
    project.improving.shown.take_if(|shown| !shown.conclusion.as_ref().is_none_or(is_open));
    Ok(())
}

fn stored(project: &OpenProject) -> Result<Improvements, Error> {
    project
        .saver
        .folder()
        .and_then(Improvements::of)
        .ok_or_else(|| Error::new("The project has no folder yet"))
}

fn shown(project: &OpenProject) -> Result<&ShownImprovement, Error> {
    let Some(shown) = &project.improving.shown else { bail!("No improvement is on show") };
    Ok(shown)
}

fn show(project: &mut OpenProject, number: u32, improvement: Improvement) -> Arc<Mutex<Improvement>> {
    let improvement = Arc::new(Mutex::new(improvement));
    project.improving.shown =
        Some(ShownImprovement { number, improvement: improvement.clone(), halted: None, conclusion: None });
    improvement
}

fn start(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let Some(job) = project.options.check.job else { bail!("Nothing is planned") };
    match prepare(job, &project.document.project, &app.settings)? {
        PreparedJob::Draft(requests, writer) => launch_drafting(project, app, requests, writer),
        PreparedJob::Improve(prepared) => {
            let (improvement, improver) = *prepared;
            let (number, record) = stored(project)?.start(&improvement.plan)?;
            launch_improving(project, app, (number, improvement), improver, record);
        }
    }
    project.options.check.job = None;
    Ok(())
}

fn resume(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let (stored, number) = (stored(project)?, shown(project)?.number);
    let (record, improvement) =
        (stored.resume(number)?, stored.read(number, &app.preferences().connections)?);
    let (plan, models) = (improvement.plan.clone(), app.models().clone());
    let connected = |model: &Candidate| app.preferences().connected(model, &plan.project, &models);
    let improver = Improver {
        model: connected(&plan.model)?,
        writer: Writer::new(&connected(&plan.writer)?, &models),
        models,
    };
    launch_improving(project, app, (number, improvement), improver, record);
    Ok(())
}

fn launch_drafting(project: &mut OpenProject, app: &App, requests: Vec<DraftRequest>, writer: Writer) {
    let (document, settings) = (&project.document, app.preferences().checking.clone());
    let filter =
        DraftFilter::new(writer.name(), document.project.checks.iter().chain(&document.offered_checks));
    let progress =
        Progress { doing: format!("{} is drafting checks", writer.name()), done: 0, total: requests.len() };
    let (filter, progress) = (Arc::new(Mutex::new(filter)), Arc::new(Mutex::new(progress)));
    let (shared, window) = ((filter.clone(), progress.clone()), project.tasks.window.clone());
    let work = async move {
        let answered = || {
            shared.1.lock().done += 1;
            window.request_sync();
        };
        improve::draft(requests, &writer, &settings, &shared.0, answered).await
    };
    let task = project.spawn(work, |project, app, outcome| {
        end_job(project, app, outcome.flatten().unwrap_or_else(|why| Some(why.to_string())));
    });
    project.improving.running = Some(RunningJob { progress, filter: Some(filter), _task: task });
}

fn launch_improving(
    project: &mut OpenProject,
    app: &App,
    (number, improvement): (u32, Improvement),
    improver: Improver,
    record: Record,
) {
    let (improvement, progress) = (show(project, number, improvement), Arc::<Mutex<Progress>>::default());
    let (settings, shared, window) =
        (app.preferences().checking.clone(), progress.clone(), project.tasks.window.clone());
    let work = async move {
        let report = |now: &Progress| {
            shared.lock().clone_from(now);
            window.request_sync();
        };
        improver.run(&improvement, &settings, Some(record), report).await
    };
    let task = project.spawn(work, |project, app, outcome| {
        end_job(project, app, outcome.flatten().err().map(|why| why.to_string()));
    });
    project.improving.running = Some(RunningJob { progress, filter: None, _task: task });
}

/// What was drafted before a stop is offered all the same.
fn end_job(project: &mut OpenProject, app: &mut App, halted: Option<String>) {
    let Some(job) = project.improving.running.take() else { return };
    let Some(filter) = job.filter else {
        project.improving.shown.iter_mut().for_each(|shown| shown.halted.clone_from(&halted));
        return conclude(project, app);
    };
    let drafts = std::mem::take(&mut filter.lock().drafts);
    let count = format!("Drafted {}.", names::counted(drafts.checks.len(), "check"));
    let lines: Vec<_> =
        [count].into_iter().chain(drafts.notes()).chain(halted.map(|why| format!("{why}."))).collect();
    app.notices.push(lines.join("\n"));
    super::offered::offer(project, drafts.checks);
}

fn conclude(project: &mut OpenProject, app: &App) {
    let (Ok(stored), Some(shown)) = (stored(project), &mut project.improving.shown) else { return };
    let (used, counter) = (stored.used_before(shown.number), &mut app.caches.lock().counter);
    shown.conclusion = shown.improvement.lock().conclusion(&used, app.models(), counter).map(Arc::new);
}

fn accept(project: &mut OpenProject, tools: &[String]) -> Result<Edited, Error> {
    let Some(proposal) =
        shown(project)?.conclusion.as_ref().and_then(|conclusion| conclusion.proposal.as_ref())
    else {
        bail!("There is no proposal")
    };
    let changed =
        proposal.applied(&project.document.project, |name| tools.iter().any(|tool| tool == name))?;
    project.document.check_unfinished_json(&changed)?;
    project.edit(|project| {
        project.document.replace_project(changed);
        let notice = format!("Took the new descriptions of {}.", names::counted(tools.len(), "tool"));
        Ok(Edited { notice: Some(notice), ..Edited::default() })
    })
}
