//! Python's docstrings. Each framework takes a tool's and its parameters' descriptions from one in its own way.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::literal::{self, Literal, Splice, is_hidden};

/// A line that one of the docstring parsers takes for the start of a section, with what follows it.
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    let words = "args|arguments|params|parameters|attributes|returns?|yields?|raises|exceptions?|examples?|notes?|warnings?";
    let pattern = format!(
        r"(?im)^[ \t]*(?:(?:keyword |other )?(?:{words}):|:\w+[^:\n]*:|@param|\w[\w ]*\n[ \t]*-{{3,}})"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Framework {
    FastMcp,
    McpSdk,
    Agents,
    LangChain {
        parses_docstring: bool,
    },
    PydanticAi,
    Anthropic,
    /// The docstring is a model's, and describes its schema.
    Pydantic,
    /// The file gets its decorator from another, so a text must read the same in all of them.
    Unknown,
}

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
    indent: Option<usize>,
}

impl Framework {
    pub(super) fn imported_by(file: &str) -> Self {
        let imported = |line: &str| {
            let module = line.strip_prefix("from ").or(line.strip_prefix("import "))?.split(' ').next()?;
            Some(match module.split('.').next()? {
                "fastmcp" => Self::FastMcp,
                "mcp" if line.contains("FastMCP") || line.contains("MCPServer") => Self::McpSdk,
                "agents" => Self::Agents,
                "langchain" | "langchain_core" => Self::LangChain { parses_docstring: false },
                "pydantic_ai" => Self::PydanticAi,
                _ => return None,
            })
        };
        let mut all = file.lines().filter_map(imported);
        all.next().filter(|&first| all.all(|other| other == first)).unwrap_or(Self::Unknown)
    }

    /// That of a function, in a file that imports `self`.
    pub(super) fn of_decorator(self, decorator: &str) -> Self {
        match (decorator.split('(').next().unwrap_or_default().rsplit('.').next(), self) {
            (Some("function_tool"), _) => Self::Agents,
            (Some("beta_tool" | "beta_async_tool"), _) => Self::Anthropic,
            (Some("tool_plain"), _) => Self::PydanticAi,
            _ if decorator.contains("parse_docstring=True") => Self::LangChain { parses_docstring: true },
            _ => self,
        }
    }

    fn reads_sections(self) -> bool {
        !matches!(self, Self::McpSdk | Self::Pydantic | Self::LangChain { parses_docstring: false })
    }

    /// Whether a parameter's text in the docstring wins over its annotation.
    pub(super) fn prefers_docstring(self) -> bool {
        matches!(self, Self::Agents | Self::LangChain { .. })
    }
}

impl Docstring {
    fn value(&self) -> &str {
        self.literal.as_ref().map_or("", |literal| &literal.value)
    }

    /// Whether the framework makes `description` of it. Some of them reflow the text.
    pub(super) fn gives(&self, description: &str) -> bool {
        self.is_taken_raw(description) || self.summary(description).is_some()
    }

    /// The MCP SDK takes `__doc__` as it is, which Python dedents from 3.13 on.
    fn is_taken_raw(&self, description: &str) -> bool {
        matches!(self.framework, Framework::McpSdk | Framework::Unknown)
            && (self.value() == description || dedented(self.value()) == description)
    }

    /// The part that says `description`: all of it, or what comes before a section.
    fn summary(&self, description: &str) -> Option<Range<usize>> {
        let (value, description) = (self.value(), without_returns(description).0);
        let ends = section_starts(value).filter(|_| self.framework.reads_sections()).chain([value.len()]);
        let end = ends
            .filter(|_| self.framework != Framework::McpSdk)
            .find(|&end| has_same_words(&value[..end], description))?;
        Some(
            (value.len() - value.trim_start().len()).min(value[..end].trim_end().len())
                ..value[..end].trim_end().len(),
        )
    }

    /// Writes into the docstring if the text will read back from there, and otherwise into the decorator.
    pub(super) fn describe(&self, file: &str, old: &str, new: &str) -> Option<Splice> {
        self.describe_in_place(file, old, new).or_else(|| {
            let KeywordPlace { at, around: [before, after] } =
                *self.keyword.as_ref().filter(|_| !new.is_empty())?;
            let keyword =
                if self.framework == Framework::Agents { "description_override" } else { "description" };
            Some(Splice { range: at..at, text: format!("{before}{keyword}={}{after}", literal::quoted(new)) })
        })
    }

