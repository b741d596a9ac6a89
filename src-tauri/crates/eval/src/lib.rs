//! Runs of checks: grading each trial, tallying a run and comparing two. Plain code grades, not a model. This crate
//! sends no request and stores nothing.

mod compare;
mod confusion;
mod grade;
mod judgement;
mod tally;
#[cfg(test)]
mod tests;
mod trial;

pub use compare::{Comparison, compare, pair_checks};
pub use confusion::{Confusion, ToolScore};
pub use grade::{Grade, Mark};
pub use judgement::checks_to_rule_out;
pub use judgement::{DEFAULT_TOLERANCE, Judgement, Verdict};
pub use tally::{Candidate, Cell, Plan, Score, Tally, Trial};
pub use trial::RunningTrial;
