//! The parameters that a docstring describes, in Google's, Sphinx's or NumPy's style.

use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use toolroom_json::splice::Splices;
use toolroom_model::tool::Tool;

use super::docstring::{Docstring, has_same_words, is_tidy, section_starts};
use super::indentation::{deepened, depth, indented, margin};
use super::{Layer, Place, Refusal, Role, Stated};
use crate::write_back::code::Program;
use crate::write_back::code::print::indent_at;
use crate::write_back::edits::{Edit, Keyword};
use crate::write_back::tools::Framework;

static TITLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?im)^[ \t]*(?:(?:args|arguments|params|parameters):?[ \t]*$|:param )")
        .expect("the pattern is valid")
});
/// The first line of an entry, up to its text.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    let styles =
        r":param (?:[^:\n]+ )?(?<sphinx>\w+):|(?<numpy>\w+)(?: : [^\n]*)?$|(?<google>\w+)(?: ?\([^\n]*?\))?:";
    Regex::new(&format!(r"(?m)^([ \t]*)(?:{styles})")).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Google,
    Sphinx,
    NumPy,
}

#[derive(Clone)]
struct Entry {
    name: String,
    style: Style,
    /// Where its first line starts.
    start: usize,
    text: Range<usize>,
    /// The indentation of its first line, and of its further lines.
    indents: [String; 2],
}

/// A docstring from which the framework takes descriptions of parameters.
pub(super) struct Arguments {
    docstring: Docstring,
    /// The function's, in their order.
    parameters: Vec<String>,
    /// Where the section starts.
    title: Option<usize>,
    entries: Vec<Entry>,
    /// Whether it is certain that the framework would read a new entry.
    takes_more: bool,
}

impl Arguments {
    /// Only some versions of FastMCP read these entries, which shows in the `tool` that a run gave.
    pub(super) fn of(docstring: Docstring, tool: Option<&Tool>) -> Option<Rc<Self>> {
        let parameters: Vec<_> =
            docstring.owner.function()?.parameters.iter().map(|one| one.name.clone()).collect();
        let title = TITLE.find(docstring.value()).map(|title| title.start());
        let entries = title.map(|title| entries(docstring.value(), title, &parameters)).unwrap_or_default();
        let schema = |entry: &Entry| tool.and_then(|tool| tool.schema["properties"].get(&entry.name));
        let is_read = |entry: &Entry| {
            let text = schema(entry).and_then(|schema| schema["description"].as_str());
            text.is_some_and(|text| has_same_words(&docstring.value()[entry.text.clone()], text))
        };
        let is_shown = entries.iter().any(is_read);
        let is_certain = !matches!(docstring.framework, Framework::FastMcp | Framework::Unknown);
        let is_ignored =
            |entry: &Entry| schema(entry).is_some_and(|schema| schema.get("description").is_none());
        let is_unread = tool.is_some_and(|tool| TITLE.is_match(&tool.description))
            || !is_shown && entries.iter().any(is_ignored);
        let takes_more = is_shown || is_certain;
        (docstring.framework.reads_sections() && !is_unread)
            .then(|| Rc::new(Self { docstring, parameters, title, entries, takes_more }))
    }

