//! The arguments of a call. They are text from start to end, even when malformed.

mod edit;
mod form;
mod sample;
#[cfg(test)]
mod tests;
mod unknown;
mod validate;

pub use edit::ArgumentEdit;
pub use form::{Choice, Control, Field, Presence, Variant, form};
pub use sample::{first_in, sample};
pub use unknown::unknown_name;
pub use validate::{as_error_result, exact_object, validate};

/// Some servers send an empty string for a call with no arguments.
pub fn or_empty_object(arguments: &str) -> &str {
    if arguments.trim().is_empty() { "{}" } else { arguments }
}
