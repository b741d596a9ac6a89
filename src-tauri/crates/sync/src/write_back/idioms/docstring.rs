//! Python's docstrings. Each framework takes a tool's description from one in its own way.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use toolroom_json::splice::Splices;

use super::indentation::{dedented, depth, indented, margin, trimmed, without_common_indent};
use super::{Layer, Place, Refusal, Role, Stated};
use crate::write_back::code::literal::{is_hidden, line_end};
use crate::write_back::code::print::{end_of_line, indent_at, line_start};
use crate::write_back::code::syntax::{Body, Kind};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};
use crate::write_back::tools::Framework;

/// A line that one of the docstring parsers takes for the start of a section, with what follows it.
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    let words = "args|arguments|params|parameters|attributes|returns?|yields?|raises|exceptions?|examples?|notes?|warnings?";
    let pattern = format!(
        r"(?im)^[ \t]*(?:(?:keyword |other )?(?:{words}):|:\w+[^:\n]*:|@param|\w[\w ]*\n[ \t]*-{{3,}})"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Of a function or a class, which may have none yet.
#[derive(Clone)]
pub(crate) struct Docstring {
    pub(super) owner: Found,
    pub(super) body: Body,
    pub(super) framework: Framework,
}

/// Makes a description of a whole docstring.
type Reading = fn(&str) -> String;

impl Framework {
    /// The ways in which it may take a docstring whole. Each depends on whether Python has dedented it.
    fn whole_readings(self) -> &'static [Reading] {
        // The first two are the MCP SDK's, and the others LangChain's.
        const ALL: &[Reading] = &[
            |doc| doc.to_owned(),
            dedented,
            |doc| without_common_indent(doc).trim().to_owned(),
            |doc| without_common_indent(&dedented(doc)).trim().to_owned(),
        ];
        match self {
            Self::McpSdk => &ALL[..2],
            Self::LangChain { parses_docstring: false } => &ALL[2..],
            Self::Unknown => ALL,
            _ => &[],
        }
    }

    pub(super) fn reads_sections(self) -> bool {
        !matches!(self, Self::McpSdk | Self::Pydantic | Self::LangChain { parses_docstring: false })
    }
}

impl Layer for Docstring {
    fn place(&self) -> Place {
        let bytes = self.body.docstring.as_ref().map_or(&self.owner.range, |literal| &literal.range);
        Place { node: (self.owner.file, bytes.start, bytes.end), part: String::new() }
    }

    fn role(&self) -> Role {
        if self.framework == Framework::Pydantic { Role::Own } else { Role::Preferred }
    }

    fn stated(&self, _: &Program, keyword: &Keyword) -> Option<Stated> {
        let own = self.clone();
        let is_stated = keyword.is_description() && !self.value().trim().is_empty();
        is_stated.then(|| Stated::Prose(Box::new(move |text| own.gives(text))))
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (file, (old, new)) = (program.text(self.owner.file), edit.texts());
        let written = match &self.body.docstring {
            _ if !edit.keyword.is_description() => return Err(None),
            None => self.add(file, new),
            Some(_) if new.is_empty() => {
                return self.remove(file).ok_or(Some("The docstring cannot be removed"));
            }
            Some(literal) => self.describe(file, old, new, indent_at(file, literal.range.start)),
        };
        written.ok_or(Some(self.limitation()))
    }
}

impl Docstring {
    pub(crate) fn of(owner: &Found, framework: Framework) -> Self {
        let body = match &owner.kind {
            Kind::Function(function) => function.body.clone(),
            Kind::Class(class) => class.body.clone(),
            _ => Body::default(),
        };
        Self { owner: owner.clone(), body, framework }
    }

    pub(super) fn value(&self) -> &str {
        self.body.docstring.as_ref().map_or("", |literal| &literal.value)
    }

