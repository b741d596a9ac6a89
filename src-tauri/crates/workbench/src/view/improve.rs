//! The writer's jobs in the Check view: the one being planned, the one under way, and the improvement on show.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_improve::{Conclusion, ToolStatus};
use toolroom_runtime::improve::Progress;

use super::Context;
use crate::analysis::job::JobForecast;
use crate::session::improve::ShownImprovement;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct WriterView {
    forecast: Option<Arc<JobForecast>>,
    running: Option<Progress>,
    improvement: Option<ImprovementView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct ImprovementView {
    halted: Option<String>,
    /// Absent until it has finished.
    conclusion: Option<Arc<Conclusion>>,
    /// By the name of each tool that the proposal changes.
    statuses: BTreeMap<String, ToolStatus>,
}

pub(super) fn build(Context { project, figures, .. }: Context) -> WriterView {
    let improvement = |ShownImprovement { halted, conclusion, .. }: &ShownImprovement| {
        let proposal = conclusion.as_ref().and_then(|conclusion| conclusion.proposal.as_ref());
        ImprovementView {
            halted: halted.clone(),
            conclusion: conclusion.clone(),
            statuses: proposal
                .map(|proposal| proposal.statuses(&project.document.project))
                .unwrap_or_default(),
        }
    };
    WriterView {
        forecast: figures.job.clone(),
        running: project.improving.running.as_ref().map(|job| job.progress.lock().clone()),
        improvement: project.improving.shown.as_ref().map(improvement),
    }
}
