//! Improving descriptions in the window: running an improvement, and reviewing its proposal.

use std::path::Path;
use std::sync::Arc;

use toolroom_eval::Candidate;
use toolroom_improve::{Conclusion, Improvement, Proposal, ToolStatus};
use toolroom_json::{Error, bail, names};
use toolroom_project::Edited;
use toolroom_runtime::document::{Document, WriterWork};
use toolroom_runtime::improve::{ImproveRun, Improvements, Improver, Progress, Writer};
use toolroom_runtime::tasks::Task;
use toolroom_tokens::Counter;

use super::OpenProject;
use super::run_files::in_turn;
use super::writer::{self, RunningJob};
use crate::app::{App, UserSettings};

pub(crate) struct ShownImprovement {
    pub(crate) number: u32,
    /// Why it stopped by itself before it had finished.
    pub(crate) halted: Option<String>,
    pub(crate) conclusion: Option<Arc<Conclusion>>,
    was_closed: bool,
}

impl ShownImprovement {
    pub(crate) fn proposal(&self) -> Option<&Proposal> {
        self.conclusion.as_ref()?.proposal.as_ref()
    }

    fn open_tools(
        &self,
        Document { project, renames, .. }: &Document,
    ) -> impl Iterator<Item = String> + use<> {
        let statuses =
            self.proposal().map(|proposal| proposal.statuses(project, renames)).unwrap_or_default();
        statuses.into_iter().filter(|(_, status)| *status == ToolStatus::Open).map(|(name, _)| name)
    }

    /// Whether it is unfinished, or has a change that could still be accepted.
    pub(super) fn is_open(&self, document: &Document) -> bool {
        self.conclusion.is_none() || self.open_tools(document).next().is_some()
    }

    /// The tools that Accept would take. Until the user ticks, that is all of a recommended proposal and none of another.
    pub(crate) fn ticked(&self, document: &Document) -> Vec<String> {
        let is_recommended = self.proposal().is_some_and(|proposal| proposal.recommended);
        let ticked = document.writer_work.ticked.get(&self.number);
        let is_ticked = |name: &String| ticked.map_or(is_recommended, |ticked| ticked.contains(name));
        self.open_tools(document).filter(is_ticked).collect()
    }
}

fn shown(project: &OpenProject) -> Result<&ShownImprovement, Error> {
    let Some(shown) = &project.writer.shown else { bail!("No improvement is on show") };
    Ok(shown)
}

fn remember(project: &mut OpenProject, change: impl FnOnce(&mut WriterWork)) -> Result<(), Error> {
    project.receive(|project| {
        change(&mut project.document.writer_work);
        Ok(())
    })
}

/// Reads an improvement and works out its conclusion. It needs no lock on the session.
fn reader(app: &App) -> impl FnOnce(&Improvements, u32) -> Result<ShownImprovement, Error> + use<> {
    let (settings, caches) = (app.settings.clone(), app.caches.clone());
    move |stored, number| {
        let stored = stored.read(number)?;
        let conclusion = stored.conclusion(&settings.models, &mut caches.lock().counter).map(Arc::new);
        Ok(ShownImprovement { number, halted: None, conclusion, was_closed: stored.improvement.is_closed })
    }
}

/// Shows the latest improvement, unless the user is done with it.
pub(super) fn load(project: &mut OpenProject, app: &App) {
    let read = reader(app);
    let work = move |folder: &Path| {
        let stored = Improvements::in_project(folder);
        let numbers = stored.numbers();
        Ok((numbers.last().map(|&number| read(&stored, number)).transpose(), numbers))
    };
    in_turn(project, work, |project, _, found| {
        let (latest, numbers) = found?;
        project.writer.improvements = Some(numbers);
        let is_wanted = |shown: &ShownImprovement| {
            let is_unread = project.document.writer_work.improvement_waits && shown.proposal().is_none();
            !shown.was_closed && (is_unread || shown.is_open(&project.document))
        };
        project.writer.shown = latest?.filter(is_wanted);
        Ok(())
    });
}

