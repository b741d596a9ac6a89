//! The Check view: runs of checks.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use toolroom_eval::{Comparison, Plan, Tally, Trial};
use toolroom_json::{Error, bail};
use toolroom_model::conversation::Step;
use toolroom_project::Project;
use toolroom_runtime::checks;
use toolroom_runtime::checks::{CheckSettings, ConnectedModel, Run, Runs, StopRequest, StoredRun};
use toolroom_runtime::connection::Connection;
use toolroom_runtime::document::{ViewName, title_for};
use toolroom_runtime::settings::Preferences;
use toolroom_runtime::tasks::Task;
use toolroom_schema::RowId;
use toolroom_sync::requested;

use super::OpenProject;
use super::right_call::{self, RightCall, RightCallIntent};
use super::run_files::{RunFiles, in_turn};
use super::writer::WriterJob;
use crate::app::{App, UserSettings};

#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct CheckOptions {
    pub(crate) only_failing: bool,
    /// How many times the list has been scrolled to its end.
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
    /// Keeps the text of “Add checks”.
    TypeChecks {
        text: String,
    },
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
    pub(crate) running: Option<Running>,
    /// A run has ended, and the Check view has not been on show since.
    pub(crate) is_unseen: bool,
    /// The checks that were edited under “Only those that fail”. They stay listed, though they have no result now.
    pub(crate) edited: Vec<RowId>,
    pub(crate) right_call: Option<RightCall>,
    pub(crate) files: RunFiles,
}

/// A run or a writer's job, from the press that starts it until it has ended.
#[derive(Default)]
pub(crate) struct Running {
    pub(super) stop: StopRequest,
    /// Absent while its file is being opened.
    pub(super) task: Option<Task>,
}

impl Running {
    pub(crate) fn has_begun(&self) -> bool {
        self.task.is_some()
    }
}

pub(crate) struct ShownRun {
    pub(crate) number: u32,
    pub(crate) tally: Arc<Mutex<Tally>>,
    pub(crate) halted: Option<String>,
    pub(crate) set_aside: Option<String>,
    pub(crate) comparison: Option<(u32, Arc<Comparison>)>,
}

pub(crate) fn handle(project: &mut OpenProject, app: &mut App, intent: CheckIntent) -> Result<(), Error> {
    let is_running = project.checks.running.is_some();
    match intent {
        CheckIntent::Configure { checking } => {
            checking.within_limits()?;
            let changes_verdict = checking.tolerance != app.preferences().checking.tolerance;
            app.change_preferences(|preferences| {
                preferences.checking = checking;
                Ok(())
            })?;
            if changes_verdict {
                reread_run(project, app);
            }
        }
        CheckIntent::Run | CheckIntent::Resume if is_running => bail!("The checks are already running"),
        CheckIntent::Run => start_run(project, app)?,
        CheckIntent::Stop => {
            if let Some(running) = &project.checks.running {
                running.stop.send();
            }
        }
        CheckIntent::Resume => resume_run(project, app)?,
        CheckIntent::Show { .. } if is_running => bail!("Stop this run first"),
        CheckIntent::Show { run } => read_run(project, app, Some(run)),
        CheckIntent::Pin { run } => {
            project.checks.pinned = run;
            in_turn(project, move |folder| Runs::in_project(folder).pin(run), |_, _, outcome| outcome);
            reread_run(project, app);
        }
        CheckIntent::ShowOnlyFailing { on } => {
            project.options.check.only_failing = on;
            project.checks.edited.clear();
        }
        CheckIntent::ShowMore => project.options.check.times_extended += 1,
        CheckIntent::TypeChecks { text } => project.receive(|project| {
            project.document.typed_checks = text.into();
            Ok(())
        })?,
        CheckIntent::Open { check, model } => open_trial(project, (check, model))?,
        CheckIntent::RightCall { intent } => right_call::handle(project, app, intent)?,
    }
    Ok(())
}

/// Reads the latest run when a view first needs it, so that opening a project need not.
pub(crate) fn load_when_shown(project: &mut OpenProject, app: &App) {
    if matches!(project.document.selection.view, ViewName::Check | ViewName::Budget)
        && project.checks.numbers.is_none()
        && project.saver.folder().is_some()
    {
        project.checks.numbers = Some(Vec::new());
        read_run(project, app, None);
    }
}

/// The connection of each model that the checks run on, and the model unless it is the connection's own.
pub(crate) fn chosen_models(preferences: &Preferences) -> Result<Vec<(&Connection, Option<&str>)>, Error> {
    let mut chosen = Vec::new();
    for target in &preferences.checking.targets {
        let Ok(connection) = preferences.connection(&target.connection) else {
            bail!(
                "A connection that the checks run on was deleted. Choose another under “Models and repeats”"
            )
        };
        chosen.push((connection, target.model.as_deref()));
    }
    if chosen.is_empty() {
        let Some(replier) = preferences.replier() else {
            bail!("Checks need a real model. Choose a connection under “Replies from”")
        };
        chosen.push((replier, None));
    }
    Ok(chosen)
}

/// The models that a run of `project`'s checks would ask.
pub(crate) fn models_under_test(
    project: &Project,
    UserSettings { preferences, models }: &UserSettings,
) -> Result<Vec<ConnectedModel>, Error> {
    let chosen = chosen_models(preferences)?.into_iter();
    Ok(chosen
        .map(|(connection, model)| ConnectedModel::new(connection.clone(), model, project, models))
        .collect())
}

fn shown_run(project: &OpenProject) -> Result<&ShownRun, Error> {
    project.checks.shown.as_ref().ok_or_else(|| Error::new("Run the checks first"))
}