    fn describe_in_place(&self, file: &str, old: &str, new: &str) -> Option<Splice> {
        let (literal, value) = (self.literal.as_ref().filter(|_| !old.is_empty())?, self.value());
        let line =
            &file[file[..literal.range.start].rfind('\n').map_or(0, |end| end + 1)..literal.range.start];
        let indent = margin(value).unwrap_or(line.len() - line.trim_start().len());
        let ((_, returns), (summary, new_returns)) = (without_returns(old), without_returns(new));
        let is_flush =
            margin(summary).is_none_or(|margin| margin == 0) && !new.starts_with(' ') && !new.contains('\t');
        let is_summary = || returns == new_returns && is_flush && self.reads_back(summary);
        if !self.is_taken_raw(old) {
            return literal.replace_part(
                file,
                self.summary(old).filter(|_| is_summary())?,
                &indented(summary, indent),
            );
        }
        let text = match (value == old, dedented(value) == old) {
            _ if self.summary(old).is_some() && !value.contains('\n') && !is_summary() => return None,
            (true, false) => new.to_owned(),
            _ if !is_flush => return None,
            // Which Python reads it is not known, and lines without indentation read the same in all.
            (true, true) => new.to_owned(),
            _ => indented(new, indent) + &" ".repeat(if new.ends_with('\n') { indent } else { 0 }),
        };
        literal.replace_part(file, 0..value.len(), &text)
    }

    fn reads_back(&self, summary: &str) -> bool {
        let keeps_lines = match self.framework {
            Framework::LangChain { parses_docstring: true } => !summary.contains("\n\n"),
            // It puts one blank line after the first.
            Framework::Anthropic => summary.split_once('\n').is_none_or(|(_, rest)| {
                rest.strip_prefix('\n').is_some_and(|rest| !rest.starts_with([' ', '\n']))
            }),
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
            r"(?m)^( *)(?:(?<sphinx>:param (?:[^:\n]+ )?{name}:)|{name}(?: ?\([^\n]*?\))?:|{name}(?: : [^\n]*)?$)\s*"
        );
        let first = section_starts(value).next().filter(|_| self.framework.reads_sections())?;
        let found = Regex::new(&styles).ok()?.captures_at(value, first)?;
        let (own, start) = (found[1].len(), found.get(0)?.end());
        let mut lines = value[start..].split_inclusive('\n');
        let first_line = lines.next()?.len();
        let more: usize =
            lines.take_while(|line| line.trim().is_empty() || indentation(line) > own).map(str::len).sum();
        let keeps_lines = found.name("sphinx").is_none()
            && !matches!(self.framework, Framework::LangChain { .. } | Framework::Unknown);
        let step = Some(own - margin(value).unwrap_or(0).min(own)).filter(|&step| step > 0).unwrap_or(4);
        Some(Entry {
            text: start..value[..start + first_line + more].trim_end().len(),
            indent: keeps_lines.then_some(own + step),
        })
    }

    pub(super) fn entry_says(&self, entry: &Entry, description: &str) -> bool {
        has_same_words(&self.value()[entry.text.clone()], description)
    }

    pub(super) fn describe_entry(&self, file: &str, entry: &Entry, new: &str) -> Option<Splice> {
        let indent = if new.contains('\n') { entry.indent? } else { 0 };
        let reads_back = is_tidy(new) && new.lines().all(|line| !line.starts_with(' '));
        self.literal.as_ref().filter(|_| reads_back)?.replace_part(
            file,
            entry.text.clone(),
            &indented(new, indent),
        )
    }
}

/// Besides the known words, griffe takes any title with a colon for a section if an indented line follows.
fn section_starts(text: &str) -> impl Iterator<Item = usize> {
    let lines: Vec<_> = text
        .split_inclusive('\n')
        .scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)))
        .collect();
    let opens = |pair: &&[(usize, &str)]| {
        pair[0].1.contains(':')
            && indentation(pair[1].1) > indentation(pair[0].1).max(margin(text).unwrap_or(0))
    };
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

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The least indentation of the lines after the first.
fn margin(text: &str) -> Option<usize> {
    text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indentation).min()
}

fn dedented(text: &str) -> String {
    let margin = margin(text).unwrap_or(0);
    let line = |(index, line): (usize, &str)| {
        line[indentation(line).min(if index == 0 { usize::MAX } else { margin })..].to_owned()
    };
    text.split_inclusive('\n').enumerate().map(line).collect()
}

fn indented(text: &str, indent: usize) -> String {
    let line =
        |(index, line): (usize, &str)| " ".repeat(if index == 0 || line == "\n" { 0 } else { indent }) + line;
    text.split_inclusive('\n').enumerate().map(line).collect()
}
