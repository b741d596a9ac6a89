//! Conversations: an append-only tree of steps, and the log that stores it.
//!
//! A branch is a leaf, and editing or retrying adds a sibling. [`next`] says what a path needs;
//! stepping by hand and running from the command line differ only in who supplies it.

pub mod log;
mod next;
mod step;
mod tree;

pub use next::{Next, Unpaired, next, unpaired};
pub use step::{AdvisorUsage, Block, Call, CallKind, Content, Reply, Step, Stop, ToolResult, Usage};
pub use tree::{StepId, Tree};
