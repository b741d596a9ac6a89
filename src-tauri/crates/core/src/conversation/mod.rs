//! Conversations: an append-only tree of steps, and the user's place in it.
//!
//! A branch is a leaf, and editing or retrying adds a sibling. [`next`] says what a path needs;
//! stepping by hand and running from the command line differ only in who supplies it.

mod cursor;
mod cycle;
mod draft;
pub mod log;
mod review;
mod search;
mod step;
#[cfg(test)]
mod tests;
mod tree;

pub use cursor::Cursor;
pub use cycle::{Next, Phase, Progress, next};
pub use draft::{Draft, DraftCall, DraftEdit, callable};
pub(crate) use review::unpaired;
pub use review::{ready_answer, review_call, review_output};
pub use step::{
    Answer, Block, Call, CallKind, Content, Image, Outcome, Reply, Step, Stop, ToolResult, Usage,
};
pub use tree::{StepId, Tree};
