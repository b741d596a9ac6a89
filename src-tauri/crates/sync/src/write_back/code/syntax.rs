//! The few shapes that a tool's definition is made of, in any language. Each language is read into these.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::literal::Literal;
use super::scalar::Scalar;

/// Syntax that is nested more deeply than this is not read.
pub(super) const DEEPEST: usize = 150;
/// The scope of a name at the top level.
pub(super) const WHOLE_FILE: Range<usize> = 0..usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Python,
    /// Also TypeScript.
    JavaScript,
    Go,
    Json,
    Yaml,
}

pub(crate) struct Node {
    pub(crate) file: usize,
    pub(crate) language: Language,
    pub(crate) range: Range<usize>,
    pub(crate) kind: Kind,
    /// It is both a key and its value, as in JavaScript's `{ port }`.
    pub(crate) is_shorthand: bool,
}

/// A node's file and bytes.
pub(crate) type NodeId = (usize, usize, usize);

pub(crate) enum Kind {
    /// A string in code.
    Literal(Literal),
    /// A string in JSON or YAML.
    Scalar(Scalar),
    /// Parts that are added together, stand side by side, or make up a template.
    Joined(Vec<Rc<Node>>),
    /// A number, a truth value or null.
    Data(Value),
    Name(String),
    Member(Rc<Node>, String),
    Call(Rc<Node>, List),
    /// Also a generic type.
    Index(Rc<Node>, List),
    Mapping(List),
    /// Also Go's type of a slice, with that of its items.
    Sequence(List),
    /// One of these, as a condition decides. With only one, it is YAML's alias.
    Either(Vec<Rc<Node>>),
    /// Python's `A | B`.
    Union(Vec<Rc<Node>>),
    Function(Box<Function>),
    /// Also a struct or an enum.
    Class(Box<Class>),
    /// A module, and perhaps a name in it.
    Import(String, Option<String>),
    Parameter(Box<Parameter>),
    Other,
}

pub(crate) struct List {
    /// The opening bracket. A block in YAML has none.
    pub(crate) open: Option<usize>,
    pub(crate) entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub(crate) key: Key,
    pub(crate) range: Range<usize>,
    pub(crate) value: Rc<Node>,
}

pub(crate) enum Key {
    Position,
    Word(String),
    Computed(Rc<Node>),
    Spread,
}

/// A parameter of a function, or a member of a class.
#[derive(Clone)]
pub(crate) struct Field {
    /// It is empty for what a Go struct embeds.
    pub(crate) name: String,
    pub(crate) range: Range<usize>,
    pub(crate) annotation: Option<Rc<Node>>,
    /// In Go it is the tag.
    pub(crate) value: Option<Rc<Node>>,
}

#[derive(Default)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) parameters: Vec<Field>,
    pub(crate) returns: Vec<Rc<Node>>,
    /// The annotation of what it returns.
    pub(crate) result: Option<Rc<Node>>,
    pub(crate) decorators: Vec<Rc<Node>>,
    pub(crate) body: Body,
}

#[derive(Default)]
pub(crate) struct Class {
    pub(crate) bases: Vec<Rc<Node>>,
    pub(crate) fields: Vec<Field>,
    pub(crate) body: Body,
}

/// Of a function or a class in Python.
#[derive(Clone, Default)]
pub(crate) struct Body {
    /// The start of the line after the colon, unless the body follows on the colon's line.
    pub(crate) first_line: Option<usize>,
    pub(crate) statements: Vec<Range<usize>>,
    pub(crate) docstring: Option<Literal>,
}

pub(crate) struct Parameter {
    /// The function's name, and where it starts.
    pub(crate) function: (String, usize),
    /// Among the arguments of a call.
    pub(crate) position: usize,
    pub(crate) field: Field,
}

/// A value, and the bytes in which a name stands for it.
type Scoped = (Range<usize>, Rc<Node>);

/// What was found in one file.
#[derive(Default)]
pub(crate) struct Module {
    /// What each name is given to, and the bytes in which that holds. Under `*` are the modules from which everything
    /// is taken. JavaScript's other exports are `default` and `export NAME`, and Go's methods are `.NAME`.
    pub(crate) bindings: HashMap<String, Vec<Scoped>>,
    /// Every call, mapping, function and class. Any of them may be a tool.
    pub(crate) groups: Vec<Rc<Node>>,
    /// Every name and member, by its last word.
    pub(crate) references: HashMap<String, Vec<Rc<Node>>>,
    /// Every module that it imports, and the name that it takes from there.
    pub(crate) imports: Vec<(String, Option<String>)>,
    /// Python's imports at the top level.
    pub(crate) import_lines: Vec<ImportLine>,
    /// That of its first plain string.
    pub(crate) quote: Option<&'static str>,
    /// Of a document.
    pub(crate) root: Option<Rc<Node>>,
    pub(crate) has_errors: bool,
}

pub(crate) struct ImportLine {
    pub(crate) range: Range<usize>,
    pub(crate) module: String,
    /// Those after `from MODULE import`.
    pub(crate) names: Vec<Range<usize>>,
}

impl Module {
    pub(super) fn add(&mut self, node: Node) -> Rc<Node> {
        let node = Rc::new(node);
        match &node.kind {
            Kind::Call(..) | Kind::Mapping(_) | Kind::Function(_) | Kind::Class(_) => {
                self.groups.push(node.clone())
            }
            Kind::Name(word) | Kind::Member(_, word) => {
                self.references.entry(word.clone()).or_default().push(node.clone())
            }
            Kind::Import(module, name) => self.imports.push((module.clone(), name.clone())),
            Kind::Literal(literal) => self.quote = self.quote.or(literal.plain_quote()),
            _ => {}
        }
        node
    }
}

impl Node {
    pub(crate) fn id(&self) -> NodeId {
        (self.file, self.range.start, self.range.end)
    }

    /// Its text, if it is one string.
    pub(crate) fn string(&self) -> Option<&str> {
        match &self.kind {
            Kind::Literal(literal) => Some(&literal.value),
            Kind::Scalar(scalar) => Some(&scalar.value),
            _ => None,
        }
    }

    /// The entries of a mapping or a sequence, or the arguments of a call or an index.
    pub(crate) fn list(&self) -> Option<&List> {
        match &self.kind {
            Kind::Call(_, list) | Kind::Index(_, list) | Kind::Mapping(list) | Kind::Sequence(list) => {
                Some(list)
            }
            _ => None,
        }
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        self.list().map_or(&[], |list| &list.entries)
    }

    /// The position of its own entry under this key. Of a repeated key, the last counts.
    pub(crate) fn position(&self, word: &str) -> Option<usize> {
        self.entries().iter().rposition(|entry| matches!(&entry.key, Key::Word(own) if own == word))
    }

    pub(crate) fn has_spread(&self) -> bool {
        self.entries().iter().any(|entry| matches!(entry.key, Key::Spread))
    }

    pub(crate) fn is_mapping(&self) -> bool {
        matches!(self.kind, Kind::Mapping(_))
    }

    pub(crate) fn function(&self) -> Option<&Function> {
        if let Kind::Function(function) = &self.kind { Some(function) } else { None }
    }
}