    /// Why a text would not read back from here.
    pub(super) fn limitation(&self) -> &'static str {
        match self.framework {
            Framework::Unknown => {
                "The code does not show which framework reads this docstring, and some would not read this text back"
            }
            _ => "The framework would not read this text back from a docstring",
        }
    }

    /// Only one plain line reads the same in every framework and every Python.
    fn add(&self, file: &str, new: &str) -> Option<Splices> {
        let is_plain =
            is_tidy(new) && !new.contains(['\n', '"', '\\']) && section_starts(new).next().is_none();
        let at = self.body.first_line.filter(|_| is_plain)?;
        let indent = indent_at(file, self.body.statements.first()?.start);
        Some(Splices::one(at..at, format!("{indent}\"\"\"{new}\"\"\"{}", line_end(file))))
    }

    /// It stays if it has sections that the framework reads, or is all of the body. LangChain requires one.
    fn remove(&self, file: &str) -> Option<Splices> {
        let is_needed = matches!(self.framework, Framework::LangChain { .. } | Framework::Unknown)
            || self.framework.reads_sections() && section_starts(self.value()).next().is_some();
        let [own, next, ..] = &self.body.statements[..] else { return None };
        let end = end_of_line(file, own.end) + line_end(file).len();
        let has_lines = self.body.first_line.is_some() && end <= next.start;
        (has_lines && !is_needed).then(|| Splices::one(line_start(file, own.start)..end, String::new()))
    }

    /// Whether the framework makes `description` of it. Some of them reflow the text.
    fn gives(&self, description: &str) -> bool {
        !self.whole_readings(description).is_empty() || self.summary(description).is_some()
    }

    /// Those of the framework's whole readings that give `description`.
    fn whole_readings(&self, description: &str) -> Vec<Reading> {
        self.framework
            .whole_readings()
            .iter()
            .copied()
            .filter(|read| read(self.value()) == description)
            .collect()
    }

    /// The part that says `description`: all of it, or what comes before a section.
    fn summary(&self, description: &str) -> Option<Range<usize>> {
        let (value, description) = (self.value(), without_returns(description).0);
        let ends = section_starts(value).filter(|_| self.framework.reads_sections()).chain([value.len()]);
        let end = ends
            .filter(|_| self.framework != Framework::McpSdk)
            .find(|&end| has_same_words(&value[..end], description))?;
        Some(trimmed(&value[..end]))
    }

    /// `own` is the indentation of the line that the docstring starts in.
    fn describe(&self, file: &str, old: &str, new: &str, own: &str) -> Option<Splices> {
        let in_place = |indent: &str| self.describe_in_place(file, old, new, indent);
        // Python before 3.13 keeps the indentation, so some frameworks need lines without any. A keyword is better.
        let has_own_indent = margin(new).is_some_and(|margin| !margin.is_empty());
        in_place(margin(self.value()).unwrap_or(own))
            .or_else(|| in_place("").filter(|_| has_own_indent || self.framework.keyword().is_none()))
    }

    /// There is none unless `new` comes back in every way in which `old` may have been read.
    fn describe_in_place(&self, file: &str, old: &str, new: &str, indent: &str) -> Option<Splices> {
        let (value, whole) = (self.value(), self.whole_readings(old));
        let is_parsed = match self.framework {
            Framework::McpSdk | Framework::LangChain { parses_docstring: false } => false,
            _ => whole.is_empty() || dedented(value).trim() == old,
        };
        let (part, text) = match is_parsed {
            true => (self.summary(old)?, without_returns(new).0),
            false if whole.is_empty() => return None,
            false => (if old == old.trim() { trimmed(value) } else { 0..value.len() }, new),
        };
        // After a single line, Python has no indentation to measure, and keeps that of the closing quotes.
        let is_one_line = is_parsed
            && part == trimmed(value)
            && !value[..part.start].contains('\n')
            && !text.contains('\n');
        let part = if is_one_line { part.start..value.len() } else { part };
        let written = indented(text, indent) + if text.ends_with('\n') { indent } else { "" };
        let with = |text: &str| [&value[..part.start], text, &value[part.end..]].concat();
        // The rest must be left as it would be around a summary of one word.
        let is_parsed_back = || {
            without_returns(old).1 == without_returns(new).1
                && self.keeps_summary(old, text)
                && dedented(&with(&written)).trim() == dedented(&with("\0")).replacen('\0', text, 1).trim()
        };
        let reads_back =
            whole.iter().all(|read| read(&with(&written)) == new) && (!is_parsed || is_parsed_back());
        self.body.docstring.as_ref().filter(|_| reads_back)?.replace_part(file, part, &written)
    }

    /// Whether the framework's parser, which gave `old`, leaves this summary as it is.
    fn keeps_summary(&self, old: &str, summary: &str) -> bool {
        // LangChain joins paragraphs, and Anthropic puts one blank line after the first.
        let suits_langchain = !summary.contains("\n\n");
        let suits_anthropic = summary.split_once('\n').is_none_or(|(_, rest)| {
            rest.strip_prefix('\n').is_some_and(|rest| !rest.starts_with([' ', '\n']))
        });
        let keeps_lines = match self.framework {
            Framework::LangChain { .. } => suits_langchain,
            Framework::Anthropic => suits_anthropic,
            // A decorator would say so if LangChain parsed the docstring.
            Framework::Unknown => {
                let is_decorated =
                    self.owner.function().is_some_and(|function| !function.decorators.is_empty());
                suits_anthropic && (suits_langchain || is_decorated || old.contains("\n\n"))
            }
            _ => true,
        };
        is_tidy(summary)
            && keeps_lines
            && !(self.framework.reads_sections() && section_starts(summary).next().is_some())
    }
}

/// Besides the known words, griffe takes any title with a colon for a section if an indented line follows.
pub(super) fn section_starts(text: &str) -> impl Iterator<Item = usize> {
    let lines: Vec<_> = text
        .split_inclusive('\n')
        .scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)))
        .collect();
    let margin = margin(text).map_or(0, depth);
    let opens =
        |pair: &&[(usize, &str)]| pair[0].1.contains(':') && depth(pair[1].1) > depth(pair[0].1).max(margin);
    let titles = lines.windows(2).filter(opens).map(|pair| pair[0].0);
    let starts: std::collections::BTreeSet<_> =
        SECTION.find_iter(text).map(|found| found.start()).chain(titles).collect();
    starts.into_iter()
}

/// If a docstring has `Returns`, pydantic-ai puts the summary in tags and that section after it.
fn without_returns(description: &str) -> (&str, &str) {
    description
        .strip_prefix("<summary>")
        .and_then(|rest| rest.split_once("</summary>"))
        .unwrap_or((description, ""))
}

pub(super) fn has_same_words(a: &str, b: &str) -> bool {
    a.split_whitespace().eq(b.split_whitespace())
}

/// Whether the text has nothing that a docstring's reader would trim or take for a line end.
pub(super) fn is_tidy(text: &str) -> bool {
    let is_tidy_line = |line: &str| line == line.trim_end() && !line.contains(is_hidden);
    !text.is_empty() && text == text.trim() && text.split('\n').all(is_tidy_line)
}
