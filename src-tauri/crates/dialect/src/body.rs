//! A request body whose components are marked, and its text.

use std::ops::Range;
use std::sync::Arc;

use toolroom_json::Json;
use toolroom_model::request::Part;

use crate::Conversion;
use crate::encoder::Note;

/// Builds a [`Node::Map`]. A member whose value is `None` is left out.
macro_rules! node {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::body::Node::map([$(($key, $crate::body::Node::from($value))),*])
    };
}

pub(crate) use node;

/// The outer structure of a body, down to its components.
pub(crate) enum Node {
    Leaf(Json),
    Marked(Part, Json),
    /// A component that is already written, without indentation.
    Written(Part, Arc<str>),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub(crate) fn map<K: Into<String>>(members: impl IntoIterator<Item = (K, Self)>) -> Self {
        let present = members.into_iter().filter(|(_, node)| !matches!(node, Self::Leaf(Json::Null)));
        Self::Map(present.map(|(key, node)| (key.into(), node)).collect())
    }

    /// The list, or nothing if it is empty.
    pub(crate) fn some(items: Vec<Self>) -> Self {
        if items.is_empty() { Self::Leaf(Json::Null) } else { Self::List(items) }
    }

    /// The map, or nothing if it is empty.
    pub(crate) fn unless_empty(self) -> Self {
        if matches!(&self, Self::Map(members) if members.is_empty()) { Self::Leaf(Json::Null) } else { self }
    }

    pub(crate) fn maybe(part: Part, json: Option<impl Into<Json>>) -> Self {
        json.map_or(Self::Leaf(Json::Null), |json| Self::Marked(part, json.into()))
    }

    pub(crate) fn into_member(self, key: &str) -> Option<Self> {
        let Self::Map(members) = self else { return None };
        members.into_iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// The components inside it, in order and each once.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let (mut pending, mut parts) = (vec![self], Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(node) = pending.pop() {
            match node {
                Self::Leaf(_) => {}
                Self::Marked(part, _) | Self::Written(part, _) => {
                    parts.extend(seen.insert(*part).then_some(*part))
                }
                Self::List(items) => pending.extend(items.iter().rev()),
                Self::Map(members) => pending.extend(members.iter().rev().map(|(_, member)| member)),
            }
        }
        parts
    }

    fn write(&self, out: &mut String, level: usize, spans: &mut Vec<(Part, Range<usize>)>) {
        let write = |out: &mut String, node: &Self| node.write(out, level + 1, spans);
        match self {
            Self::Leaf(json) => json.write_pretty(out, level),
            Self::List(items) => toolroom_json::write_lines(
                out,
                level,
                ['[', ']'],
                items.iter().map(|item| (None, item)),
                write,
            ),
            Self::Map(members) => {
                toolroom_json::write_lines(
                    out,
                    level,
                    ['{', '}'],
                    members.iter().map(|(key, node)| (Some(key.as_str()), node)),
                    write,
                );
            }
            Self::Written(part, text) => {
                let (start, indent) = (out.len(), "  ".repeat(level));
                for line in text.split_inclusive('\n') {
                    out.extend([if out.len() == start { "" } else { &*indent }, line]);
                }
                spans.push((*part, start..out.len()));
            }
            Self::Marked(part, json) => {
                let start = out.len();
                json.write_pretty(out, level);
                spans.push((*part, start..out.len()));
            }
        }
    }
}

impl<T: Into<Json>> From<T> for Node {
    fn from(value: T) -> Self {
        Self::Leaf(value.into())
    }
}

/// A request as it goes on the wire.
pub struct Encoded {
    /// These bytes are sent, the last line break included.
    pub body: String,
    pub notes: Vec<Note>,
    pub betas: Vec<&'static str>,
    /// Where each component stands in the body, in order. One that was dropped has no span.
    pub(crate) spans: Vec<(Part, Range<usize>)>,
}

/// What a body holds, without its text.
pub struct Outline {
    /// The components in the order of the body. One that was dropped is not among them.
    pub parts: Vec<Part>,
    /// The tools and the history as the body has them.
    pub sent: Conversion,
}

impl Encoded {
    pub(crate) fn new(node: &Node, notes: Vec<Note>, betas: Vec<&'static str>) -> Self {
        let (mut body, mut spans) = (String::new(), Vec::new());
        node.write(&mut body, 0, &mut spans);
        body.push('\n');
        Self { body, spans, notes, betas }
    }

    /// The whole body in runs of lines, each with the component that it holds, if any.
    pub fn stretches(&self) -> Vec<(Option<Part>, &str)> {
        let (mut found, mut done) = (Vec::new(), 0);
        for (part, span) in &self.spans {
            let start = self.body[..span.start].rfind('\n').map_or(0, |at| at + 1);
            let end = span.end + self.body[span.end..].find('\n').map_or(0, |at| at + 1);
            found.extend([(None, &self.body[done..start]), (Some(*part), &self.body[start..end])]);
            done = end;
        }
        found.push((None, &self.body[done..]));
        found.retain(|(_, text)| !text.is_empty());
        found
    }
}

/// A sampling parameter as it is sent.
pub(crate) fn number(value: Option<f64>) -> Json {
    value.filter(|value| value.is_finite()).map_or(Json::Null, |value| Json::Number(value.to_string()))
}
