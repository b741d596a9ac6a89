//! Rust, which is not parsed, and Go in a form that is not known. A description is written where its literal occurs once.

use std::ops::Range;

use toolroom_json::splice::Splices;

use super::{Layer, Place, Refusal, Stated};
use crate::write_back::code::Program;
use crate::write_back::code::literal::{is_hidden, quoted};
use crate::write_back::code::print::line_start;
use crate::write_back::edits::{Edit, Keyword};

pub(crate) struct Occurrence {
    file: usize,
    range: Range<usize>,
    text: String,
    is_rust: bool,
    obstacle: Refusal,
}

impl Occurrence {
    /// The first literal with this text in `files`, outside comments.
    pub(crate) fn of(program: &Program, files: &[usize], text: &str) -> Option<Self> {
        let mut all = Vec::new();
        for &file in files {
            let (code, is_rust) = (program.text(file), program.language(file).is_none());
            let forms = [spelt(text, is_rust), format!("`{text}`")];
            for (at, form) in forms
                .iter()
                .take(if is_rust { 1 } else { 2 })
                .flat_map(|form| code.match_indices(form.as_str()))
            {
                let before = &code[line_start(code, at)..at];
                let is_formatted = ["!(", "printf("].iter().any(|call| code[..at].trim_end().ends_with(call));
                let is_part = before.contains('`') || before.ends_with(['r', '#', '\\']) || is_formatted;
                let obstacle =
                    is_part.then_some("The text is part of a struct tag, a raw string or a format string");
                let occurrence =
                    Self { file, range: at..at + form.len(), text: text.to_owned(), is_rust, obstacle };
                all.extend((!before.trim_start().starts_with("//")).then_some(occurrence));
            }
        }
        let repeated =
            (all.len() > 1).then_some("The text occurs several times, so which one counts is unclear");
        all.into_iter().next().map(|first| Self { obstacle: repeated.or(first.obstacle), ..first })
    }
}

impl Layer for Occurrence {
    fn place(&self) -> Place {
        Place { node: (self.file, self.range.start, self.range.end), part: String::new() }
    }

    fn stated(&self, _: &Program, keyword: &Keyword) -> Option<Stated> {
        let own = self.text.clone();
        keyword.is_description().then(|| Stated::Prose(Box::new(move |text| own == text)))
    }

    fn write(&self, _: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        match (self.obstacle, edit.texts().1) {
            (_, new) if new.is_empty() || !edit.keyword.is_description() => Err(None),
            (None, new) => Ok(Splices::one(self.range.clone(), spelt(new, self.is_rust))),
            (obstacle, _) => Err(obstacle),
        }
    }
}

fn spelt(text: &str, is_rust: bool) -> String {
    let in_rust = |c: char| {
        if is_hidden(c) || matches!(c, '"' | '\\') { c.escape_default().to_string() } else { c.to_string() }
    };
    if is_rust { format!("\"{}\"", text.chars().map(in_rust).collect::<String>()) } else { quoted(text) }
}
