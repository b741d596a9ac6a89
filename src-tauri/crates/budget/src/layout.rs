//! Learns how a JSON text is laid out, to write a filter's output in the same way.

use std::collections::HashMap;

use toolroom_json::{Json, Place, quote};

/// What tells apart containers that one program may lay out differently, such as a list with one row on each line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Role {
    is_list: bool,
    is_item: bool,
}

#[derive(Clone, Copy)]
enum Spacing<'a> {
    /// Each entry is on a line of its own.
    Lines,
    /// The white space inside each bracket.
    Inline(&'a str),
}

#[derive(Default)]
pub(crate) struct Layout<'a> {
    /// That of the first container in each role.
    spacings: HashMap<Role, Spacing<'a>>,
    outermost: Option<Spacing<'a>>,
    indent: Option<&'a str>,
    line_break: &'a str,
    /// Between entries on one line.
    comma: Option<&'a str>,
    colon: Option<&'a str>,
    /// Whether other characters than ASCII's are escaped, as Python does.
    escapes: bool,
}

impl<'a> Layout<'a> {
    pub(crate) fn of(text: &'a str, whole: &Place) -> Self {
        let mut layout = Self {
            line_break: if text.contains("\r\n") { "\r\n" } else { "\n" },
            escapes: text.is_ascii() && text.contains("\\u"),
            ..Self::default()
        };
        layout.learn(text, whole, false);
        layout
    }

    fn learn(&mut self, text: &'a str, place: &Place, is_item: bool) {
        let (Some(opening), Some(closing)) = (place.opening(), place.closing()) else { return };
        let spacing = match text[opening.clone()].rsplit_once('\n') {
            Some((_, inner)) => {
                let outer = text[closing].rsplit_once('\n').map_or("", |(_, outer)| outer);
                self.indent.get_or_insert(inner.strip_prefix(outer).unwrap_or(inner));
                Spacing::Lines
            }
            None => Spacing::Inline(&text[opening]),
        };
        self.outermost.get_or_insert(spacing);
        self.spacings.entry(Role { is_list: place.is_list, is_item }).or_insert(spacing);
        let on_one_line = |between: &&str| !between.contains('\n');
        self.comma = self.comma.or_else(|| Some(&text[place.comma()?]).filter(on_one_line));
        for entry in &place.entries {
            if !place.is_list {
                self.colon = self.colon.or_else(|| Some(&text[entry.colon()]).filter(on_one_line));
            }
            self.learn(text, &entry.value, place.is_list);
        }
    }

    /// A text with no one layout can come out longer than it was. If that passes `most` bytes, it is written compactly.
    pub(crate) fn write_within(&self, json: &Json, most: usize) -> String {
        let mut out = String::new();
        self.write(json, self.outermost.unwrap_or(Spacing::Inline("")), 0, &mut out);
        if out.len() <= most { out } else { json.compact() }
    }

    fn write(&self, json: &Json, spacing: Spacing<'a>, level: usize, out: &mut String) {
        let (brackets, entries): (_, Vec<_>) = match json {
            Json::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Json::Object(members) => {
                (['{', '}'], members.iter().map(|(key, value)| (Some(key), value)).collect())
            }
            Json::String(text) => return self.write_string(text, out),
            plain => return out.push_str(&plain.compact()),
        };
        let colon = self.colon.unwrap_or(":");
        let comma = self.comma.unwrap_or(if colon.ends_with(' ') { ", " } else { "," });
        let margin = |level: usize, out: &mut String| match spacing {
            Spacing::Lines => out.extend([self.line_break, &self.indent.unwrap_or_default().repeat(level)]),
            Spacing::Inline(padding) => out.push_str(padding),
        };
        out.push(brackets[0]);
        for (index, &(key, value)) in entries.iter().enumerate() {
            match (index, spacing) {
                (0, _) => margin(level + 1, out),
                (_, Spacing::Lines) => {
                    out.push(',');
                    margin(level + 1, out);
                }
                (_, Spacing::Inline(_)) => out.push_str(comma),
            }
            if let Some(key) = key {
                self.write_string(key, out);
                out.push_str(colon);
            }
            let role = Role { is_list: matches!(value, Json::Array(_)), is_item: key.is_none() };
            self.write(value, self.spacing_within(spacing, role), level + 1, out);
        }
        if !entries.is_empty() {
            margin(level, out);
        }
        out.push(brackets[1]);
    }

    /// Whatever is inside a container on one line stays on that line.
    fn spacing_within(&self, outer: Spacing<'a>, role: Role) -> Spacing<'a> {
        match (outer, self.spacings.get(&role)) {
            (Spacing::Inline(_), Some(Spacing::Lines)) | (_, None) => outer,
            (_, Some(&own)) => own,
        }
    }

    fn write_string(&self, text: &str, out: &mut String) {
        for character in quote(text).chars() {
            if character.is_ascii() || !self.escapes {
                out.push(character);
            } else {
                out.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
        }
    }
}
