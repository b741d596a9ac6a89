//! Stepping through a conversation by hand: the user's place in it, and the step being written.

mod cursor;
mod draft;
mod progress;
mod search;
mod suggestion;
#[cfg(test)]
mod tests;

pub use cursor::{Cursor, Unfinished};
pub use draft::{Draft, DraftCall, DraftEdit, callable};
pub use progress::{Phase, Progress};
pub use suggestion::{Suggestion, sample_arguments, suggest};
