//! Writes [`Json`] as text.

use crate::Json;

/// A container of plain values up to this long stays on one line.
const INLINE_WIDTH: usize = 56;

impl Json {
    pub fn compact(&self) -> String {
        self.inline(",", ":")
    }

    /// On one line, with a space after each comma and colon.
    pub fn spaced(&self) -> String {
        self.inline(", ", ": ")
    }

    pub fn pretty(&self) -> String {
        let mut out = String::new();
        self.write_pretty(&mut out, 0);
        out
    }

    /// With every item and member on a line of its own, as most programs indent.
    pub fn indented(&self) -> String {
        fn write(json: &Json, out: &mut String, level: usize) {
            let inner = |out: &mut String, value| write(value, out, level + 1);
            match json {
                Json::Array(items) => {
                    write_lines(out, level, ['[', ']'], items.iter().map(|item| (None, item)), inner)
                }
                Json::Object(members) => {
                    write_lines(
                        out,
                        level,
                        ['{', '}'],
                        members.iter().map(|(key, value)| (Some(key.as_str()), value)),
                        inner,
                    );
                }
                plain => plain.write_inline(out, ",", ":"),
            }
        }
        let mut out = String::new();
        write(self, &mut out, 0);
        out
    }

    pub fn write_pretty(&self, out: &mut String, level: usize) {
        let nested = |value: &Self| matches!(value, Self::Array(_) | Self::Object(_));
        let flat = match self {
            Self::Array(items) => !items.iter().any(nested),
            Self::Object(members) => !members.iter().any(|(_, value)| nested(value)),
            plain => return plain.write_inline(out, ",", ":"),
        };
        if flat
            && let line = self.spaced()
            && line.len() <= INLINE_WIDTH
        {
            return out.push_str(&line);
        }
        let write = |out: &mut String, value: &Self| value.write_pretty(out, level + 1);
        match self {
            Self::Array(items) => {
                write_lines(out, level, ['[', ']'], items.iter().map(|item| (None, item)), write)
            }
            _ => {
                let members = self.members().iter().map(|(key, value)| (Some(key.as_str()), value));
                write_lines(out, level, ['{', '}'], members, write);
            }
        }
    }

    fn inline(&self, comma: &str, colon: &str) -> String {
        let mut out = String::new();
        self.write_inline(&mut out, comma, colon);
        out
    }

    fn write_inline(&self, out: &mut String, comma: &str, colon: &str) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Self::Number(digits) => out.push_str(digits),
            Self::String(text) => out.push_str(&quote(text)),
            Self::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { comma });
                    item.write_inline(out, comma, colon);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { comma });
                    out.push_str(&quote(key));
                    out.push_str(colon);
                    value.write_inline(out, comma, colon);
                }
                out.push('}');
            }
        }
    }
}

/// Writes a container with one entry a line, indented below `level`.
pub fn write_lines<'a, T>(
    out: &mut String,
    level: usize,
    [open, close]: [char; 2],
    entries: impl Iterator<Item = (Option<&'a str>, T)>,
    mut write: impl FnMut(&mut String, T),
) {
    out.push(open);
    let mut empty = true;
    for (key, value) in entries {
        out.push_str(if empty { "\n" } else { ",\n" });
        empty = false;
        out.extend(std::iter::repeat_n("  ", level + 1));
        if let Some(key) = key {
            out.push_str(&quote(key));
            out.push_str(": ");
        }
        write(out, value);
    }
    if !empty {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", level));
    }
    out.push(close);
}

pub fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string always serialises")
}
