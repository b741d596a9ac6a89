//! Toolroom's logic, with no I/O, async or clock: tools and their schemas, conversations, the five
//! dialects and token counts. The engine, the window and the command line all stand on this crate.

/// Returns a [`Refusal`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Refusal(format!($($message)*)))
    };
}

pub mod arguments;
pub mod budget;
pub mod catalog;
pub mod check;
pub mod conversation;
pub mod dialect;
pub mod diff;
pub mod export;
mod finding;
#[cfg(test)]
mod fuzzing;
pub mod import;
mod json;
pub mod limits;
pub mod lint;
mod memo;
pub mod names;
pub mod project;
pub mod remote;
pub mod request;
pub mod schema;
#[cfg(test)]
mod testing;
pub mod tokens;
pub mod tool;

pub use finding::{Finding, Severity};
pub use json::{Ordered, Span, SyntaxError};
pub use memo::Memo;

/// Input that cannot be taken, and why, in words for the user. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<json::SyntaxError> for Refusal {
    fn from(error: json::SyntaxError) -> Self {
        Self(error.to_string())
    }
}

/// What an edit made or moved, so that the window can show it.
#[derive(Debug, Default, serde::Serialize, ts_rs::TS)]
pub struct Edited {
    pub tool: Option<tool::ToolId>,
    pub pointer: Option<String>,
    /// A consequence that the user might not expect.
    pub notice: Option<String>,
}

/// For leaving defaults out of stored files.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
