//! One component as a provider renders it: text with its parts marked, and the fixed costs that go with it.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use toolroom_json::{Fields, pointer};

use crate::vocabulary::{Vocabulary, is_unfamiliar};
use crate::{Component, Kind};

#[derive(Default)]
pub(crate) struct Rendering {
    pub(crate) text: String,
    /// The tokens that the text does not show. Each has the name of one of a family's costs, and how often that is due.
    pub(crate) overheads: Vec<(&'static str, usize)>,
    /// The places that no token crosses. One that has any text is a single special token.
    boundaries: Vec<Range<usize>>,
    marks: Marks,
}

type Marks = IndexMap<Label, Mark>;

#[derive(PartialEq, Eq, Hash)]
struct Label {
    kind: Kind,
    name: String,
    pointer: Option<String>,
}

/// Every place where one part is written. The items of a list share their fields, so those add up.
#[derive(Default)]
struct Mark {
    ranges: Vec<Range<usize>>,
    inner: Marks,
}

impl From<&str> for Rendering {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

impl Rendering {
    pub(crate) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// A special token, shown as `shown`. With nothing to show, it is only a boundary.
    pub(crate) fn special(&mut self, shown: &str) {
        self.boundaries.push(self.text.len()..self.text.len() + shown.len());
        self.push(shown);
    }

    /// Adds another rendering's text and fixed costs, without its marks.
    pub(crate) fn append(&mut self, other: &Self) {
        let offset = self.text.len();
        self.boundaries
            .extend(other.boundaries.iter().map(|boundary| boundary.start + offset..boundary.end + offset));
        self.overheads.extend(&other.overheads);
        self.push(&other.text);
    }

    pub(crate) fn with_overhead(mut self, name: &'static str, times: impl Into<usize>) -> Self {
        self.overheads.extend(Some((name, times.into())).filter(|(_, times)| *times > 0));
        self
    }

    pub(crate) fn description(&mut self, write: impl FnOnce(&mut Self)) {
        self.marked(Kind::Description, "description", None, write);
    }

    /// A parameter may be written in several places. They count as one.
    pub(crate) fn parameter(&mut self, name: &str, pointer: &str, write: impl FnOnce(&mut Self)) {
        self.marked(Kind::Parameter, name, Some(pointer.to_owned()), write);
    }

    pub(crate) fn field(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        self.marked(Kind::Field, name, None, write);
    }

    /// Adds text, and if it is JSON marks its fields.
    pub(crate) fn push_fields(&mut self, text: &str) {
        fn mark(fields: Fields, offset: usize, marks: &mut Marks) {
            for (name, field) in fields {
                let own = marks.entry(Label { kind: Kind::Field, name, pointer: None }).or_default();
                own.ranges.extend(field.ranges.into_iter().map(|at| at.start + offset..at.end + offset));
                mark(field.inner, offset, &mut own.inner);
            }
        }
        mark(toolroom_json::fields(text).unwrap_or_default(), self.text.len(), &mut self.marks);
        self.push(text);
    }

    fn marked(&mut self, kind: Kind, name: &str, pointer: Option<String>, write: impl FnOnce(&mut Self)) {
        let (start, mut outer) = (self.text.len(), std::mem::take(&mut self.marks));
        let mark = outer.entry(Label { kind, name: name.to_owned(), pointer }).or_default();
        self.marks = std::mem::take(&mut mark.inner);
        write(self);
        mark.ranges.push(start..self.text.len());
        mark.inner = std::mem::take(&mut self.marks);
        self.marks = outer;
    }

    /// Each stretch of ordinary text with its start, and the start of the special token after it, if any.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (usize, &str, Option<usize>)> {
        let mut done = 0;
        self.boundaries.iter().cloned().chain(std::iter::once(self.text.len()..self.text.len())).map(
            move |boundary| {
                let start = std::mem::replace(&mut done, boundary.end);
                (start, &self.text[start..boundary.start], (!boundary.is_empty()).then_some(boundary.start))
            },
        )
    }

    /// Tokenizes the text once, and gives each token to the mark in which it starts. `fixed` is added to the total.
    pub(crate) fn count(&self, kind: Kind, name: &str, vocabulary: Vocabulary, fixed: i64) -> Component {
        let mut edges = vec![self.text.len()];
        collect_edges(&self.marks, &mut edges);
        edges.sort_unstable();
        // Rounding the total before each edge, and not each part, is what makes the parts add up.
        let (mut totals, mut total) = (Vec::with_capacity(edges.len()), 0.0_f64);
        let mut add = |start, cost: f32| {
            let passed = edges[totals.len()..].iter().take_while(|&&edge| edge <= start).count();
            totals.extend(std::iter::repeat_n(total.round() as i64, passed));
            total += f64::from(cost);
        };
        let mut unfamiliar = 0.0_f64;
        for (offset, piece, special) in self.pieces() {
            vocabulary.weigh(piece, |range, cost| {
                add(offset + range.start, cost);
                if is_unfamiliar(piece, range) {
                    unfamiliar += f64::from(cost);
                }
            });
            special.into_iter().for_each(|at| add(at, 1.0));
        }
        add(self.text.len(), 0.0);
        let before = |offset| totals[edges.partition_point(|&edge| edge < offset)];
        let tokens = before(self.text.len()) + fixed;
        Component {
            children: divide(&self.marks, tokens, "", &before),
            unfamiliar: unfamiliar.round() as i64,
            ..Component::leaf(kind, name, tokens)
        }
    }
}

fn collect_edges(marks: &Marks, edges: &mut Vec<usize>) {
    for mark in marks.values() {
        edges.extend(mark.ranges.iter().flat_map(|range| [range.start, range.end]));
        collect_edges(&mark.inner, edges);
    }
}

/// A component for each mark, and one for the rest of `total`.
fn divide(marks: &Marks, total: i64, path: &str, before: &impl Fn(usize) -> i64) -> Arc<[Component]> {
    let component = |(Label { kind, name, pointer }, mark): (&Label, &Mark)| {
        let tokens = mark.ranges.iter().map(|range| before(range.end) - before(range.start)).sum();
        let pointer = if *kind == Kind::Field { Some(pointer::join(path, name)) } else { pointer.clone() };
        let children = divide(&mark.inner, tokens, pointer.as_deref().unwrap_or_default(), before);
        Component { children, pointer: pointer.map(Arc::from), ..Component::leaf(*kind, name, tokens) }
    };
    let mut parts: Vec<_> = marks.iter().map(component).collect();
    let rest = total - parts.iter().map(|part| part.tokens).sum::<i64>();
    if !parts.is_empty() && rest != 0 {
        parts.push(Component::leaf(Kind::Framing, "the rest", rest));
    }
    parts.into()
}
