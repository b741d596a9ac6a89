//! The five steps of the cycle, as a view of what a path needs next.

use std::sync::Arc;

use serde::Serialize;
use toolroom_model::conversation::{Next, Step, next};

/// Where one of the five steps stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Done,
    Current,
    Ahead,
    /// The model answered without a call.
    Skipped,
}

/// The cycle that began with the latest question.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Progress {
    /// 1 to 5, or none once the model has answered.
    pub current: Option<usize>,
    pub(super) phases: [Phase; 5],
    /// How many replies since the question have made calls.
    pub(super) rounds: usize,
}

impl Progress {
    /// `begun` says that the user is past the start of what comes next: a follow-up is being
    /// written, or the results are confirmed.
    pub(super) fn of(steps: &[Arc<Step>], begun: bool) -> Self {
        let cycle = steps.iter().rev().take_while(|step| !matches!(***step, Step::Message { .. }));
        let rounds =
            cycle.filter_map(|step| step.reply()).filter(|reply| reply.calls().next().is_some()).count();
        let current = match next(steps) {
            Next::Message => Some(1),
            Next::Reply => Some(if rounds == 0 { 2 } else { 5 }),
            Next::Results(_) => Some(if begun { 4 } else { 3 }),
            Next::Nothing => begun.then_some(1),
        };
        let phases = [1, 2, 3, 4, 5].map(|step| match current {
            Some(current) if step == current => Phase::Current,
            Some(current) if step > current => Phase::Ahead,
            None if rounds == 0 && matches!(step, 3 | 4) => Phase::Skipped,
            _ => Phase::Done,
        });
        Self { current, phases, rounds: if current == Some(1) { 0 } else { rounds } }
    }
}
