//! The expression that gives a description: literals, the constants and helpers that lead to them, and templates.

use std::ops::Range;

use toolroom_json::splice::Splices;

use super::indentation::{dedented, indented, margin, trimmed, without_common_indent};
use super::{Place, Refusal};
use crate::write_back::code::literal::{self, Literal};
use crate::write_back::code::syntax::{Kind, Node};
use crate::write_back::code::{Found, Program};

pub(crate) const BUILT: &str = "The text is built when the code runs, as by an f-string or a template";
const TRIMMING: [&str; 7] = ["trim", "trimStart", "trimEnd", "strip", "lstrip", "rstrip", "TrimSpace"];
const DEDENTING: [&str; 4] = ["dedent", "cleandoc", "stripIndent", "outdent"];

pub(crate) struct Text {
    /// The expression, and then what each stands for. The last has the literals.
    pub(crate) hops: Vec<Found>,
    /// A literal in the place of a hop before this one would lose a condition or a call.
    pub(crate) first_plain: usize,
    /// What stands between the items, if the last hop is a list that is joined.
    separator: Option<String>,
    is_trimmed: bool,
    is_dedented: bool,
}

impl Text {
    /// Of several that `found` may give, this is the one that says `expected`. There is none if it has no literal.
    pub(crate) fn read(program: &Program, found: &Found, expected: &str) -> Option<Self> {
        let (hops, first_plain) = (vec![found.clone()], 0);
        let own = Self { hops, first_plain, separator: None, is_trimmed: false, is_dedented: false };
        if found.string().is_some() || matches!(found.kind, Kind::Joined(_)) {
            let has_words =
                |runs: Vec<String>| runs.len() == 1 || runs.iter().any(|run| !run.trim().is_empty());
            return has_words(own.values()).then_some(own);
        }
        let (mut text, is_plain) = program.bounded(|| Self::behind(program, found, expected))?;
        text.first_plain = match text.values().len() {
            1 if is_plain && text.first_plain == 0 => 0,
            1 => text.first_plain + 1,
            _ => text.hops.len() + 1,
        };
        text.hops.insert(0, found.clone());
        Some(text)
    }

    /// The text that `found` leads to, and whether it does so in any case.
    fn behind(program: &Program, found: &Found, expected: &str) -> Option<(Self, bool)> {
        let (name, arguments) = (program.name_of(found), found.positional());
        let receiver = found.callee().and_then(|callee| callee.member()).map(|(receiver, _)| receiver);
        let operand = || Self::read(program, arguments.first().or(receiver.as_ref())?, expected);
        match &*name {
            _ if found.callee().is_none() => {}
            name if TRIMMING.contains(&name) => return Some((Self { is_trimmed: true, ..operand()? }, true)),
            name if DEDENTING.contains(&name) => {
                return Some((Self { is_dedented: true, ..operand()? }, true));
            }
            "join" | "Join" => {
                return Some((
                    Self::of_list(program, &[arguments, Vec::from_iter(receiver)].concat())?,
                    true,
                ));
            }
            _ => {}
        }
        let next = program.step(found);
        if let [one] = &next[..] {
            return Some((Self::read(program, one, expected)?, true));
        }
        // A call such as `translate("KEY", "text")` gives its argument back. One that formats does not.
        let passes_on = found.callee().is_some() && !name.ends_with("printf") && name != "format";
        let all = if next.is_empty() && passes_on { arguments } else { next };
        let mut saying = all
            .iter()
            .filter_map(|one| Self::read(program, one, expected))
            .filter(|text| text.says(expected));
        Some((saying.next().filter(|_| saying.next().is_none())?, false))
    }

    fn of_list(program: &Program, operands: &[Found]) -> Option<Self> {
        let list = operands.iter().find(|one| matches!(one.kind, Kind::Sequence(_)))?;
        let separator = Some(operands.iter().find_map(|one| program.string(one))?);
        let is_plain =
            !list.entries().is_empty() && list.entries().iter().all(|item| item.value.string().is_some());
        let hops = vec![list.clone()];
        is_plain.then_some(Self { hops, first_plain: 0, separator, is_trimmed: false, is_dedented: false })
    }

