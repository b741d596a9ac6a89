//! Python's docstrings. Each framework takes a tool's and its parameters' descriptions from one in its own way.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::framework::Framework;
use super::indentation::{dedented, deepened, depth, indent_of, indented, margin, without_common_indent};
use super::literal::{self, Literal, Splice, is_hidden};

/// A line that one of the docstring parsers takes for the start of a section, with what follows it.
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    let words = "args|arguments|params|parameters|attributes|returns?|yields?|raises|exceptions?|examples?|notes?|warnings?";
    let pattern = format!(
        r"(?im)^[ \t]*(?:(?:keyword |other )?(?:{words}):|:\w+[^:\n]*:|@param|\w[\w ]*\n[ \t]*-{{3,}})"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) struct Docstring {
    /// Of the function or the class.
    pub(super) at: usize,
    pub(super) literal: Option<Literal>,
    pub(super) framework: Framework,
    pub(super) parameters: Vec<String>,
    pub(super) keyword: Option<KeywordPlace>,
}

/// Where the function's decorator can take a description, which wins over the docstring.
pub(super) struct KeywordPlace {
    pub(super) at: usize,
    pub(super) around: [&'static str; 2],
}

/// One parameter's text in a docstring.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) text: Range<usize>,
    /// The indentation of its further lines, unless the framework would join them into one.
    indent: Option<String>,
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

    fn reads_sections(self) -> bool {
        !matches!(self, Self::McpSdk | Self::Pydantic | Self::LangChain { parses_docstring: false })
    }
}

impl Docstring {
    fn value(&self) -> &str {
        self.literal.as_ref().map_or("", |literal| &literal.value)
    }

    /// Whether the framework makes `description` of it. Some of them reflow the text.
    pub(super) fn gives(&self, description: &str) -> bool {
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

    /// Writes into the docstring if the text will read back from there, and otherwise into the decorator.
    pub(super) fn describe(&self, file: &str, old: &str, new: &str) -> Option<Splice> {
        let in_decorator = || {
            let KeywordPlace { at, around: [before, after] } =
                *self.keyword.as_ref().filter(|_| !new.is_empty())?;
            let text = format!("{before}{}={}{after}", self.framework.keyword()?, literal::quoted(new));
            Some(Splice { range: at..at, text })
        };
        let literal = self.literal.as_ref().filter(|_| !old.is_empty());
        let Some(literal) = literal else { return in_decorator() };
        let line = file[..literal.range.start].rsplit('\n').next().unwrap_or_default();
        let in_place = |indent: &str| self.describe_in_place(file, old, new, indent);
        // Python before 3.13 keeps the indentation, so some frameworks need lines without any. That is the last resort.
        let has_own_indent = margin(new).is_some_and(|margin| !margin.is_empty());
        in_place(margin(self.value()).unwrap_or(indent_of(line)))
            .or_else(|| in_place("").filter(|_| has_own_indent))
            .or_else(in_decorator)
            .or_else(|| in_place(""))
    }

    /// There is none unless `new` comes back in every way in which `old` may have been read.
    fn describe_in_place(&self, file: &str, old: &str, new: &str, indent: &str) -> Option<Splice> {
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
        self.literal.as_ref().filter(|_| reads_back)?.replace_part(file, part, &written)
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
                suits_anthropic && (suits_langchain || self.keyword.is_some() || old.contains("\n\n"))
            }
            _ => true,
        };
        is_tidy(summary)
            && keeps_lines
            && !(self.framework.reads_sections() && section_starts(summary).next().is_some())
    }

    /// A parameter's text, in Google's, Sphinx's or NumPy's style.
    pub(super) fn entry(&self, parameter: &str) -> Option<Entry> {
        let (value, name) = (self.value(), regex::escape(parameter));
        let styles = format!(
            r"(?m)^([ \t]*)(?:(?<sphinx>:param (?:[^:\n]+ )?{name}:)|{name}(?: ?\([^\n]*?\))?:|{name}(?: : [^\n]*)?$)\s*"
        );
        let first = section_starts(value).next().filter(|_| self.framework.reads_sections())?;
        let found = Regex::new(&styles).ok()?.captures_at(value, first)?;
        let (own, start) = (&found[1], found.get(0)?.end());
        let mut lines = value[start..].split_inclusive('\n');
        let first_line = lines.next()?.len();
        let more: usize =
            lines.take_while(|line| line.trim().is_empty() || depth(line) > depth(own)).map(str::len).sum();
        let keeps_lines = found.name("sphinx").is_none()
            && !matches!(self.framework, Framework::LangChain { .. } | Framework::Unknown);
        let step = depth(own).saturating_sub(margin(value).map_or(0, depth));
        let indent = match found[0].rsplit_once('\n') {
            // The text would be the next entry's, since this one has none.
            Some((_, indent)) if depth(indent) <= depth(own) => return None,
            Some((_, indent)) => indent.to_owned(),
            None => deepened(own, if step > 0 { step } else { 4 }),
        };
        Some(Entry {
            text: start..value[..start + first_line + more].trim_end().len(),
            indent: keeps_lines.then_some(indent),
        })
    }

    pub(super) fn entry_says(&self, entry: &Entry, description: &str) -> bool {
        has_same_words(&self.value()[entry.text.clone()], description)
    }

    pub(super) fn describe_entry(&self, file: &str, entry: &Entry, new: &str) -> Option<Splice> {
        let indent = if new.contains('\n') { entry.indent.as_deref()? } else { "" };
        let reads_back = is_tidy(new) && new.lines().all(|line| !line.starts_with(' '));
        self.literal.as_ref().filter(|_| reads_back)?.replace_part(
            file,
            entry.text.clone(),
            &indented(new, indent),
        )
    }
}

/// Where the text is, without the white space around it.
fn trimmed(text: &str) -> Range<usize> {
    let end = text.trim_end().len();
    end - text.trim().len()..end
}

/// Besides the known words, griffe takes any title with a colon for a section if an indented line follows.
fn section_starts(text: &str) -> impl Iterator<Item = usize> {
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

fn has_same_words(a: &str, b: &str) -> bool {
    a.split_whitespace().eq(b.split_whitespace())
}

/// Whether the text has nothing that a docstring's reader would trim or take for a line end.
fn is_tidy(text: &str) -> bool {
    let is_tidy_line = |line: &str| line == line.trim_end() && !line.contains(is_hidden);
    !text.is_empty() && text == text.trim() && text.split('\n').all(is_tidy_line)
}
