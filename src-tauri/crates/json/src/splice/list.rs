//! Adds and removes the entries of a list in brackets, in the layout of those beside them.

use std::ops::Range;

use super::Splices;

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// Entries between brackets and commas, as JSON has them and as code has its literals and arguments.
pub struct List<'a> {
    pub text: &'a str,
    /// What starts a comment that ends with its line.
    pub comment: &'static str,
    /// The opening bracket.
    pub open: usize,
    pub entries: Vec<Range<usize>>,
}

impl List<'_> {
    /// Adds an entry after the first `count`.
    pub fn insert(&self, count: usize, entry: String) -> Splices {
        let (mut entries, mut leaders) = (self.entries_without(None), Vec::new());
        count.checked_sub(1).map_or(&mut leaders, |before| &mut entries[before].followers).push(entry);
        self.laid_out(&leaders, &entries)
    }

    pub fn remove(&self, index: usize) -> Splices {
        // A closing bracket that follows the last entry moves up with it, as Go requires.
        if let [.., before, last] = &self.entries[..]
            && index + 1 == self.entries.len()
            && self.text[before.end..last.start].trim() == ","
            && self.text[last.end..].starts_with([')', ']', '}'])
        {
            return Splices::one(before.end..last.end, String::new());
        }
        self.laid_out(&[], &self.entries_without(Some(index)))
    }

    fn entries_without(&self, gone: Option<usize>) -> Vec<Entry> {
        self.entries
            .iter()
            .enumerate()
            .map(|(index, range)| Entry::new(range.clone(), Some(index) != gone))
            .collect()
    }

    fn laid_out(&self, leaders: &[String], entries: &[Entry]) -> Splices {
        let mut splices = Splices::default();
        Layout { text: self.text, space: " ", comment: self.comment, splices: &mut splices }
            .lay_out(self.open, leaders, entries);
        splices
    }
}

/// A member or an item as the text has it.
pub(super) struct Entry {
    range: Range<usize>,
    pub(super) stays: bool,
    /// The new entries that come after it.
    pub(super) followers: Vec<String>,
}

impl Entry {
    pub(super) fn new(range: Range<usize>, stays: bool) -> Self {
        Self { range, stays, followers: Vec::new() }
    }
}

pub(super) struct Layout<'a, 's> {
    pub(super) text: &'a str,
    /// What the text has after a comma.
    pub(super) space: &'static str,
    pub(super) comment: &'static str,
    pub(super) splices: &'s mut Splices,
}

impl<'a> Layout<'a, '_> {
    /// Removes and adds the entries of the container that opens at `open`, with the commas that this needs.
    /// `leaders` are the new entries that come before all others.
    pub(super) fn lay_out(&mut self, open: usize, leaders: &[String], entries: &[Entry]) {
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
                (Some(comma), false) => self.splices.replace(comma..comma + 1, String::new()),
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
        self.splices.replace(at..at, text);
    }

    /// An entry goes with its comma and the blanks on one side, or with its line if it has that to itself.
    fn remove(&mut self, Range { mut start, mut end }: Range<usize>, comma: Option<usize>) {
        match comma {
            Some(comma) if self.text[end..comma].trim_matches(BLANKS).is_empty() => end = comma + 1,
            Some(comma) => self.splices.replace(comma..comma + 1, String::new()),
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
        self.splices.replace(start..end, String::new());
    }

    /// What sets the entry at `start` off from the one before: a line end and its indentation, or a space or none.
    fn gap_before(&self, start: usize) -> &'a str {
        let before = self.text[..start].trim_end_matches(BLANKS);
        let line = ["\r\n", "\n", "\r"].into_iter().find_map(|line_end| before.strip_suffix(line_end));
        line.map_or(self.space, |line| &self.text[line.len()..start])
    }

    fn comma_after(&self, at: usize) -> Option<usize> {
        let mut rest = self.text[at..].trim_start();
        while let Some(after) = self.after_comment(rest) {
            rest = after.trim_start();
        }
        rest.starts_with(',').then(|| self.text.len() - rest.len())
    }

    /// The end of the line if only comments follow `at` on it, since those are about what is before them.
    fn end_of_line(&self, at: usize) -> usize {
        let mut rest = self.text[at..].trim_start_matches(BLANKS);
        while let Some(after) = self.after_comment(rest) {
            rest = after.trim_start_matches(BLANKS);
        }
        if rest.starts_with(LINE_ENDS) { self.text.len() - rest.len() } else { at }
    }

    /// What follows the comment that `text` starts with, if it starts with one.
    fn after_comment(&self, text: &'a str) -> Option<&'a str> {
        if let Some(comment) = text.strip_prefix("/*") {
            return Some(comment.split_once("*/")?.1);
        }
        let comment = text.strip_prefix(self.comment)?;
        Some(&comment[comment.find(LINE_ENDS).unwrap_or(comment.len())..])
    }
}
