//! Indentation as Python's readers of docstrings measure and remove it. They count a tab up to the next eighth column.

use std::ops::Range;

const TAB: usize = 8;

/// Where the text is, without the white space around it.
pub(super) fn trimmed(text: &str) -> Range<usize> {
    let end = text.trim_end().len();
    end - text.trim().len()..end
}

/// The spaces and tabs that a line starts with.
pub(super) fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The columns of a line's indentation.
pub(super) fn depth(line: &str) -> usize {
    indent_of(line)
        .chars()
        .fold(0, |column, c| if c == '\t' { column + TAB - column % TAB } else { column + 1 })
}

/// The least indentation of the lines after the first.
pub(super) fn margin(text: &str) -> Option<&str> {
    text.lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(indent_of)
        .min_by_key(|indent| depth(indent))
}

/// `indent` with so many more columns, in tabs if it ends with one and they fit.
pub(super) fn deepened(indent: &str, columns: usize) -> String {
    let tabs = if indent.ends_with('\t') { columns / TAB } else { 0 };
    format!("{indent}{}{}", "\t".repeat(tabs), " ".repeat(columns - tabs * TAB))
}

/// Puts `indent` before each line after the first, unless it is empty.
pub(super) fn indented(text: &str, indent: &str) -> String {
    let line =
        |(index, line): (usize, &str)| [if index == 0 || line == "\n" { "" } else { indent }, line].concat();
    text.split_inclusive('\n').enumerate().map(line).collect()
}

/// As `inspect.cleandoc` has a docstring, but with its empty lines. From Python 3.13 on, this is `__doc__`.
pub(super) fn dedented(text: &str) -> String {
    let margin = margin(text).map_or(0, depth);
    let line = |(index, line): (usize, &str)| {
        let mut expanded = String::new();
        for (number, part) in line.split('\t').enumerate() {
            let gap = if number == 0 { 0 } else { TAB - expanded.chars().count() % TAB };
            expanded.extend([&" ".repeat(gap), part]);
        }
        expanded.split_off(depth(line).min(if index == 0 { usize::MAX } else { margin }))
    };
    text.split_inclusive('\n').enumerate().map(line).collect()
}

/// As `textwrap.dedent` has it. The first line counts too, and a tab is never the same as spaces.
pub(super) fn without_common_indent(text: &str) -> String {
    fn shared<'a>(a: &'a str, b: &'a str) -> &'a str {
        &a[..a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()]
    }
    let is_blank = |line: &str| indent_of(line) == line;
    let common =
        text.split('\n').filter(|line| !is_blank(line)).map(indent_of).reduce(shared).unwrap_or_default();
    let lines = text.split('\n').map(|line| if is_blank(line) { "" } else { &line[common.len()..] });
    lines.collect::<Vec<_>>().join("\n")
}
