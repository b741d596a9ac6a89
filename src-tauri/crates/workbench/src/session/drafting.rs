//! Drafting checks in the window. Each reply's drafts join those on offer as it arrives.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use toolroom_improve::DraftPlan;
use toolroom_json::{Error, bail, names};
use toolroom_model::tool::Tool;
use toolroom_project::check::Check;
use toolroom_project::{Project, Rename};
use toolroom_runtime::checks::Ended;
use toolroom_runtime::improve::{DraftRun, Draftings, Progress, StoredDrafting, Writer};
use toolroom_runtime::tasks::Task;

use super::OpenProject;
use super::run_files::in_turn;
use super::writer::{self, RunningJob};
use crate::app::{App, UserSettings};

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct StoppedDrafting {
    /// How many tools have no reply yet.
    open: usize,
    total: usize,
    /// Why it stopped by itself.
    halted: Option<String>,
}

pub(super) fn start(project: &mut OpenProject, app: &App, plan: DraftPlan, writer: Writer) {
    let settings = app.preferences().checking.clone();
    launch(project, move |stored| DraftRun::start(stored, plan, writer, &settings));
}

pub(super) fn resume(project: &mut OpenProject, app: &App) -> Result<(), Error> {
    let Some((number, _)) = project.document.writer_work.drafting else { bail!("No drafting has stopped") };
    let settings = app.settings.clone();
    launch(project, move |stored| {
        let UserSettings { preferences, models } = &*settings;
        DraftRun::resume(stored, number, &preferences.checking, |plan| {
            Ok(Writer::new(&preferences.connected(&plan.writer, &Default::default(), models)?, models))
        })
    });
    Ok(())
}

pub(super) fn end(project: &mut OpenProject) -> Result<(), Error> {
    project.writer.stopped_drafting = None;
    offer(project, None, Vec::new())
}

/// Reads the unfinished drafting, if there is one, and says how far it has come. Drafts that were stored and never
/// offered, as after a crash, are offered now.
pub(super) fn load(project: &mut OpenProject, halted: Option<String>) {
    let Some((number, taken)) = project.document.writer_work.drafting else { return };
    let read = move |folder: &Path| Draftings::in_project(folder).read(number);
    in_turn(project, read, move |project, _, stored| {
        let StoredDrafting { plan, answered, .. } = stored.inspect_err(|_| drop(end(project)))?;
        let document = &project.document;
        let known: HashSet<_> = document
            .project
            .checks
            .iter()
            .chain(&document.offered_checks)
            .map(|check| &check.prompt)
            .collect();
        let missed = answered.iter().skip(taken).flat_map(|drafted| &drafted.checks);
        let missed = missed.filter(|check| !known.contains(&check.prompt)).cloned().collect();
        let (open, total) =
            (plan.requests(&document.project, &document.renames, &answered).len(), plan.tools.len());
        project.writer.stopped_drafting = (open > 0).then_some(StoppedDrafting { open, total, halted });
        offer(project, (open > 0).then_some((number, answered.len())), missed)
    });
}

/// The checks and the count of replies are saved together, so that none is offered twice or never.
fn offer(
    project: &mut OpenProject,
    drafting: Option<(u32, usize)>,
    checks: Vec<Arc<Check>>,
) -> Result<(), Error> {
    project.receive(|OpenProject { document, .. }| {
        document.offered_checks.extend(checks);
        document.writer_work.drafting = drafting;
        Ok(())
    })
}

/// Makes in `checks` the `renames` that the user has made since the writer was asked about `tool`.
fn under_todays_names(tool: &Tool, checks: &[Arc<Check>], renames: &[Rename]) -> Vec<Arc<Check>> {
    let then = Project { tools: vec![Arc::new(tool.clone())], checks: checks.to_vec(), ..Project::default() };
    then.renamed(renames).checks
}

fn launch(
    project: &mut OpenProject,
    open: impl FnOnce(&Draftings) -> Result<DraftRun, Error> + Send + 'static,
) {
    writer::launch(project, move |folder| open(&Draftings::in_project(folder)), begin);
}

fn begin(project: &mut OpenProject, run: DraftRun, job: &RunningJob) -> Result<Task, Error> {
    let (number, StoredDrafting { plan, answered, .. }) = (run.number, &run.so_far);
    let doing = format!("{} is drafting checks", plan.writer.model);
    *job.progress.lock() = Progress { doing, done: answered.len(), total: plan.tools.len() };
    project.writer.stopped_drafting = None;
    offer(project, Some((number, answered.len())), Vec::new())?;

    let (tasks, serial, progress) = (project.tasks.clone(), project.serial, job.progress.clone());
    let known_renames = project.document.renames.len();
    let deliver = move |tool: &Tool, checks: &[Arc<Check>]| {
        progress.lock().done += 1;
        let (taken, mut outcome) = (progress.lock().done, Ok(()));
        tasks.update(|session| {
            if let Some((project, _)) = session.find(serial) {
                let renames = project.document.renames.get(known_renames..).unwrap_or_default();
                let checks = under_todays_names(tool, checks, renames);
                outcome = offer(project, Some((number, taken)), checks);
            }
        });
        outcome
    };
    let (document, stop) = (project.document.clone(), job.running.stop.clone());
    let work = async move { run.finish(&document, &stop, deliver).await };
    Ok(project.spawn(work, |project, app, ended| {
        project.writer.running = None;
        let halted = match ended.flatten() {
            Ok((drafts, Ended { halted, spending })) => {
                let drafted = format!("Drafted {}.", names::counted(drafts.checks.len(), "check"));
                app.notify_of(&Vec::from_iter(
                    [drafted].into_iter().chain(drafts.notes()).chain(spending.note()),
                ));
                halted
            }
            Err(why) => Some(why.to_string()),
        };
        load(project, halted);
    }))
}
