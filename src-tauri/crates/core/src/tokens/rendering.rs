//! One component as a provider renders it: text with its parts marked, and the fixed costs that go with it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::vocabulary::Vocabulary;
use super::{Component, Kind};
use crate::json::{Member, Source, pointer};

#[derive(Default)]
pub(super) struct Rendering {
    pub(super) text: String,
    /// Tokens that no text shows: each one's name among a family's costs, and how often it is due.
    pub(super) charges: Vec<(&'static str, usize)>,
    /// No token crosses the edge of one of these. One that is not empty is a single special token.
    seams: Vec<Range<usize>>,
    marks: Vec<Mark>,
}

struct Mark {
    kind: Kind,
    name: String,
    pointer: Option<String>,
    range: Range<usize>,
    inner: Vec<Mark>,
}

impl From<&str> for Rendering {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

impl Rendering {
    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// A special token, shown as `shown`. With nothing to show, it is only a seam.
    pub(super) fn special(&mut self, shown: &str) {
        self.seams.push(self.text.len()..self.text.len() + shown.len());
        self.push(shown);
    }

    /// Adds another rendering's text, without its marks.
    pub(super) fn append(&mut self, other: &Self) {
        let offset = self.text.len();
        self.seams.extend(other.seams.iter().map(|seam| seam.start + offset..seam.end + offset));
        self.push(&other.text);
    }

    pub(super) fn charged(mut self, name: &'static str, times: impl Into<usize>) -> Self {
        self.charges.extend(Some((name, times.into())).filter(|(_, times)| *times > 0));
        self
    }

    pub(super) fn description(&mut self, write: impl FnOnce(&mut Self)) {
        self.marked(Kind::Description, "description", None, write);
    }

    /// A parameter may be written in several places. They count as one.
    pub(super) fn parameter(&mut self, name: &str, pointer: &str, write: impl FnOnce(&mut Self)) {
        self.marked(Kind::Parameter, name, Some(pointer.to_owned()), write);
    }

    pub(super) fn field(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        self.marked(Kind::Field, name, None, write);
    }

    /// Adds text, and if it is JSON marks its fields.
    pub(super) fn push_fields(&mut self, text: &str) {
        fn mark(Member { name, range, inner }: Member, offset: usize) -> Mark {
            let inner = inner.into_iter().map(|member| mark(member, offset)).collect();
            Mark {
                kind: Kind::Field,
                name,
                pointer: None,
                range: range.start + offset..range.end + offset,
                inner,
            }
        }
        let members = Source::strict(text).map(|source| source.members()).unwrap_or_default();
        self.marks.extend(members.into_iter().map(|member| mark(member, self.text.len())));
        self.push(text);
    }

    fn marked(&mut self, kind: Kind, name: &str, pointer: Option<String>, write: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.text.len(), std::mem::take(&mut self.marks));
        write(self);
        let inner = std::mem::replace(&mut self.marks, outer);
        self.marks.push(Mark { kind, name: name.to_owned(), pointer, range: start..self.text.len(), inner });
    }

    /// Each stretch of ordinary text with its start, and the start of the special token after it, if any.
    pub(super) fn pieces(&self) -> impl Iterator<Item = (usize, &str, Option<usize>)> {
        let mut done = 0;
        self.seams.iter().cloned().chain(std::iter::once(self.text.len()..self.text.len())).map(move |seam| {
            let start = std::mem::replace(&mut done, seam.end);
            (start, &self.text[start..seam.start], (!seam.is_empty()).then_some(seam.start))
        })
    }

    /// Tokenizes the text once, and gives each token to the mark in which it starts. `fixed` comes on top.
    pub(super) fn count(&self, kind: Kind, name: &str, vocabulary: Vocabulary, fixed: i64) -> Component {
        let (mut starts, mut totals, mut total) = (Vec::new(), vec![0], 0.0);
        // Rounding the running total, and not each part, is what makes the parts add up.
        let mut add = |start, cost: f32| {
            total += f64::from(cost);
            starts.push(start);
            totals.push(total.round() as i64);
        };
        for (offset, piece, special) in self.pieces() {
            vocabulary.weigh(piece, |at, cost| add(offset + at, cost));
            special.into_iter().for_each(|at| add(at, 1.0));
        }
        let before = |offset| totals[starts.partition_point(|&start| start < offset)];
        let tokens = before(self.text.len()) + fixed;
        Component {
            children: divide(self.marks.iter(), tokens, "", &before),
            ..Component::leaf(kind, name, tokens)
        }
    }
}

/// A component for each name among `marks`. The items of a list share their fields, so those add up.
fn divide<'a>(
    marks: impl Iterator<Item = &'a Mark>,
    total: i64,
    path: &str,
    before: &impl Fn(usize) -> i64,
) -> Arc<[Component]> {
    let (mut groups, mut positions) = (Vec::<Vec<&Mark>>::new(), HashMap::new());
    for mark in marks {
        let position = *positions.entry((&mark.name, &mark.pointer)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(mark);
    }
    let component = |group: Vec<&Mark>| {
        let Mark { kind, name, pointer, .. } = group[0];
        let tokens = group.iter().map(|mark| before(mark.range.end) - before(mark.range.start)).sum();
        let pointer = if *kind == Kind::Field { Some(pointer::join(path, name)) } else { pointer.clone() };
        let inner: Vec<_> = group.iter().flat_map(|mark| &mark.inner).collect();
        let children = divide(inner.into_iter(), tokens, pointer.as_deref().unwrap_or_default(), before);
        Component { children, pointer: pointer.map(Arc::from), ..Component::leaf(*kind, name, tokens) }
    };
    let mut parts: Vec<_> = groups.into_iter().map(component).collect();
    let rest = total - parts.iter().map(|part| part.tokens).sum::<i64>();
    if !parts.is_empty() && rest != 0 {
        parts.push(Component::leaf(Kind::Framing, "the rest", rest));
    }
    parts.into()
}