    pub(crate) fn last(&self) -> &Found {
        &self.hops[self.hops.len() - 1]
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = Place> {
        self.hops.iter().map(|hop| Place::of(hop))
    }

    /// Whether a literal elsewhere can take its place and lose nothing.
    pub(crate) fn is_plain(&self) -> bool {
        self.first_plain == 0 && self.values().len() == 1
    }

    /// The literals before, between and after its holes.
    fn runs(&self) -> Vec<Vec<&Literal>> {
        fn add<'n>(node: &'n Node, runs: &mut Vec<Vec<&'n Literal>>) {
            let count = runs.len();
            match &node.kind {
                Kind::Joined(parts) => parts.iter().for_each(|part| add(part, runs)),
                Kind::Literal(literal) => runs[count - 1].push(literal),
                // Holes with nothing between them are one.
                _ if count > 1 && literal::joined(&runs[count - 1]).is_empty() => runs[count - 1].clear(),
                _ => runs.push(Vec::new()),
            }
        }
        let mut runs = vec![Vec::new()];
        add(self.last(), &mut runs);
        runs
    }

    fn values(&self) -> Vec<String> {
        let items =
            || self.last().entries().iter().filter_map(|item| item.value.string()).collect::<Vec<_>>();
        match (&self.separator, self.last().string()) {
            (Some(separator), _) => vec![items().join(separator)],
            (_, Some(value)) => vec![value.to_owned()],
            _ => self.runs().iter().map(|run| literal::joined(run)).collect(),
        }
    }

    /// Many frameworks trim a description, so the blanks around it do not count.
    pub(crate) fn says(&self, text: &str) -> bool {
        match &self.values()[..] {
            [value] if self.is_dedented => DEDENTS.iter().any(|dedent| dedent(value).trim() == text.trim()),
            [value] => value.trim() == text.trim(),
            runs => holes(runs, text).or_else(|| holes(&unpadded(runs), text.trim())).is_some(),
        }
    }

    /// Changes the literals, which give `old`.
    pub(crate) fn rewrite(&self, program: &Program, old: &str, new: &str) -> Result<Splices, Refusal> {
        let (file, last, values) = (program.text(self.last().file), self.last(), self.values());
        if let Kind::Scalar(scalar) = &last.kind {
            return Ok(scalar.rewrite(file, new));
        }
        let wanted = match &values[..] {
            [value] => {
                vec![self.with_padding(value, old, new).ok_or(Some("The code trims or indents this text"))?]
            }
            runs => self.around_holes(runs, old, new).ok_or(Some(BUILT))?,
        };
        if let (Some(separator), [first, ..], [.., end]) = (&self.separator, last.entries(), last.entries()) {
            let items: Vec<_> = if separator.contains('\n') {
                wanted[0].split(separator).collect()
            } else {
                vec![&wanted[0]]
            };
            let gap = last.entries().get(1).map(|second| &file[first.range.end..second.range.start]);
            let items: Vec<_> = items.into_iter().map(|item| program.printer(last).string(item)).collect();
            let gap = gap.filter(|gap| gap.trim() == ",").unwrap_or(", ");
            return Ok(Splices::one(first.range.start..end.range.end, items.join(gap)));
        }
        let all = self
            .runs()
            .into_iter()
            .zip(&wanted)
            .map(|(run, text)| Some(literal::rewrite(file, &run, text)?.0));
        Ok(Splices(all.collect::<Option<Vec<_>>>().ok_or(Some(BUILT))?.concat()))
    }

