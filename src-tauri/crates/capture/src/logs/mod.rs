//! Reads the conversations in an agent's log.
//!
//! `records` cuts the text into JSON values. One file in `formats` turns those into requests and replies, which
//! the dialects read and `matching` sorts into conversations.
//!
//! A log can be far larger than memory, so it is read twice, a record at a time. [`Listing::of`] keeps only a
//! summary of each conversation, and [`Listing::take`] then makes a recording of those that were picked.

mod exchange;
mod formats;
mod listing;
mod records;
mod taking;
#[cfg(test)]
pub(crate) mod tests;

pub use formats::Format;
pub use listing::{Filter, Listing, Summary};
pub use taking::{Destination, Taken};
