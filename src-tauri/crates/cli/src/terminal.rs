//! All of the command line's output. Results go to standard output, and notes to standard error.
//!
//! Names, descriptions and replies are other people's text. A terminal obeys control characters in it, and a CI
//! runner obeys lines such as `::error::`, so both are escaped here and no command has to think of them.

use std::fmt::{Display, Write as _};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

/// Streamed text arrives in pieces, and a command could be split between two of them.
static STDOUT: Mutex<Escaper> = Mutex::new(Escaper::new());

/// A reader that has left, as `head` does, is no failure. The command goes on, and its exit code is its verdict.
fn write(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => Ok(()),
        outcome => outcome,
    }
}

/// Prints a document such as a request or a program. A file or a pipe gets its exact bytes.
pub(crate) fn document(document: &str) -> io::Result<()> {
    if io::stdout().is_terminal() { text(document) } else { write(document) }
}

/// Prints a value as JSON. What could be a command is written with JSON's own escapes, so the value is the same.
pub(crate) fn json(value: &impl serde::Serialize) -> io::Result<()> {
    let (mut escaper, mut printed) = (Escaper::new(), String::new());
    for c in serde_json::to_string_pretty(value)?.chars() {
        if escaper.must_escape(c) {
            _ = write!(printed, "\\u{:04x}", u32::from(c));
        } else {
            printed.push(c);
        }
    }
    write(&(printed + "\n"))
}

/// Prints text for people, which may have several lines or be only the start of one.
pub(crate) fn text(text: impl Display) -> io::Result<()> {
    write(&STDOUT.lock().unwrap_or_else(PoisonError::into_inner).escape(&text.to_string()))
}

/// Prints exactly one line for people.
pub(crate) fn line(line: impl Display) -> io::Result<()> {
    text(one_line(line) + "\n")
}

/// Prints a GitHub workflow command that Toolroom itself means to give.
pub(crate) fn workflow_command(command: &str) -> io::Result<()> {
    write(&(one_line(command) + "\n"))
}

pub(crate) fn note(note: impl Display) {
    // There is nowhere left to report a failure to write here.
    drop(writeln!(io::stderr(), "{}", Escaper::new().escape(&note.to_string())));
}

/// Spells out line breaks and the other control characters, so that a name cannot pass for a line of a report.
pub(crate) fn one_line(text: impl Display) -> String {
    let mut line = String::new();
    for c in text.to_string().chars() {
        if c.is_control() { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line
}

/// Finds the characters that would make a terminal or a CI runner act.
struct Escaper {
    /// The end of the current line, without its indentation.
    recent: String,
}

impl Escaper {
    /// GitHub's runner takes `##[` anywhere in a line for a command, and Azure's takes `##vso[`.
    const BEFORE_BRACKET: [&str; 2] = ["##", "##vso"];
    const RECENT_BYTES: usize = 8;

    const fn new() -> Self {
        Self { recent: String::new() }
    }

    /// Takes the next character of the output.
    fn must_escape(&mut self, c: char) -> bool {
        let is_active = match c {
            '\n' | '\t' => false,
            // GitHub's runner trims a line, and then takes a leading `::` for a command.
            ':' => self.recent == ":",
            '[' => Self::BEFORE_BRACKET.iter().any(|start| self.recent.ends_with(start)),
            _ => c.is_control(),
        };
        if c == '\n' {
            self.recent.clear();
        } else if !(self.recent.is_empty() && c.is_whitespace()) {
            self.recent.push(c);
            self.recent.drain(
                ..self.recent.floor_char_boundary(self.recent.len().saturating_sub(Self::RECENT_BYTES)),
            );
        }
        is_active
    }

    fn escape(&mut self, text: &str) -> String {
        let mut escaped = String::new();
        for c in text.chars() {
            match self.must_escape(c) {
                true if c.is_control() => escaped.extend(c.escape_default()),
                true => escaped.extend(['\\', c]),
                false => escaped.push(c),
            }
        }
        escaped
    }
}
