//! Makes a JSON text hold another value, by changing only the bytes of what differs.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;
use toolroom_json::{JsonText, quote};

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// These bytes, and what takes their place.
pub(super) type Splice = (Range<usize>, String);

/// `text`, which holds `old`, as it holds `new`. There is none if it holds anything else, before or after.
pub(super) fn edited(text: &str, old: &Value, new: &Value) -> Option<String> {
    let holds = |text: &str, value| JsonText::lenient(text).is_ok_and(|read| read.json().to_value() == value);
    if !holds(text, old.clone()) {
        return None;
    }
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let is_spaced = text.contains(": ") || !text.contains(':');
    let mut editor =
        Editor { text, space: if is_spaced { " " } else { "" }, gone: Vec::new(), splices: Vec::new() };
    editor.value(&root, old, new);
    Some(applied(text, editor.splices)).filter(|text| holds(text, new.clone()))
}

/// Splices that start at one byte are made in their order. Where two remove the same bytes, those go once.
pub(super) fn applied(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| range.start);
    let (mut out, mut passed) = (String::new(), 0);
    for (range, new) in splices {
        out.extend([&text[passed..range.start.max(passed)], &new]);
        passed = passed.max(range.end);
    }
    out + &text[passed..]
}

struct Editor<'a> {
    text: &'a str,
    /// What the text has after a colon.
    space: &'static str,
    /// The values that the enclosing objects lose, as they are spelt. A fix may put one somewhere else.
    gone: Vec<(&'a Value, &'a str)>,
    splices: Vec<Splice>,
}

/// A member or an item as the text has it.
struct Entry {
    range: Range<usize>,
    stays: bool,
    /// The new entries that come after it.
    followers: Vec<String>,
}

impl Entry {
    fn new(written: &impl Ranged, stays: bool) -> Self {
        Self { range: written.start()..written.end(), stays, followers: Vec::new() }
    }
}

impl<'a> Editor<'a> {
    fn value(&mut self, written: &ast::Value, old: &'a Value, new: &Value) {
        match (written, old, new) {
            _ if old == new => {}
            (ast::Value::Object(object), _, Value::Object(_)) => self.object(object, old, new),
            (ast::Value::Array(array), Value::Array(old), Value::Array(new)) => self.array(array, old, new),
            _ => self.splices.push((written.start()..written.end(), self.printed(new))),
        }
    }

    fn object(&mut self, object: &ast::Object, old: &'a Value, new: &Value) {
        let members = &object.properties;
        // Of a repeated key, the last counts.
        let positions: HashMap<_, _> = members.iter().map(|member| member.name.as_str()).zip(0..).collect();
        let mut entries: Vec<_> = members
            .iter()
            .map(|member| Entry::new(member, new.get(member.name.as_str()).is_some()))
            .collect();
        let is_lost = |index: usize| {
            members
                .get(index)
                .map(|member| member.name.as_str())
                .is_some_and(|key| new.get(key).is_none() && positions[key] == index)
        };
        let outer = self.gone.len();
        for member in (0..members.len()).filter(|&index| is_lost(index)).map(|index| &members[index]) {
            self.gone.push((&old[member.name.as_str()], member.value.text(self.text)));
        }
        let (mut leaders, mut previous) = (Vec::new(), None::<usize>);
        for (key, value) in new.as_object().into_iter().flatten() {
            // A new key in the place of a lost one is a rename, and keeps what it can of the value.
            let renamed = Some(previous.map_or(0, |index| index + 1))
                .filter(|&next| is_lost(next) && !entries[next].stays);
            let Some(index) = positions.get(key.as_str()).copied().or(renamed) else {
                let member = self.printed_member(key, value);
                previous.map_or(&mut leaders, |index| &mut entries[index].followers).push(member);
                continue;
            };
            let member = &members[index];
            if member.name.as_str() != key {
                self.splices.push((member.name.start()..member.name.end(), quote(key)));
            }
            self.value(&member.value, &old[member.name.as_str()], value);
            entries[index].stays = true;
            previous = Some(index);
        }
        self.gone.truncate(outer);
        self.lay_out(object.start(), &leaders, &entries);
    }

    fn array(&mut self, array: &ast::Array, old: &'a [Value], new: &[Value]) {
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
        let paired = old.len().min(new.len());
        for ((written, old), new) in array.elements.iter().zip(old).zip(new) {
            self.value(written, old, new);
        }
        let entry = |(index, item)| Entry::new(item, !(paired..old.len()).contains(&index));
        let mut entries: Vec<_> = array.elements.iter().enumerate().map(entry).collect();
        let mut added: Vec<_> = new[paired..].iter().map(|item| self.printed(item)).collect();
        if let Some(last) = paired.checked_sub(1) {
            entries[last].followers = std::mem::take(&mut added);
        }
        self.lay_out(array.start(), &added, &entries);
    }

