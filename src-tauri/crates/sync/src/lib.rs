//! Keeps a project in step with where its tools came from. [`refresh`] and [`mcp`] merge a source's changes in, and
//! [`write_back`] splices edits into its code. This crate works on text, and starts no process.

pub mod mcp;
mod merge;
pub mod refresh;
pub mod requested;
pub mod write_back;