    /// What `value` must become. The blanks that were taken from it to give `old` stay.
    fn with_padding(&self, value: &str, old: &str, new: &str) -> Option<String> {
        let is_as_written = value == old && !self.is_dedented && !(self.is_trimmed && new != new.trim());
        if is_as_written || old.is_empty() {
            return Some(new.to_owned());
        }
        let with = |text: &str| [padding(value).0, text, padding(value).1].concat();
        let reads_back = |written: &String| {
            let mut own =
                DEDENTS.iter().filter(|dedent| self.is_dedented && dedent(value).trim() == old.trim());
            own.all(|dedent| dedent(written).trim() == new.trim())
        };
        let indents = [margin(value).filter(|_| self.is_dedented).unwrap_or_default(), ""];
        let written = indents.map(|indent| with(&indented(new.trim(), indent)));
        match padding(old) == padding(new) {
            true => written.into_iter().find(reads_back),
            // A blank line that is only left by the layout goes, if the new text has none.
            false => (new == new.trim() && !self.is_dedented).then(|| new.to_owned()),
        }
    }

    /// What the runs must become. There is none unless `new` still has what each hole gave in `old`.
    fn around_holes(&self, runs: &[String], old: &str, new: &str) -> Option<Vec<String>> {
        let is_exact = holes(runs, old).is_some();
        let (found, is_certain) = if is_exact { holes(runs, old) } else { holes(&unpadded(runs), old) }?;
        if !is_certain || self.is_dedented || new != new.trim() && (self.is_trimmed || !is_exact) {
            return None;
        }
        let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let same_end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
        let (mut wanted, mut passed) = (Vec::new(), 0);
        for hole in found {
            let value = &old[hole.clone()];
            let start = match () {
                _ if hole.end <= same_start => hole.start,
                _ if old.len() - hole.start <= same_end => new.len() - (old.len() - hole.start),
                _ => new.find(value).filter(|&first| !value.is_empty() && Some(first) == new.rfind(value))?,
            };
            // A number or a word must not become part of a longer one.
            let joins = |text: &str, at: usize| {
                text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric)
            };
            if joins(new, start) && !joins(old, hole.start)
                || joins(new, start + value.len()) && !joins(old, hole.end)
            {
                return None;
            }
            wanted.push(new.get(passed..start)?.to_owned());
            passed = start + value.len();
        }
        wanted.push(new[passed..].to_owned());
        if !is_exact {
            let last = &runs[runs.len() - 1];
            wanted[0].insert_str(0, &runs[0][..runs[0].len() - runs[0].trim_start().len()]);
            wanted[runs.len() - 1] += &last[last.trim_end().len()..];
        }
        Some(wanted)
    }
}

/// As Python's `inspect` and `textwrap` have it. JavaScript's libraries do as the first.
const DEDENTS: [fn(&str) -> String; 2] = [dedented, without_common_indent];

fn padding(text: &str) -> (&str, &str) {
    (&text[..trimmed(text).start], &text[trimmed(text).end..])
}

fn unpadded(runs: &[String]) -> Vec<String> {
    let mut runs = runs.to_vec();
    let last = runs.len() - 1;
    (runs[0], runs[last]) = (runs[0].trim_start().to_owned(), runs[last].trim_end().to_owned());
    runs
}

/// Where `text` has what was filled in between the runs, and whether it can be divided in no other way.
fn holes(runs: &[String], text: &str) -> Option<(Vec<Range<usize>>, bool)> {
    let [first, middle @ .., last] = runs else { return None };
    let end = first.len() + text.strip_prefix(first)?.strip_suffix(last)?.len();
    let (mut found, mut passed) = (Vec::new(), first.len());
    for run in middle {
        let start = passed + text[passed..end].find(run)?;
        found.push(passed..start);
        passed = start + run.len();
    }
    found.push(passed..end);
    let mut limit = end;
    let is_latest = |(run, hole): (&String, &Range<usize>)| {
        text[..std::mem::replace(&mut limit, hole.end)].rfind(run) == Some(hole.end)
    };
    let is_certain = middle.iter().zip(&found[..middle.len()]).rev().all(is_latest);
    Some((found, is_certain))
}
