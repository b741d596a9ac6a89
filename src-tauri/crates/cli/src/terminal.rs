//! Results go to standard output, and notes to standard error.

use std::fmt::Display;
use std::io::{self, Write};

/// For programs: the bytes as they are.
pub(crate) fn data(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

pub(crate) fn json(value: &impl serde::Serialize) -> io::Result<()> {
    data(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// For people, without a line break.
pub(crate) fn words(text: impl Display) -> io::Result<()> {
    data(&inert(text))
}

pub(crate) fn line(text: impl Display) -> io::Result<()> {
    words(format!("{text}\n"))
}

pub(crate) fn note(text: impl Display) {
    // There is nowhere left to report a failure to write here.
    drop(writeln!(io::stderr(), "{}", inert(text)));
}

/// Spells out control characters, so that a name or a reply cannot give the terminal orders.
fn inert(text: impl Display) -> String {
    let mut shown = String::new();
    for c in text.to_string().chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
