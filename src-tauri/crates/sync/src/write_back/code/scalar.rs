//! Strings in JSON and YAML.

use std::ops::Range;

use toolroom_json::splice::Splices;

use super::literal::{is_hidden, line_end, quoted};

pub(crate) struct Scalar {
    /// With its quotes, or from the header of its block.
    pub(super) range: Range<usize>,
    pub(super) value: String,
    pub(super) style: Style,
}

#[derive(Clone, Copy)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// It has the indentation of its lines.
    Block(usize),
}

impl Scalar {
    /// It keeps its style if that can hold the text, and otherwise gets double quotes.
    pub(crate) fn rewrite(&self, file: &str, new: &str) -> Splices {
        let is_one_line = !new.contains(is_hidden);
        let fits_block =
            || !new.is_empty() && new == new.trim() && !new.contains(|c| c != '\n' && is_hidden(c));
        // The header of a block may have a comment after it.
        let header =
            file[self.range.clone()].lines().next().filter(|_| matches!(self.style, Style::Block(_)));
        let comment =
            header.and_then(|header| Some(&header[header.find([' ', '\t'])?..])).unwrap_or_default();
        let text = match self.style {
            Style::Plain if is_plain(new) => new.to_owned(),
            Style::SingleQuoted if is_one_line => format!("'{}'", new.replace('\'', "''")),
            Style::Block(indent) if fits_block() => {
                let line = |line: &str| {
                    [line_end(file), &" ".repeat(if line.is_empty() { 0 } else { indent }), line].concat()
                };
                format!("|-{comment}{}", new.split('\n').map(line).collect::<String>())
            }
            _ => quoted(new) + comment,
        };
        Splices::one(self.range.clone(), text)
    }
}

/// Whether YAML reads it as this string without quotes, in a block and between brackets.
pub(super) fn is_plain(text: &str) -> bool {
    let other_values = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    text.starts_with(char::is_alphabetic)
        && text == text.trim()
        && !text.contains(|c| is_hidden(c) || ":#,[]{}?".contains(c))
        && !other_values.contains(&&*text.to_lowercase())
}
