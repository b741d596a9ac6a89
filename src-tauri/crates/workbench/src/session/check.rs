//! The Check view: runs of checks.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_eval::{Comparison, Plan, Tally};
use toolroom_json::{Error, bail};
use toolroom_model::conversation::Step;
use toolroom_project::Project;
use toolroom_runtime::checks;
use toolroom_runtime::checks::{CheckSettings, ConnectedModel, Record, Runner, Runs};
use toolroom_runtime::document::{ViewName, title_for};
use toolroom_runtime::tasks::Task;

use super::OpenProject;
use super::improve::{self, WriterJob};
use super::right_call::{self, RightCall, RightCallIntent};
use crate::app::{App, UserSettings};

#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct CheckOptions {
    pub(crate) only_failing: bool,
    /// How many times “Show more” has been pressed.
    pub(crate) times_extended: u32,
    /// The job whose dialog is open.
    pub(crate) job: Option<WriterJob>,
}

/// Changes to the checks themselves are edits of the project, and are not here.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum CheckIntent {
    Configure {
        checking: CheckSettings,
    },
    Run,
    Stop,
    /// Runs what is left of the run on show.
    Resume,
    Show {
        run: u32,
    },
    Pin {
        run: Option<u32>,
    },
    ShowOnlyFailing {
        on: bool,
    },
    ShowMore,
    /// Opens one trial of the run on show in Step.
    Open {
        check: usize,
        model: usize,
    },
    RightCall {
        intent: RightCallIntent,
    },
}

#[derive(Default)]
pub(crate) struct Checks {
    /// The numbers of the stored runs. Absent until the view is first opened.
    pub(crate) numbers: Option<Vec<u32>>,
    pub(crate) pinned: Option<u32>,
    pub(crate) shown: Option<ShownRun>,
    pub(crate) running: Option<Task>,
    pub(crate) right_call: Option<RightCall>,
}

pub(crate) struct ShownRun {
    pub(crate) number: u32,
    pub(crate) tally: Arc<Mutex<Tally>>,
    pub(crate) halted: Option<String>,
    pub(crate) comparison: Option<(u32, Arc<Comparison>)>,
}

pub(crate) fn handle(project: &mut OpenProject, app: &mut App, intent: CheckIntent) -> Result<(), Error> {
    match intent {
        CheckIntent::Configure { checking } => {
            checking.within_limits()?;
            app.change_preferences(|preferences| {
                preferences.checking = checking;
                Ok(())
            })?;
            if project.checks.running.is_none() {
                compare_runs(project, app);
            }
        }
        CheckIntent::Run => start_run(project, app)?,
        CheckIntent::Stop => end_run(project, app, None),
        CheckIntent::Resume => resume_run(project, app)?,
        CheckIntent::Show { .. } if project.checks.running.is_some() => bail!("Stop this run first"),
        CheckIntent::Show { run } => show_run(project, app, run)?,
        CheckIntent::Pin { run } => {
            runs(project)?.pin(run)?;
            compare_runs(project, app);
        }
        CheckIntent::ShowOnlyFailing { on } => project.options.check.only_failing = on,
        CheckIntent::ShowMore => project.options.check.times_extended += 1,
        CheckIntent::Open { check, model } => open_trial(project, app, (check, model))?,
        CheckIntent::RightCall { intent } => right_call::handle(project, app, intent)?,
    }
    Ok(())
}

/// Reads the latest run and improvement when a view first needs them, so that opening a project need not.
pub(crate) fn load_when_shown(project: &mut OpenProject, app: &mut App) {
    if matches!(project.document.selection.view, ViewName::Check | ViewName::Budget)
        && project.checks.numbers.is_none()
    {
        let numbers = runs(project).map(|runs| runs.numbers()).unwrap_or_default();
        let latest = project.checks.numbers.insert(numbers).last().copied();
        let unread = latest.and_then(|number| show_run(project, app, number).err());
        let unread = [unread, improve::load(project, app).err()];
        app.notices.extend(unread.into_iter().flatten().map(|why| format!("{why}.")));
    }
}

/// The models that a run of `project`'s checks would ask.
pub(crate) fn models_under_test(
    project: &Project,
    UserSettings { preferences, models }: &UserSettings,
) -> Result<Vec<ConnectedModel>, Error> {
    let chosen = preferences.checking.targets.iter().filter_map(|target| {
        Some((preferences.connection(&target.connection).ok()?, target.model.as_deref()))
    });
    let mut asked: Vec<_> = chosen.collect();
    if asked.is_empty() {
        let Some(replier) = preferences.replier() else {
            bail!("Checks need a real model. Choose a connection under “Replies from”")
        };
        asked.push((replier, None));
    }
    Ok(asked
        .into_iter()
        .map(|(connection, model)| ConnectedModel::new(connection.clone(), model, project, models))
        .collect())
}

