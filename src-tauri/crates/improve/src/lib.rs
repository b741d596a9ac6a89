//! Has a model, the writer, draft checks and rewrite descriptions, and judges a rewrite on checks that the writer
//! never saw. Plain code filters and grades all that the writer says. This crate names the requests to make, and
//! sends none.

mod drafting;
mod neighbours;
mod plan;
mod proposal;
mod question;
mod recorded;
mod rewrite;
mod search;
#[cfg(test)]
mod tests;

pub use drafting::{DEFAULT_PER_TOOL, DraftFilter, DraftRequest, Drafts, draft_requests};
pub use plan::{Goal, ImprovePlan, ImproveRequest};
pub use proposal::{Conclusion, Proposal, ToolStatus};
pub use question::Question;
pub use recorded::recorded_checks;
pub use rewrite::RewriteRequest;
pub use search::{Event, Improvement, Stage, Work};
