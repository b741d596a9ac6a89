//! Keeps a project in step with where its tools came from. [`links`] knows each tool's source and merges that source's
//! changes in, [`write_back`] splices edits into its code, and [`read_back`] judges what the source gives after that.
//! This crate works on text, and starts no process.

pub mod links;
mod merge;
pub mod read_back;
pub mod requested;
pub mod write_back;
