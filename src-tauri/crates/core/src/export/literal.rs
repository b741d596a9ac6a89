//! The user's text and JSON as literals and names in code.

use std::collections::HashSet;

use crate::json::{self, Json};
use crate::names;

/// Characters that hide or reorder the code around them are spelt out.
pub(super) fn visible(json: &str) -> String {
    let hides = |c: char| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    json.chars().map(|c| if hides(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

/// A string in JSON, Python and TypeScript alike.
pub(super) fn string(text: &str) -> String {
    visible(&json::quote(text))
}

/// A key in an object literal. Only in brackets is `__proto__` an ordinary one.
pub(super) fn typescript_key(key: &str) -> String {
    if key == "__proto__" { format!("[{}]", string(key)) } else { string(key) }
}

pub(super) fn python(value: &Json, level: usize) -> String {
    write(value, level, "    ", ["None", "True", "False"], string)
}

pub(super) fn typescript(value: &Json, level: usize) -> String {
    write(value, level, "  ", ["null", "true", "false"], typescript_key)
}

fn write(value: &Json, level: usize, indent: &str, words: [&str; 3], key: fn(&str) -> String) -> String {
    let inner = |value| write(value, level + 1, indent, words, key);
    let (entries, [open, close]): (Vec<_>, _) = match value {
        Json::Null => return words[0].to_owned(),
        Json::Bool(flag) => return words[if *flag { 1 } else { 2 }].to_owned(),
        Json::Number(digits) => return digits.clone(),
        Json::String(text) => return string(text),
        Json::Array(items) => (items.iter().map(inner).collect(), ['[', ']']),
        Json::Object(members) => (
            members.iter().map(|(name, member)| format!("{}: {}", key(name), inner(member))).collect(),
            ['{', '}'],
        ),
    };
    if entries.iter().map(|entry| entry.len() + 2).sum::<usize>() < 64
        && entries.iter().all(|entry| !entry.contains('\n'))
    {
        return format!("{open}{}{close}", entries.join(", "));
    }
    let lines: String =
        entries.iter().map(|entry| format!("{}{entry},\n", indent.repeat(level + 1))).collect();
    format!("{open}\n{lines}{}{close}", indent.repeat(level))
}

/// Gives out identifiers that are valid in every language, each once.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    /// `reserved` has spaces between the names that the language or the program has taken.
    pub(super) fn without(reserved: &str) -> Self {
        Self(reserved.split_whitespace().map(str::to_owned).collect())
    }

    /// `lead` goes before a name that would not start with a letter.
    pub(super) fn take(&mut self, wanted: &str, lead: &str) -> String {
        let plain: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let plain = if plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
            plain
        } else {
            format!("{lead}{plain}")
        };
        let name = names::free(&plain, |name| self.0.contains(name));
        self.0.insert(name.clone());
        name
    }
}
