//! Writes values and entries as the code around them has its own.

use std::ops::Range;

use serde_json::Value;
use toolroom_json::splice::{self, Splices};

use super::Program;
use super::literal::{escape, line_end, quoted};
use super::scalar::is_plain;
use super::syntax::{Entry, Key, Kind, Language, Node};

/// The blanks that the line of this byte starts with.
pub(crate) fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Where the line of this byte has its line end.
pub(crate) fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

pub(crate) fn starts_line(text: &str, at: usize) -> bool {
    text[..at].trim_end_matches([' ', '\t']).ends_with('\n')
}

pub(crate) fn is_identifier(word: &str) -> bool {
    !word.is_empty()
        && !word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Prints for one node, and changes that node.
pub(crate) struct Printer<'a> {
    node: &'a Node,
    text: &'a str,
    quote: &'static str,
}

impl Program<'_> {
    pub(crate) fn printer<'a>(&'a self, node: &'a Node) -> Printer<'a> {
        let has_choice = matches!(node.language, Language::Python | Language::JavaScript);
        let quote = self.module(node.file).quote.filter(|_| has_choice).unwrap_or("\"");
        Printer { node, text: self.text(node.file), quote }
    }
}

impl Printer<'_> {
    pub(crate) fn string(&self, text: &str) -> String {
        match self.node.language {
            Language::Yaml if is_plain(text) => text.to_owned(),
            _ if self.quote == "'" && (!text.contains('\'') || text.contains('"')) => {
                format!("'{}'", escape(text, "'", ""))
            }
            _ => quoted(text),
        }
    }

    /// On one line.
    pub(crate) fn value(&self, value: &Value) -> String {
        self.laid_out(value, None)
    }

    /// With `lines`, which are an indentation and its step, each member of an object has a line.
    fn laid_out(&self, value: &Value, lines: Option<(&str, &str)>) -> String {
        let language = self.node.language;
        match (value, language) {
            (Value::String(text), _) => self.string(text),
            (Value::Bool(is), Language::Python) => if *is { "True" } else { "False" }.to_owned(),
            (Value::Null, Language::Python) => "None".to_owned(),
            (Value::Null, Language::Go) => "nil".to_owned(),
            (Value::Array(items), _) => {
                let inside =
                    items.iter().map(|item| self.laid_out(item, lines)).collect::<Vec<_>>().join(", ");
                match language {
                    Language::Go if items.iter().all(Value::is_string) => format!("[]string{{{inside}}}"),
                    Language::Go => format!("[]any{{{inside}}}"),
                    _ => format!("[{inside}]"),
                }
            }
            (Value::Object(members), _) => {
                let inner = lines.map(|(indent, step)| (format!("{indent}{step}"), step));
                let inner = inner.as_ref().map(|(indent, step)| (indent.as_str(), *step));
                let member = |(key, value): (&String, _)| {
                    format!("{}: {}", self.key(key), self.laid_out(value, inner))
                };
                let (all, end): (Vec<_>, _) = (members.iter().map(member).collect(), line_end(self.text));
                let inside = match lines.zip(inner) {
                    _ if all.is_empty() => String::new(),
                    Some(((outer, _), (inner, _))) => {
                        let comma = if language == Language::Json { "" } else { "," };
                        format!("{end}{inner}{}{comma}{end}{outer}", all.join(&format!(",{end}{inner}")))
                    }
                    None if language == Language::JavaScript => format!(" {} ", all.join(", ")),
                    None => all.join(", "),
                };
                format!("{}{{{inside}}}", if language == Language::Go { "map[string]any" } else { "" })
            }
            (plain, _) => plain.to_string(),
        }
    }

    /// What follows the colon of a key that stands in this column of a block in YAML.
    fn block(&self, value: &Value, column: usize) -> String {
        let line = [line_end(self.text), &" ".repeat(column + 2)].concat();
        match value {
            Value::Object(members) if !members.is_empty() => members
                .iter()
                .map(|(key, value)| format!("{line}{}:{}", self.key(key), self.block(value, column + 2)))
                .collect(),
            Value::Array(items) if !items.is_empty() => items
                .iter()
                .map(|item| format!("{line}- {}", self.block(item, column + 2).trim_start()))
                .collect(),
            plain => format!(" {}", self.value(plain)),
        }
    }

    fn key(&self, word: &str) -> String {
        let is_quoted = |entry: &Entry| self.text[entry.range.start..].starts_with(['"', '\'']);
        let quotes_all = self.node.is_mapping()
            && !self.node.entries().is_empty()
            && self.node.entries().iter().all(is_quoted);
        match self.node.language {
            Language::JavaScript if is_identifier(word) && !quotes_all => word.to_owned(),
            _ => self.string(word),
        }
    }

    /// Whether it is the literal of a Go struct, which has fields in place of keys.
    pub(crate) fn is_struct(&self) -> bool {
        let first = self.node.entries().first().map(|entry| &self.text[entry.range.start..]);
        self.node.language == Language::Go
            && !first.map_or(self.text[self.node.range.clone()].contains("map["), |key| {
                key.starts_with(['"', '`'])
            })
    }

    /// An entry of this mapping, or a keyword of this call, whose value is already code.
    pub(crate) fn entry(&self, word: &str, code: &str) -> String {
        match self.node.list().and_then(|list| list.open) {
            Some(open) if self.text[open..].starts_with('(') => format!("{word}={code}"),
            _ if self.is_struct() => format!("{}: {code}", toolroom_json::names::pascal_case(word)),
            _ => format!("{}: {code}", self.key(word)),
        }
    }

    fn is_block(&self) -> bool {
        self.node.list().is_some_and(|list| list.open.is_none())
    }

    /// Where an entry of a block starts, which for an item is its dash.
    fn block_start(&self, entry: &Entry) -> usize {
        let before = &self.text[..entry.range.start];
        before.rfind('-').filter(|_| matches!(entry.key, Key::Position)).unwrap_or(entry.range.start)
    }

    fn block_column(&self) -> usize {
        let start = self.node.entries().first().map_or(0, |first| self.block_start(first));
        start - line_start(self.text, start)
    }

    /// A value as an entry of this list has it.
    fn entry_of(&self, word: Option<&str>, value: &Value) -> String {
        if self.is_block() {
            let value = self.block(value, self.block_column());
            return word.map_or_else(
                || format!("- {}", value.trim_start()),
                |word| format!("{}:{value}", self.key(word)),
            );
        }
        let last = self.node.entries().last().map(|last| last.range.start);
        let indent =
            last.filter(|&start| starts_line(self.text, start)).map(|start| indent_at(self.text, start));
        let step =
            |indent: &str| indent.len().saturating_sub(indent_at(self.text, self.node.range.start).len());
        let code = self.laid_out(value, indent.map(|indent| (indent, &indent[..step(indent)])));
        word.map_or(code.clone(), |word| self.entry(word, &code))
    }

    fn bracketed(&self) -> Option<splice::List<'_>> {
        let comment =
            if matches!(self.node.language, Language::Python | Language::Yaml) { "#" } else { "//" };
        let entries = self.node.entries().iter().map(|entry| entry.range.clone()).collect();
        Some(splice::List { text: self.text, comment, open: self.node.list()?.open?, entries })
    }

    /// Adds code as an entry, after the first `count`.
    pub(crate) fn insert(&self, count: usize, entry: String) -> Splices {
        let entries = self.node.entries();
        if let Some(list) = self.bracketed() {
            let is_spaced =
                entries.is_empty() && self.node.is_mapping() && self.node.language == Language::JavaScript;
            return list.insert(count, if is_spaced { format!(" {entry} ") } else { entry });
        }
        let line = [line_end(self.text), &" ".repeat(self.block_column())].concat();
        let (at, text) = match count.checked_sub(1) {
            Some(before) => (end_of_line(self.text, entries[before].range.end), line + &entry),
            None => (
                entries.first().map_or(self.node.range.start, |first| self.block_start(first)),
                entry + &line,
            ),
        };
        Splices::one(at..at, text)
    }

    pub(crate) fn push(&self, entry: String) -> Splices {
        self.insert(self.node.entries().len(), entry)
    }

    /// Adds a member or an item, after the first `count`.
    pub(crate) fn insert_value(&self, count: usize, word: Option<&str>, value: &Value) -> Splices {
        self.insert(count, self.entry_of(word, value))
    }

    /// Gives a key of this mapping or a keyword of this call a value, or removes it.
    pub(crate) fn set(&self, word: &str, value: Option<&Value>) -> Splices {
        let entries = self.node.entries();
        let (index, value) = match (self.node.position(word), value) {
            (None, None) => return Splices::default(),
            (Some(index), None) => return self.remove(index),
            (None, Some(value)) => return self.insert_value(entries.len(), Some(word), value),
            (Some(index), Some(value)) => (index, value),
        };
        let Entry { range, value: old, .. } = &entries[index];
        match (&old.kind, value) {
            (Kind::Scalar(scalar), Value::String(new)) => scalar.rewrite(self.text, new),
            (Kind::Sequence(list), Value::Array(_)) if list.open.is_some() => {
                let whole = self.value(value);
                // Go's type of the slice stays.
                let items =
                    whole.find(['{', '[']).filter(|_| old.language != Language::Go).or(whole.find('{'));
                let start = list.open.filter(|_| old.language == Language::Go).unwrap_or(old.range.start);
                Splices::one(start..old.range.end, whole[items.unwrap_or(0)..].to_owned())
            }
            _ => Splices::one(range.clone(), self.entry_of(Some(word), value)),
        }
    }

    pub(crate) fn remove(&self, index: usize) -> Splices {
        if let Some(list) = self.bracketed() {
            return list.remove(index);
        }
        let entries = self.node.entries();
        let (start, end) =
            (self.block_start(&entries[index]), end_of_line(self.text, entries[index].range.end));
        match (index.checked_sub(1), entries.get(index + 1)) {
            (None, None) if self.node.is_mapping() => Splices::one(start..end, "{}".to_owned()),
            (None, None) => Splices::one(start..end, " []".to_owned()),
            (None, Some(next)) => Splices::one(start..self.block_start(next), String::new()),
            (Some(_), _) => {
                let line = self.text[..line_start(self.text, start)].strip_suffix(line_end(self.text));
                Splices::one(line.map_or(start, str::len)..end, String::new())
            }
        }
    }

    /// The key that a shorthand needs once its value is more than its name.
    fn shorthand_key(&self) -> String {
        if self.node.is_shorthand {
            format!("{}: ", &self.text[self.node.range.clone()])
        } else {
            String::new()
        }
    }

    pub(crate) fn replace(&self, code: &str) -> Splices {
        Splices::one(self.node.range.clone(), self.shorthand_key() + code)
    }

    pub(crate) fn wrap(&self, before: &str, after: &str) -> Splices {
        let Range { start, end } = self.node.range;
        let all = [(start..start, self.shorthand_key() + before), (end..end, after.to_owned())];
        Splices(all.into_iter().filter(|(_, text)| !text.is_empty()).collect())
    }
}