fn start_run(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let settings = app.preferences().checking.clone();
    let under_test = models_under_test(&project.document.project, &app.settings)?;
    let plan = checks::plan(&project.document.project, &under_test, settings.repeats)?;
    launch(project, move |runs| Run::start(Some(runs), plan, under_test, &settings));
    Ok(())
}

fn resume_run(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let number = shown_run(project)?.number;
    let settings = app.settings.clone();
    launch(project, move |runs| {
        let UserSettings { preferences, models } = &*settings;
        Run::resume(runs, number, &preferences.connections, &preferences.checking, |plan| {
            plan.models.iter().map(|model| preferences.connected(model, &plan.project, models)).collect()
        })
    });
    Ok(())
}

fn launch(project: &mut OpenProject, open: impl FnOnce(&Runs) -> Result<Run, Error> + Send + 'static) {
    let stop = project.checks.running.insert(Running::default()).stop.clone();
    let work = move |folder: &Path| {
        let runs = Runs::in_project(folder);
        Ok((open(&runs)?, runs.numbers()))
    };
    in_turn(project, work, move |project, _, opened| {
        project.checks.running = None;
        let (run, numbers) = opened?;
        project.checks.edited.clear();
        project.checks.numbers = Some(numbers);
        project.checks.shown = run.number.map(|number| ShownRun {
            number,
            tally: run.tally.clone(),
            halted: None,
            set_aside: None,
            comparison: None,
        });
        let (window, heard) = (project.tasks.window.clone(), stop.clone());
        let work = async move { run.finish(&heard, || window.request_sync()).await };
        let task = project.spawn(work, |project, app, ended| {
            (project.checks.running, project.checks.is_unseen) = (None, true);
            if let Some(shown) = &mut project.checks.shown {
                shown.halted =
                    ended.flatten().map_or_else(|why| Some(format!("{why}.")), |ended| ended.halted);
            }
            reread_run(project, app);
        });
        project.checks.running = Some(Running { stop, task: Some(task) });
        Ok(())
    });
}

fn reread_run(project: &mut OpenProject, app: &App) {
    let number = project.checks.shown.as_ref().map(|shown| shown.number);
    if number.is_some() && project.checks.running.is_none() {
        read_run(project, app, number);
    }
}

/// What the folder of runs holds.
struct Listing {
    numbers: Vec<u32>,
    pinned: Option<u32>,
    shown: Option<ShownRun>,
    /// Why the run, or the one to compare it with, cannot be read.
    failure: Option<Error>,
}

/// Shows the run of this number, or else the latest, with its comparison.
fn read_run(project: &mut OpenProject, app: &App, number: Option<u32>) {
    let setup = project.setup(app);
    let (settings, caches) = (app.settings.clone(), app.caches.clone());
    let work = move |folder: &Path| {
        let runs = Runs::in_project(folder);
        let Preferences { connections, checking, .. } = &settings.preferences;
        let mut listing =
            Listing { numbers: runs.numbers(), pinned: runs.pinned(), shown: None, failure: None };
        let Some(number) = number.or(listing.numbers.last().copied()) else { return Ok(listing) };
        let StoredRun { tally, spending } = match runs.read(number, connections) {
            Ok(stored) => stored,
            Err(why) => return Ok(Listing { failure: Some(why), ..listing }),
        };
        let baseline = runs.baseline(number, connections).map_err(|why| listing.failure = Some(why));
        let comparison = baseline.ok().flatten().map(|(earlier, then)| {
            let counter = &mut caches.lock().counter;
            (earlier, Arc::new(toolroom_eval::compare(&then, &tally, checking.tolerance, &setup, counter)))
        });
        let tally = Arc::new(Mutex::new(tally));
        listing.shown =
            Some(ShownRun { number, tally, halted: None, set_aside: spending.note(), comparison });
        Ok(listing)
    };
    in_turn(project, work, |project, _, listing| {
        let Listing { numbers, pinned, shown, failure } = listing?;
        let checks = &mut project.checks;
        checks.numbers = Some(numbers);
        checks.pinned = pinned;
        // A run that has begun meanwhile is on show, and its tally is still growing.
        if let Some(mut shown) = shown.filter(|_| !checks.running.as_ref().is_some_and(Running::has_begun)) {
            shown.halted =
                checks.shown.take().filter(|old| old.number == shown.number).and_then(|old| old.halted);
            checks.shown = Some(shown);
        }
        failure.map_or(Ok(()), Err)
    });
}

fn open_trial(project: &mut OpenProject, place: (usize, usize)) -> Result<(), Error> {
    let shown = shown_run(project)?;
    let number = shown.number;
    let plan = shown.tally.lock().plan.clone();
    in_turn(
        project,
        move |folder| Runs::in_project(folder).example(number, place),
        move |project, app, trial| show_trial(project, app, number, &plan, trial?),
    );
    Ok(())
}

fn show_trial(
    project: &mut OpenProject,
    app: &mut App,
    number: u32,
    plan: &Plan,
    trial: Trial,
) -> Result<(), Error> {
    let (check, model) = plan.place(trial.trial);
    let origin = trial.steps.iter().find_map(|step| step.reply()?.origin.clone());
    let check = &plan.project.checks[check];
    let model = Some(plan.models[model].model_for(check));
    let (setup, before) = check.start(&match &check.request {
        Some(own) => requested::setup(own, &plan.project.tools, app.models(), origin, model),
        None => plan.project.setup(app.models(), origin, model),
    });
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