/// A job that has just ended counts as running until its result is on show.
pub(super) fn show(project: &mut OpenProject, app: &App, number: u32, ended: Option<Result<(), Error>>) {
    let read = reader(app);
    let work = move |folder: &Path| {
        let stored = Improvements::in_project(folder);
        Ok((read(&stored, number)?, stored.numbers()))
    };
    in_turn(project, work, move |project, _, found| {
        project.writer.running.take_if(|_| ended.is_some());
        let (shown, numbers) = found?;
        let halted = ended.and_then(Result::err).map(|why| why.to_string());
        project.writer.improvements = Some(numbers);
        project.writer.shown = Some(ShownImprovement { halted, ..shown });
        Ok(())
    });
}

/// It stays stored, and can be shown again.
pub(super) fn close(project: &mut OpenProject) -> Result<(), Error> {
    let number = shown(project)?.number;
    let close = move |folder: &Path| Improvements::in_project(folder).close(number);
    in_turn(project, close, move |project, _, closed| {
        closed?;
        project.writer.shown.take_if(|shown| shown.number == number);
        let is_latest = project.writer.improvements.iter().flatten().all(|&other| other <= number);
        remember(project, |work| work.improvement_waits &= !is_latest)
    });
    Ok(())
}

pub(super) fn start(project: &mut OpenProject, app: &App, improvement: Improvement, improver: Improver) {
    let (settings, caches) = (app.preferences().checking.clone(), app.caches.clone());
    launch(project, move |stored| {
        // It counts as the forecast did, so that the cap is the figure that was shown.
        let mut counter = Counter::default();
        counter.calibrations = caches.lock().counter.calibrations.clone();
        ImproveRun::start(stored, improvement, improver, &settings, &mut counter)
    });
}

pub(super) fn resume(project: &mut OpenProject, app: &App, round: Option<usize>) -> Result<(), Error> {
    let number = shown(project)?.number;
    let settings = app.settings.clone();
    launch(project, move |stored| {
        let UserSettings { preferences, models } = &*settings;
        let mut run =
            ImproveRun::resume(stored, number, &preferences.connections, &preferences.checking, |plan| {
                let connected = |model: &Candidate| preferences.connected(model, &plan.project, models);
                let writer = Writer::new(&connected(&plan.writer)?, models);
                Ok(Improver { model: connected(&plan.model)?, writer, models: models.clone() })
            })?;
        round.map(|round| run.choose(round)).transpose()?;
        Ok(run)
    });
    Ok(())
}

fn launch(
    project: &mut OpenProject,
    open: impl FnOnce(&Improvements) -> Result<ImproveRun, Error> + Send + 'static,
) {
    writer::launch(project, move |folder| open(&Improvements::in_project(folder)), begin);
}

fn begin(project: &mut OpenProject, run: ImproveRun, job: &RunningJob) -> Result<Task, Error> {
    let number = run.number;
    // A new proposal will come of it, to which earlier ticks do not apply.
    remember(project, |work| {
        work.improvement_waits = true;
        work.ticked.remove(&number);
    })?;
    let (stop, progress) = (job.running.stop.clone(), job.progress.clone());
    let window = project.tasks.window.clone();
    let report = move |now: &Progress| {
        progress.lock().clone_from(now);
        window.request_sync();
    };
    let work = async move { run.finish(&stop, report).await };
    let finish =
        move |project: &mut OpenProject, app: &mut App, outcome: Result<Result<(), Error>, Error>| {
            show(project, app, number, Some(outcome.flatten()));
        };
    Ok(project.spawn(work, finish))
}

pub(super) fn tick(project: &mut OpenProject, tools: Vec<String>, on: bool) -> Result<(), Error> {
    let shown = shown(project)?;
    let (number, mut ticked) = (shown.number, shown.ticked(&project.document));
    ticked.retain(|name| !tools.contains(name));
    ticked.extend(tools.into_iter().filter(|_| on));
    remember(project, |work| drop(work.ticked.insert(number, ticked)))
}

pub(super) fn accept(project: &mut OpenProject) -> Result<Edited, Error> {
    let shown = shown(project)?;
    let tools = shown.ticked(&project.document);
    let Some(proposal) = shown.proposal().filter(|_| !tools.is_empty()) else {
        bail!("Tick the tools to accept first")
    };
    let changed = proposal.applied(&project.document.project, &project.document.renames, |name| {
        tools.iter().any(|tool| tool == name)
    })?;
    project.document.check_unfinished_json(&changed)?;
    project.edit(|project| {
        project.document.replace_project(changed);
        let notice = format!("Took the new descriptions of {}.", names::counted(tools.len(), "tool"));
        Ok(Edited { notice: Some(notice), ..Edited::default() })
    })
}
