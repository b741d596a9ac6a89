//! Toolroom's logic, with no I/O, async or clock: tools and their schemas, conversations, the
//! dialects and token counts. The engine, the window and the command line all stand on this crate.

#[macro_use]
mod refusal;

pub mod agent;
pub mod arguments;
pub mod budget;
pub mod catalog;
pub mod check;
pub mod conversation;
pub mod cycle;
pub mod dialect;
pub mod diff;
mod encode;
pub mod eval;
pub mod export;
mod finding;
#[cfg(test)]
mod fuzzing;
pub mod import;
pub mod improve;
mod json;
pub mod limits;
pub mod lint;
mod memo;
pub mod names;
pub mod project;
mod ranking;
pub mod refresh;
pub mod remote;
pub mod request;
pub mod review;
pub mod schema;
pub mod setup;
pub mod source;
pub mod stepping;
pub mod target;
#[cfg(test)]
mod testing;
pub mod threading;
pub mod tokens;
pub mod tool;
pub mod trace;
pub mod traffic;

pub use finding::{Finding, Severity};
pub use json::{Ordered, Span, SyntaxError};
pub use memo::Memo;
pub use refusal::{Position, Refusal, RefusalKind};
