//! Runs of checks: grading each trial, tallying a run and comparing two. Plain code grades, not a model. This crate
//! sends no request and stores nothing.

mod bound;
mod compare;
mod confusion;
mod grade;
mod judgement;
mod pairing;
mod tally;
#[cfg(test)]
mod tests;
mod trial;

pub use compare::{Comparison, compare};
pub use confusion::{Confusion, ToolScore};
pub use grade::{Grade, Mark};
pub use judgement::{DEFAULT_TOLERANCE, Judgement, Verdict, checks_to_rule_out};
pub use pairing::{Pairing, Rename, pair_checks};
pub use tally::{Candidate, Cell, Plan, Score, Tally, Trial};
pub use trial::RunningTrial;