    /// The flags say that no parameter has a `Field` or a note, and that this one has none.
    pub(super) fn argument(self: &Rc<Self>, name: &str, are_all_bare: bool, is_bare: bool) -> Argument {
        let is_preferred = self.takes_more && is_bare && (are_all_bare || !self.entries.is_empty());
        Argument { all: self.clone(), name: name.to_owned(), is_preferred }
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    /// A text as an entry like this one must have it.
    fn laid_out(&self, style: Style, indent: &str, text: &str) -> Option<String> {
        let joins_lines = style == Style::Sphinx
            || matches!(self.docstring.framework, Framework::LangChain { .. } | Framework::Unknown);
        let reads_back = is_tidy(text) && text.lines().all(|line| !line.starts_with(' '));
        (reads_back && !(joins_lines && text.contains('\n'))).then(|| indented(text, indent))
    }

    /// Beside the entries of the parameters around it.
    fn added(&self, name: &str, text: &str) -> Option<(Range<usize>, String)> {
        let earlier = self
            .parameters
            .iter()
            .take_while(|other| *other != name)
            .filter_map(|other| self.entry(other))
            .last();
        let Entry { style, start, text: own, indents: [first, further], .. } =
            earlier.or(self.entries.first())?;
        let text = self.laid_out(*style, further, text)?;
        let line = match style {
            Style::Google => format!("{first}{name}: {text}"),
            Style::Sphinx => format!("{first}:param {name}: {text}"),
            Style::NumPy => format!("{first}{name}\n{further}{text}"),
        };
        Some(if earlier.is_some() {
            (own.end..own.end, format!("\n{line}"))
        } else {
            (*start..*start, line + "\n")
        })
    }

    /// In Google's style, after the summary. `own` is the indentation of the line that the docstring starts in.
    fn new_section(&self, name: &str, text: &str, own: &str) -> Option<(Range<usize>, String)> {
        let value = self.docstring.value();
        let next = section_starts(value).next();
        let end = value[..next.unwrap_or(value.len())].trim_end().len();
        let is_google = next.is_none_or(|next| {
            value[next..].trim_start().lines().next().is_some_and(|title| title.ends_with(':'))
        });
        let has_room = self.docstring.body.docstring.as_ref()?.spans_lines() && end > 0 && is_google;
        let indent = margin(value).unwrap_or(own);
        let first = deepened(indent, if indent.ends_with('\t') { 8 } else { 4 });
        let text = self.laid_out(Style::Google, &deepened(&first, 4), text).filter(|_| has_room)?;
        let closing = if value[end..].contains('\n') { String::new() } else { format!("\n{indent}") };
        Some((end..end, format!("\n\n{indent}Args:\n{first}{name}: {text}{closing}")))
    }

    /// The last entry takes the title with it. LangChain refuses a docstring without that section.
    fn removed(&self, entry: &Entry) -> Option<(Range<usize>, String)> {
        let (value, title) = (self.docstring.value(), self.title?);
        let lines_before =
            value[title..entry.start].lines().filter(|line| !line.trim().starts_with("---")).count();
        let next = value[entry.text.end..].lines().nth(1).unwrap_or_default();
        let is_alone = lines_before <= 1
            && self.entries.len() == 1
            && (next.trim().is_empty() || depth(next) < depth(&entry.indents[0]));
        let start = match is_alone && entry.style != Style::Sphinx {
            true if matches!(self.docstring.framework, Framework::LangChain { .. }) => return None,
            true => value[..title].trim_end().len(),
            false => entry.start.checked_sub(1)?,
        };
        Some((start..entry.text.end, String::new()))
    }
}

fn entries(value: &str, title: usize, parameters: &[String]) -> Vec<Entry> {
    let (mut found, mut passed) = (Vec::<Entry>::new(), title);
    while let Some(head) = HEAD.captures_at(value, passed) {
        let (whole, first) = (head.get_match(), &head[1]);
        let styles = [("sphinx", Style::Sphinx), ("numpy", Style::NumPy), ("google", Style::Google)];
        let named = styles
            .into_iter()
            .find_map(|(group, style)| Some((head.name(group)?.as_str().to_owned(), style)));
        let mut lines = value[whole.end()..].split_inclusive('\n');
        let own = lines.next().map_or(0, str::len);
        let more = lines.take_while(|line| line.trim().is_empty() || depth(line) > depth(first));
        let all = &value[whole.end()..][..own + more.map(str::len).sum::<usize>()];
        passed = whole.end();
        // Other sections end the parameters, and may name them too.
        let is_beyond = |own: &Entry| own.style == Style::Google && depth(first) < depth(&own.indents[0]);
        if found.first().is_some_and(is_beyond) && !whole.as_str().to_lowercase().ends_with("args:") {
            break;
        }
        let Some((name, style)) =
            named.filter(|(name, _)| parameters.contains(name) && !all.trim().is_empty())
        else {
            continue;
        };
        let text = passed + all.len() - all.trim_start().len()..passed + all.trim_end().len();
        let step = Some(depth(first).saturating_sub(margin(value).map_or(0, depth))).filter(|&step| step > 0);
        let own_line = value[passed..text.start].rsplit_once('\n').map(|(_, indent)| indent.to_owned());
        let indents = [first.to_owned(), own_line.unwrap_or_else(|| deepened(first, step.unwrap_or(4)))];
        passed = text.end;
        found.push(Entry { name, style, start: whole.start(), text, indents });
    }
    found
}

/// One parameter's entry, which the docstring may not have yet.
#[derive(Clone)]
pub(super) struct Argument {
    all: Rc<Arguments>,
    name: String,
    is_preferred: bool,
}

impl Argument {
    pub(super) fn says(&self, text: &str) -> bool {
        let value = self.all.docstring.value();
        self.all.entry(&self.name).is_some_and(|entry| has_same_words(&value[entry.text.clone()], text))
    }
}

impl Layer for Argument {
    fn place(&self) -> Place {
        let Place { node: (file, start, end), .. } = self.all.docstring.place();
        let bytes = self
            .all
            .entry(&self.name)
            .map_or(start..end, |entry| start + entry.text.start..start + entry.text.end);
        Place { node: (file, bytes.start, bytes.end), part: self.name.clone() }
    }

    fn role(&self) -> Role {
        if self.is_preferred { Role::Preferred } else { Role::Own }
    }

    fn stated(&self, _: &Program, keyword: &Keyword) -> Option<Stated> {
        self.all.entry(&self.name).filter(|_| keyword.is_description())?;
        let own = self.clone();
        Some(Stated::Prose(Box::new(move |text| own.says(text))))
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (all, new) = (&self.all, edit.texts().1);
        let file = program.text(all.docstring.owner.file);
        let literal =
            all.docstring.body.docstring.as_ref().filter(|_| edit.keyword.is_description()).ok_or(None)?;
        let change = match all.entry(&self.name) {
            Some(entry) if new.is_empty() => all.removed(entry),
            Some(entry) => {
                all.laid_out(entry.style, &entry.indents[1], new).map(|text| (entry.text.clone(), text))
            }
            None if !self.is_preferred => return Err(None),
            None if all.title.is_some() => all.added(&self.name, new),
            None => all.new_section(&self.name, new, indent_at(file, literal.range.start)),
        };
        change
            .and_then(|(part, text)| literal.replace_part(file, part, &text))
            .ok_or(Some(all.docstring.limitation()))
    }
}
