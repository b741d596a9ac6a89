//! Walks, edits, shows and checks JSON Schemas, and checks arguments against them. It knows nothing of providers.
//!
//! A schema is a `serde_json::Value` with its keys in the author's order. It never becomes a typed
//! struct, so keywords that Toolroom does not know pass through every edit.

pub mod arguments;
pub mod check;
pub mod contradictions;
pub mod cycles;
mod edit;
mod explain;
mod finding;
pub(crate) mod formats;
mod infer;
mod keyword;
pub mod kind;
#[cfg(test)]
mod meaning_tests;
mod members;
mod moves;
pub mod nullable;
pub mod outline;
pub mod refs;
mod restructure;
mod retype;
mod row_ids;
mod samples;
#[cfg(test)]
mod tests;
pub mod walk;

pub use edit::SchemaEdit;
pub(crate) use explain::explain;
pub use finding::{Finding, Severity};
pub use keyword::{Input, KEYWORDS, Keyword};
pub use kind::Kind;
pub use members::{list_under, rename_key};
pub use moves::Moves;
pub use outline::{Chip, Row};
pub use restructure::ANNOTATIONS;
pub use row_ids::{RowId, RowIds, WithId};
pub use samples::PropertyRename;
