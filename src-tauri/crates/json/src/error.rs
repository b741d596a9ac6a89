//! The error for input that cannot be taken.

use std::fmt;

/// Returns a [`Error`] with a formatted message. A [`ErrorKind`] may come first, as in
/// `bail!(OverLimit: "…")`.
#[macro_export]
macro_rules! bail {
    ($kind:ident: $($message:tt)*) => {
        return Err($crate::Error::of($crate::ErrorKind::$kind, format!($($message)*)))
    };
    ($($message:tt)*) => {
        return Err($crate::Error::new(format!($($message)*)))
    };
}

/// Input that cannot be taken, and why. Nothing has changed. It prints as a sentence for the user.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub kind: ErrorKind,
    /// The cause, without the position.
    message: String,
    /// Where the cause is, if the input is a text.
    pub position: Option<Position>,
}

/// What a caller needs to know to decide how to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input is wrong, or the operation failed. Another way of reading the input may still work.
    Invalid,
    /// The input is past a stated limit, however it is read.
    OverLimit,
    /// A newer Toolroom wrote the file, so it must not be overwritten.
    NewerFormat,
    /// The tool, check or step that an edit names no longer exists, because another edit came first.
    Gone,
    /// The input is an MCP client's config, whose servers can be offered in place of tools.
    ClientConfig,
}

/// A place in a text. Both numbers start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: Option<usize>,
}

impl Error {
    /// A refusal of the kind [`ErrorKind::Invalid`].
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Invalid, message)
    }

    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), position: None }
    }

    pub fn at(self, line: usize, column: Option<usize>) -> Self {
        Self { position: Some(Position { line, column }), ..self }
    }

    /// Names the file, row or tool that the cause is in, and keeps the kind and the position.
    pub fn within(self, whole: impl fmt::Display) -> Self {
        Self { message: format!("{whole}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)?;
        match self.position {
            Some(Position { line, column: Some(column) }) => write!(out, " at line {line}, column {column}"),
            Some(Position { line, column: None }) => write!(out, " at line {line}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
