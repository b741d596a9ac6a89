//! Has a model, the writer, draft checks and rewrite descriptions, and judges a rewrite on checks that the writer
//! never saw. Plain code filters and grades all that the writer says. This crate names the requests to make, and
//! sends none.

mod conclusion;
mod drafting;
mod essentials;
mod evidence;
mod neighbours;
mod plan;
mod proposal;
mod question;
mod recorded;
mod rewrite;
mod rounds;
mod search;
#[cfg(test)]
mod tests;

pub use conclusion::Conclusion;
pub use drafting::{DEFAULT_PER_TOOL, DraftFilter, DraftPlan, DraftRequest, Drafted, Drafts};
pub use plan::{Goal, ImprovePlan, ImproveRequest};
pub use proposal::{Proposal, ToolStatus};
pub use question::Question;
pub use recorded::{MOST_OFFERED, recorded_checks};
pub use rewrite::RewriteRequest;
pub use search::{Event, Improvement, Stage, Work};
