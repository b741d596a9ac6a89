//! Go and Rust, which are not parsed. A description is written where its literal occurs exactly once.

use super::literal::{Splice, is_hidden, quoted};

/// Each place in `file` that holds `old` as a whole literal, with the splice that makes it `new`. There is no splice
/// where the literal is part of something else, such as a struct tag or a format string.
pub(super) fn literals(file: &str, is_rust: bool, old: &str, new: &str) -> Vec<(usize, Option<Splice>)> {
    let forms = [quoted(old), format!("`{old}`")];
    let found =
        forms.iter().take(if is_rust { 1 } else { 2 }).flat_map(|form| file.match_indices(form.as_str()));
    let place = |(at, form): (usize, &str)| {
        let before = &file[file[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        let is_formatted = ["!(", "printf("].iter().any(|call| file[..at].trim_end().ends_with(call));
        let is_whole = !before.contains('`') && !before.ends_with(['r', '#', '\\']) && !is_formatted;
        let splice = is_whole.then(|| Splice { range: at..at + form.len(), text: written(new, is_rust) });
        (!before.trim_start().starts_with("//")).then_some((at, splice))
    };
    found.filter_map(place).collect()
}

fn written(text: &str, is_rust: bool) -> String {
    let in_rust = |c: char| {
        if is_hidden(c) || matches!(c, '"' | '\\') { c.escape_default().to_string() } else { c.to_string() }
    };
    if is_rust { format!("\"{}\"", text.chars().map(in_rust).collect::<String>()) } else { quoted(text) }
}