fn runs(project: &OpenProject) -> Result<Runs, Error> {
    project.saver.folder().and_then(Runs::of).ok_or_else(|| Error::new("The project has no folder yet"))
}

fn shown_run(project: &OpenProject) -> Result<(u32, Arc<Plan>), Error> {
    let Some(shown) = &project.checks.shown else { bail!("Run the checks first") };
    Ok((shown.number, shown.tally.lock().plan.clone()))
}

fn start_run(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let (checked, settings) = (&project.document.project, &app.preferences().checking);
    let under_test = models_under_test(checked, &app.settings)?;
    let plan = checks::plan(checked, &under_test, settings.repeats)?;
    let (runner, runs) = (Runner::new(under_test, settings)?, runs(project)?);
    let (number, record) = runs.start(&plan)?;
    project.checks.numbers = Some(runs.numbers());
    launch_run(project, number, Tally::new(plan), runner, record);
    Ok(())
}

fn resume_run(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let (runs, (number, _), preferences) = (runs(project)?, shown_run(project)?, app.preferences());
    let record = runs.resume(number)?;
    let tally = runs.tally(number, &preferences.connections)?;
    let connected = |model| preferences.connected(model, &tally.plan.project, app.models());
    let runner = Runner::new(
        tally.plan.models.iter().map(connected).collect::<Result<_, _>>()?,
        &preferences.checking,
    )?;
    launch_run(project, number, tally, runner, record);
    Ok(())
}

fn launch_run(project: &mut OpenProject, number: u32, tally: Tally, runner: Runner, record: Record) {
    let (tally, window) = (Arc::new(Mutex::new(tally)), project.tasks.window.clone());
    project.checks.shown = Some(ShownRun { number, tally: tally.clone(), halted: None, comparison: None });
    let work = async move { runner.run(&tally, Some(record), || window.request_sync()).await };
    project.checks.running = Some(project.spawn(work, |project, app, outcome| {
        end_run(project, app, outcome.flatten().unwrap_or_else(|why| Some(why.to_string())))
    }));
}

fn end_run(project: &mut OpenProject, app: &App, halted: Option<String>) {
    if let (Some(_), Some(shown)) = (project.checks.running.take(), &mut project.checks.shown) {
        shown.halted = halted;
        compare_runs(project, app);
    }
}

fn show_run(project: &mut OpenProject, app: &App, number: u32) -> Result<(), Error> {
    let tally = Arc::new(Mutex::new(runs(project)?.tally(number, &app.preferences().connections)?));
    project.checks.shown = Some(ShownRun { number, tally, halted: None, comparison: None });
    compare_runs(project, app);
    Ok(())
}

fn compare_runs(project: &mut OpenProject, app: &App) {
    let setup = project.setup(app);
    let (Ok(runs), Some(shown)) = (runs(project), &mut project.checks.shown) else { return };
    project.checks.pinned = runs.pinned();
    // Both are read afresh, so that they call a connection that was renamed by the same name.
    let read = |number| runs.tally(number, &app.preferences().connections).ok();
    shown.comparison = runs.baseline(shown.number).and_then(|earlier| {
        let comparison = toolroom_eval::compare(
            &read(earlier)?,
            &read(shown.number)?,
            app.preferences().checking.tolerance,
            &setup,
            &mut app.caches.lock().counter,
        );
        Some((earlier, Arc::new(comparison)))
    });
}

fn open_trial(project: &mut OpenProject, app: &mut App, place: (usize, usize)) -> Result<(), Error> {
    let (number, plan) = shown_run(project)?;
    let (trial, asked) = (runs(project)?.example(number, place)?, &plan.models[place.1]);
    let origin = trial.steps.iter().find_map(|step| step.reply()?.origin.clone());
    let (setup, before) =
        plan.project.checks[place.0].start(&plan.project.setup(app.models(), origin, Some(&asked.model)));
    let steps: Vec<_> = before.iter().chain(&trial.steps).map(|step| Step::clone(step)).collect();
    app.notices.extend(trial.grade.reason);
    project.edit(|OpenProject { document, trees, .. }| {
        document.start_conversation(
            trees,
            &format!("Run {number}: {}", title_for(&steps)),
            Some((steps, &setup)),
        );
        document.selection.view = ViewName::Step;
        Ok(())
    })
}
