//! The writer's jobs in the Check view: the one being planned, the one under way, and the improvement on show.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_improve::{Conclusion, ToolStatus};
use toolroom_runtime::improve::Progress;

use super::Context;
use crate::analysis::job::JobForecast;
use crate::session::drafting::StoppedDrafting;
use crate::session::improve::ShownImprovement;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct WriterView {
    instructions: Arc<str>,
    forecast: Option<Arc<JobForecast>>,
    running: Option<Progress>,
    stopped_drafting: Option<StoppedDrafting>,
    /// The numbers of the stored ones.
    improvements: Vec<u32>,
    improvement: Option<ImprovementView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct ImprovementView {
    number: u32,
    halted: Option<String>,
    /// Absent until it has finished.
    conclusion: Option<Arc<Conclusion>>,
    /// By the name of each tool that the proposal changes.
    statuses: BTreeMap<String, ToolStatus>,
    ticked: Vec<String>,
}

pub(super) fn build(Context { project, figures, .. }: Context) -> WriterView {
    let (document, jobs) = (&project.document, &project.writer);
    let improvement = |shown: &ShownImprovement| ImprovementView {
        number: shown.number,
        halted: shown.halted.clone(),
        conclusion: shown.conclusion.clone(),
        statuses: shown
            .proposal()
            .map(|proposal| proposal.statuses(&document.project, &document.renames))
            .unwrap_or_default(),
        ticked: shown.ticked(document),
    };
    WriterView {
        instructions: document.project.instructions.clone(),
        forecast: figures.job.clone(),
        running: jobs.running.as_ref().map(|job| job.progress.lock().clone()),
        stopped_drafting: jobs.stopped_drafting.clone(),
        improvements: jobs.improvements.clone().unwrap_or_default(),
        improvement: jobs.shown.as_ref().map(improvement),
    }
}
