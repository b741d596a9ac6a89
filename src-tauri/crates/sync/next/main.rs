//! The next engine for writing to code, until it takes the place of `src/write_back`.

pub mod write_back;
