//! The writer's jobs in the Check view: drafting checks, and improving descriptions.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_eval::Candidate;
use toolroom_improve::{
    Conclusion, DraftFilter, DraftRequest, ImproveRequest, Improvement, ToolStatus, draft_requests,
};
use toolroom_json::{Error, bail, names};
use toolroom_project::{Edited, Project};
use toolroom_runtime::checks::{ConnectedModel, Ended};
use toolroom_runtime::document::ViewName;
use toolroom_runtime::improve;
use toolroom_runtime::improve::{ImproveRun, Improvements, Improver, Progress, Writer};
use toolroom_tokens::Counter;

use super::OpenProject;
use super::check::{Running, models_under_test};
use super::run_files::in_turn;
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

impl Improving {
    /// An improvement writes to the project's folder, so it stops when that changes, and is read again from the new one.
    pub(super) fn leave_folder(&mut self) {
        self.running.take_if(|job| !job.is_drafting);
        self.shown = None;
    }
}

pub(crate) struct RunningJob {
    pub(crate) progress: Arc<Mutex<Progress>>,
    is_drafting: bool,
    running: Running,
}

pub(crate) struct ShownImprovement {
    number: u32,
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
        ImproveIntent::Stop => {
            if let Some(job) = &project.improving.running {
                job.running.stop.send();
            }
        }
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
            let number = shown(project)?.number;
            let close = move |folder: &Path| Improvements::in_project(folder).close(number);
            in_turn(project, close, move |project, _, closed| {
                closed?;
                project.improving.shown.take_if(|shown| shown.number == number);
                Ok(())
            });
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
pub(super) fn load(project: &mut OpenProject, app: &App) {
    let read = reader(app);
    let work = move |folder: &Path| {
        let stored = Improvements::in_project(folder);
        stored.latest().map_or(Ok(None), |number| read(&stored, number))
    };
    in_turn(project, work, |project, _, latest| {
        let is_open = |conclusion: &Arc<Conclusion>| {
            let statuses =
                conclusion.proposal.as_ref().map(|proposal| proposal.statuses(&project.document.project));
            statuses.is_some_and(|statuses| statuses.values().any(|status| *status == ToolStatus::Open))
        };
        project.improving.shown = latest?.filter(|shown| shown.conclusion.as_ref().is_none_or(is_open));
        Ok(())
    });
}

/// Reads an improvement and works out its conclusion, unless it was closed. It needs no lock on the session.
fn reader(app: &App) -> impl FnOnce(&Improvements, u32) -> Result<Option<ShownImprovement>, Error> + use<> {
    let (settings, caches) = (app.settings.clone(), app.caches.clone());
    move |stored, number| {
        let stored = stored.read(number)?;
        Ok((!stored.improvement.is_closed).then(|| {
            let conclusion = stored.conclusion(&settings.models, &mut caches.lock().counter);
            ShownImprovement { number, halted: None, conclusion: conclusion.map(Arc::new) }
        }))
    }
}

fn shown(project: &OpenProject) -> Result<&ShownImprovement, Error> {
    let Some(shown) = &project.improving.shown else { bail!("No improvement is on show") };
    Ok(shown)
}

fn start(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let Some(job) = project.options.check.job else { bail!("Nothing is planned") };
    match prepare(job, &project.document.project, &app.settings)? {
        PreparedJob::Draft(requests, writer) => launch_drafting(project, app, requests, writer),
        PreparedJob::Improve(prepared) => {
            let (improvement, improver) = *prepared;
            let (settings, caches) = (app.preferences().checking.clone(), app.caches.clone());
            launch_improving(project, move |stored| {
                // It counts as the forecast did, so that the cap is the figure that was shown.
                let mut counter = Counter::default();
                counter.calibrations = caches.lock().counter.calibrations.clone();
                ImproveRun::start(stored, improvement, improver, &settings, &mut counter)
            });
        }
    }
    project.options.check.job = None;
    Ok(())
}

fn resume(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let number = shown(project)?.number;
    let settings = app.settings.clone();
    launch_improving(project, move |stored| {
        let UserSettings { preferences, models } = &*settings;
        ImproveRun::resume(stored, number, &preferences.connections, &preferences.checking, |plan| {
            let connected = |model: &Candidate| preferences.connected(model, &plan.project, models);
            let writer = Writer::new(&connected(&plan.writer)?, models);
            Ok(Improver { model: connected(&plan.model)?, writer, models: models.clone() })
        })
    });
    Ok(())
}

/// What was drafted before a stop is offered all the same.
fn launch_drafting(project: &mut OpenProject, app: &App, requests: Vec<DraftRequest>, writer: Writer) {
    let (document, settings) = (&project.document, app.preferences().checking.clone());
    let filter =
        DraftFilter::new(writer.name(), document.project.checks.iter().chain(&document.offered_checks));
    let progress =
        Progress { doing: format!("{} is drafting checks", writer.name()), done: 0, total: requests.len() };
    let (filter, progress) = (Arc::new(Mutex::new(filter)), Arc::new(Mutex::new(progress)));
    let mut running = Running::default();
    let work = {
        let (filter, progress) = (filter.clone(), progress.clone());
        let (stop, window) = (running.stop.clone(), project.tasks.window.clone());
        let answered = move || {
            progress.lock().done += 1;
            window.request_sync();
        };
        async move { improve::draft(requests, &writer, &settings, &filter, &stop, answered).await }
    };
    running.task = Some(project.spawn(work, move |project, app, ended| {
        project.improving.running = None;
        let drafts = std::mem::take(&mut filter.lock().drafts);
        let mut lines = vec![format!("Drafted {}.", names::counted(drafts.checks.len(), "check"))];
        lines.extend(drafts.notes());
        match ended.flatten() {
            Ok(Ended { halted, spending }) => {
                lines.extend(halted.map(|why| format!("{why}.")).into_iter().chain(spending.note()))
            }
            Err(why) => lines.push(format!("{why}.")),
        }
        app.notify_of(&lines);
        super::offered::offer(project, drafts.checks);
    }));
    project.improving.running = Some(RunningJob { progress, is_drafting: true, running });
}

fn launch_improving(
    project: &mut OpenProject,
    open: impl FnOnce(&Improvements) -> Result<ImproveRun, Error> + Send + 'static,
) {
    let progress = Arc::new(Mutex::new(Progress { doing: "Starting".to_owned(), done: 0, total: 0 }));
    project.improving.running =
        Some(RunningJob { progress, is_drafting: false, running: Running::default() });
    in_turn(
        project,
        move |folder| open(&Improvements::in_project(folder)),
        |project, _, opened| {
            let Some(mut job) = project.improving.running.take() else { return Ok(()) };
            let run = opened?;
            let number = run.number;
            let (stop, progress) = (job.running.stop.clone(), job.progress.clone());
            let window = project.tasks.window.clone();
            let report = move |now: &Progress| {
                progress.lock().clone_from(now);
                window.request_sync();
            };
            let work = async move { run.finish(&stop, report).await };
            job.running.task = Some(project.spawn(work, move |project, app, outcome| {
                conclude(project, app, number, outcome.flatten().err().map(|why| why.to_string()));
            }));
            project.improving.running = Some(job);
            Ok(())
        },
    );
}

/// The job counts as running until its result is on show.
fn conclude(project: &mut OpenProject, app: &App, number: u32, halted: Option<String>) {
    let read = reader(app);
    in_turn(
        project,
        move |folder| read(&Improvements::in_project(folder), number),
        move |project, _, shown| {
            project.improving = Improving::default();
            project.improving.shown = shown?.map(|shown| ShownImprovement { halted, ..shown });
            Ok(())
        },
    );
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
