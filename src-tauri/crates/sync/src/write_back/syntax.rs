//! The few shapes that a tool's definition is made of, in any language. Each language is read into these.

use std::rc::Rc;

use super::docstring::Docstring;
use super::framework::Framework;
use super::literal::Literal;
use super::scalar::Scalar;

/// Syntax that is nested more deeply than this is not read.
pub(super) const DEEPEST: usize = 150;

#[derive(Clone)]
pub(super) enum Node {
    /// One literal, or several that are joined.
    Text(Rc<[Literal]>),
    /// A string in JSON or YAML.
    Scalar(Rc<Scalar>),
    /// An identifier, a dotted name or a `$ref`.
    Name {
        parts: Vec<String>,
        at: usize,
    },
    Group(Rc<Group>),
    Docstring(Rc<Docstring>),
    /// An f-string or a template.
    Template {
        at: usize,
    },
    Other {
        at: usize,
    },
}

pub(super) struct Group {
    pub(super) kind: Kind,
    pub(super) at: usize,
    pub(super) entries: Vec<(Key, Node)>,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    Mapping,
    /// Also a tuple, a union or a generic type.
    List,
    /// It has the last name of what is called. What that is a method of is the entry `this`.
    Call(String),
    Function {
        is_decorated: bool,
    },
    Class,
}

#[derive(Clone, PartialEq)]
pub(super) enum Key {
    Position,
    Word(String),
    /// The text in Python's `Annotated[T, "text"]`, which in some frameworks wins over `Field`.
    Annotation(Framework),
}

/// What was found in one file.
#[derive(Default)]
pub(super) struct Outline {
    /// What each name is given to, and where.
    pub(super) definitions: Vec<(String, usize, Node)>,
    /// Every group. Any of them may be a tool.
    pub(super) groups: Vec<Rc<Group>>,
    /// The keys of JavaScript's objects and their values, since Vercel AI names a tool by its key.
    pub(super) members: Vec<(String, Node)>,
    pub(super) has_errors: bool,
}

impl Outline {
    pub(super) fn group(&mut self, kind: Kind, at: usize, entries: Vec<(Key, Node)>) -> Node {
        Node::Group(self.groups.push_mut(Rc::new(Group { kind, at, entries })).clone())
    }
}

impl Key {
    pub(super) fn word(word: &str) -> Self {
        Self::Word(word.to_owned())
    }

    pub(super) fn as_word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

impl Group {
    /// The first entry under any of these keys.
    pub(super) fn get(&self, words: &[&str]) -> Option<&Node> {
        let found =
            self.entries.iter().find(|(key, _)| key.as_word().is_some_and(|word| words.contains(&word)));
        found.map(|(_, node)| node)
    }

    pub(super) fn positional(&self) -> impl Iterator<Item = &Node> {
        self.entries.iter().filter(|(key, _)| *key == Key::Position).map(|(_, node)| node)
    }
}

impl Node {
    pub(super) fn text(&self) -> Option<String> {
        match self {
            Self::Text(literals) => Some(super::literal::joined(literals)),
            Self::Scalar(scalar) => Some(scalar.value.clone()),
            _ => None,
        }
    }

    pub(super) fn as_group(&self) -> Option<&Rc<Group>> {
        if let Self::Group(group) = self { Some(group) } else { None }
    }

    pub(super) fn at(&self) -> usize {
        match self {
            Self::Text(literals) => literals[0].range.start,
            Self::Scalar(scalar) => scalar.range.start,
            Self::Group(group) => group.at,
            Self::Docstring(docstring) => docstring.at,
            Self::Name { at, .. } | Self::Template { at } | Self::Other { at } => *at,
        }
    }

    /// The parts, side by side or added together, as one text if all of them are literals.
    pub(super) fn concatenation(parts: &[Self], at: usize) -> Self {
        let literals =
            |part: &Self| if let Self::Text(literals) = part { Some(literals.to_vec()) } else { None };
        let all: Option<Vec<_>> = parts.iter().map(literals).collect();
        all.filter(|all| !all.is_empty()).map_or(Self::Template { at }, |all| Self::Text(all.concat().into()))
    }
}

/// A node's children, without punctuation and comments.
pub(super) fn children(node: tree_sitter::Node) -> Vec<tree_sitter::Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

pub(super) fn parse(text: &str, language: impl Into<tree_sitter::Language>) -> Option<tree_sitter::Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&language.into()).ok()?;
    parser.parse(text, None)
}
