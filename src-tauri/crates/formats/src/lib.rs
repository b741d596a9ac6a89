//! Tools in other people's formats: [`import`] reads them, [`export`] writes them as code, and [`diff`] compares two
//! sets. This crate works on text, and knows nothing of files.

pub mod diff;
pub mod export;
#[cfg(test)]
mod fuzzing;
pub mod import;