    /// Removes and adds the entries of the container that opens at `open`, with the commas that this needs.
    /// `leaders` are the new entries that come before all others.
    fn lay_out(&mut self, open: usize, leaders: &[String], entries: &[Entry]) {
        let Some(last) = entries.last() else {
            return self.insert(open + 1, leaders.join(&format!(",{}", self.space)));
        };
        let gap = self.gap_before(last.range.start);
        let separator = format!(",{gap}");
        let ends_in_comma = self.comma_after(last.range.end).is_some();
        let last_kept = entries.iter().rposition(|entry| entry.stays);
        if !leaders.is_empty() {
            let (added, comma) = (leaders.join(&separator), if last_kept.is_some() { "," } else { "" });
            match gap.contains(LINE_ENDS) {
                true => self.insert(self.end_of_line(open + 1), format!("{gap}{added}{comma}")),
                false => self.insert(entries[0].range.start, format!("{added}{comma}{gap}")),
            }
        }
        for (index, Entry { range, stays, followers }) in entries.iter().enumerate() {
            let comma = self.comma_after(range.end);
            if !stays {
                self.remove(range.clone(), comma);
                continue;
            }
            let goes_on = ends_in_comma || Some(index) != last_kept;
            match (comma, goes_on || !followers.is_empty()) {
                (Some(comma), false) => self.splices.push((comma..comma + 1, String::new())),
                (None, true) => self.insert(range.end, ",".to_owned()),
                _ => {}
            }
            if !followers.is_empty() {
                let after = comma.map_or(range.end, |comma| comma + 1);
                let at = if gap.contains(LINE_ENDS) { self.end_of_line(after) } else { after };
                self.insert(
                    at,
                    format!("{gap}{}{}", followers.join(&separator), if goes_on { "," } else { "" }),
                );
            }
        }
    }

    fn insert(&mut self, at: usize, text: String) {
        self.splices.push((at..at, text));
    }

    /// An entry goes with its comma and the blanks on one side, or with its line if it has that to itself.
    fn remove(&mut self, Range { mut start, mut end }: Range<usize>, comma: Option<usize>) {
        match comma {
            Some(comma) if self.text[end..comma].trim_matches(BLANKS).is_empty() => end = comma + 1,
            Some(comma) => self.splices.push((comma..comma + 1, String::new())),
            None => {}
        }
        let before = self.text[..start].trim_end_matches(BLANKS);
        let after = self.text[end..].trim_start_matches(BLANKS);
        let next_line = ["\r\n", "\n", "\r"].into_iter().find_map(|line_end| after.strip_prefix(line_end));
        match next_line {
            Some(rest) if before.ends_with(LINE_ENDS) => {
                (start, end) = (before.len(), self.text.len() - rest.len())
            }
            None if comma.is_some() || before.ends_with(LINE_ENDS) => end = self.text.len() - after.len(),
            _ => start = before.len(),
        }
        self.splices.push((start..end, String::new()));
    }

    /// What sets the entry at `start` off from the one before: a line end and its indentation, or a space or none.
    fn gap_before(&self, start: usize) -> &'a str {
        let before = self.text[..start].trim_end_matches(BLANKS);
        let line = ["\r\n", "\n", "\r"].into_iter().find_map(|line_end| before.strip_suffix(line_end));
        line.map_or(self.space, |line| &self.text[line.len()..start])
    }

    fn comma_after(&self, at: usize) -> Option<usize> {
        let mut rest = self.text[at..].trim_start();
        while let Some(after) = after_comment(rest) {
            rest = after.trim_start();
        }
        rest.starts_with(',').then(|| self.text.len() - rest.len())
    }

    /// The end of the line if only comments follow `at` on it, since those are about what is before them.
    fn end_of_line(&self, at: usize) -> usize {
        let mut rest = self.text[at..].trim_start_matches(BLANKS);
        while let Some(after) = after_comment(rest) {
            rest = after.trim_start_matches(BLANKS);
        }
        if rest.starts_with(LINE_ENDS) { self.text.len() - rest.len() } else { at }
    }

    fn printed_member(&self, key: &str, value: &Value) -> String {
        format!("{}:{}{}", quote(key), self.space, self.printed(value))
    }

    fn printed(&self, value: &Value) -> String {
        if let Some((_, spelt)) = self.gone.iter().find(|(gone, _)| *gone == value) {
            return (*spelt).to_owned();
        }
        let joined = |entries: Vec<String>| entries.join(&format!(",{}", self.space));
        match value {
            Value::Array(items) => {
                format!("[{}]", joined(items.iter().map(|item| self.printed(item)).collect()))
            }
            Value::Object(members) => {
                format!(
                    "{{{}}}",
                    joined(members.iter().map(|(key, value)| self.printed_member(key, value)).collect())
                )
            }
            plain => plain.to_string(),
        }
    }
}

/// What follows the comment that `text` starts with, if it starts with one.
fn after_comment(text: &str) -> Option<&str> {
    if let Some(comment) = text.strip_prefix("/*") {
        return Some(comment.split_once("*/")?.1);
    }
    let comment = text.strip_prefix("//")?;
    Some(&comment[comment.find(LINE_ENDS).unwrap_or(comment.len())..])
}
