//! What the readers of Python, JavaScript and Go share, as each turns tree-sitter's syntax into ours.

use std::ops::Range;
use std::rc::Rc;

pub(super) use tree_sitter::Node as Syntax;

use super::literal::Literal;
use super::syntax::{DEEPEST, Entry, Field, Key, Kind, Language, List, Module, Node, Parameter, WHOLE_FILE};

/// A language's own reading of a node. Where it has none, the node's children are read.
pub(super) type Reading = fn(&mut Builder, Syntax) -> Option<Rc<Node>>;

pub(super) struct Builder<'a> {
    pub(super) text: &'a str,
    pub(super) module: Module,
    /// Where a name holds that is bound now.
    pub(super) scope: Range<usize>,
    /// Of the class that is being read, in which `self.NAME` holds.
    pub(super) class: Range<usize>,
    /// Of the function that is being read.
    pub(super) returns: Vec<Rc<Node>>,
    file: usize,
    language: Language,
    reading: Reading,
    depth: usize,
}

pub(super) fn build(
    text: &str,
    file: usize,
    (language, grammar): (Language, tree_sitter::Language),
    reading: Reading,
) -> Option<Module> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&grammar).ok()?;
    let tree = parser.parse(text, None)?;
    let module = Module { has_errors: tree.root_node().has_error(), ..Module::default() };
    let (scope, class) = (WHOLE_FILE, WHOLE_FILE);
    let mut builder =
        Builder { text, module, scope, class, returns: Vec::new(), file, language, reading, depth: 0 };
    builder.read(tree.root_node());
    Some(builder.module)
}

/// A node's children, without punctuation and comments.
pub(super) fn children(node: Syntax) -> Vec<Syntax> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

impl<'a> Builder<'a> {
    pub(super) fn source(&self, syntax: Syntax) -> &'a str {
        &self.text[syntax.byte_range()]
    }

    pub(super) fn source_of(&self, syntax: Syntax, field: &str) -> Option<&'a str> {
        Some(self.source(syntax.child_by_field_name(field)?))
    }

    pub(super) fn read(&mut self, syntax: Syntax) -> Rc<Node> {
        self.depth += 1;
        let (reading, is_near) = (self.reading, self.depth < DEEPEST);
        let node = if is_near { reading(self, syntax) } else { None };
        if node.is_none() && is_near {
            self.read_all(syntax);
        }
        self.depth -= 1;
        node.unwrap_or_else(|| self.node(syntax, Kind::Other))
    }

    pub(super) fn read_field(&mut self, syntax: Syntax, field: &str) -> Option<Rc<Node>> {
        Some(self.read(syntax.child_by_field_name(field)?))
    }

    pub(super) fn read_all(&mut self, syntax: Syntax) -> Vec<Rc<Node>> {
        children(syntax).into_iter().map(|child| self.read(child)).collect()
    }

    pub(super) fn node(&mut self, syntax: Syntax, kind: Kind) -> Rc<Node> {
        let is_shorthand = syntax.kind() == "shorthand_property_identifier";
        self.module.add(Node { is_shorthand, ..self.node_at(syntax.byte_range(), kind) })
    }

    fn node_at(&self, range: Range<usize>, kind: Kind) -> Node {
        Node { file: self.file, language: self.language, range, kind, is_shorthand: false }
    }

    pub(super) fn bind(&mut self, name: &str, value: Rc<Node>) {
        let scope = if name.starts_with("self.") { self.class.clone() } else { self.scope.clone() };
        self.module.bindings.entry(name.to_owned()).or_default().push((scope, value));
    }

    pub(super) fn within<T>(&mut self, scope: Syntax, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope.byte_range());
        let read = read(self);
        self.scope = outer;
        read
    }

    /// Reads a function's body, and gives what it may return.
    pub(super) fn returns_of(&mut self, body: Syntax) -> Vec<Rc<Node>> {
        let outer = std::mem::take(&mut self.returns);
        let value = self.within(body, |builder| builder.read(body));
        self.returns.extend((!body.kind().ends_with("block")).then_some(value));
        std::mem::replace(&mut self.returns, outer)
    }

    pub(super) fn parameter(&mut self, function: (&str, Syntax), position: usize, field: &Field) -> Rc<Node> {
        let function = (function.0.to_owned(), function.1.start_byte());
        let parameter = Parameter { function, position, field: field.clone() };
        Rc::new(self.node_at(field.range.clone(), Kind::Parameter(Box::new(parameter))))
    }

    /// The list whose bracket `syntax` starts with. `entry` reads those entries that are more than a value.
    pub(super) fn list(
        &mut self,
        syntax: Syntax,
        entry: impl Fn(&mut Self, Syntax) -> Option<(Key, Rc<Node>)>,
    ) -> List {
        let entries = children(syntax).into_iter().map(|one| {
            let (key, value) = entry(self, one).unwrap_or_else(|| (Key::Position, self.read(one)));
            Entry { key, range: one.byte_range(), value }
        });
        List { open: Some(syntax.start_byte()), entries: entries.collect() }
    }

    /// A list of values that has no syntax of its own.
    pub(super) fn values(&mut self, open: Option<usize>, all: &[Syntax]) -> List {
        let entry =
            |&one: &Syntax| Entry { key: Key::Position, range: one.byte_range(), value: self.read(one) };
        List { open, entries: all.iter().map(entry).collect() }
    }

    pub(super) fn key(&mut self, syntax: Syntax) -> Key {
        let key = self.read(syntax);
        key.string().map(str::to_owned).map_or(Key::Computed(key), Key::Word)
    }

    pub(super) fn number(&self, syntax: Syntax) -> Kind {
        serde_json::from_str(&self.source(syntax).replace('_', "")).map_or(Kind::Other, Kind::Data)
    }

    /// A string, or a template with these parts that are filled in when the code runs.
    pub(super) fn string(&mut self, syntax: Syntax, holes: &[Syntax]) -> Kind {
        let ranges: Vec<_> = holes.iter().map(Syntax::byte_range).collect();
        let Some(mut literals) = Literal::read(self.text, syntax.byte_range(), &ranges, self.language) else {
            return Kind::Other;
        };
        if holes.is_empty() {
            return Kind::Literal(literals.remove(0));
        }
        let mut parts = Vec::new();
        for (index, literal) in literals.into_iter().enumerate() {
            parts.push(Rc::new(self.node_at(literal.range.clone(), Kind::Literal(literal))));
            parts.extend(holes.get(index).map(|&hole| self.read(hole)));
        }
        Kind::Joined(parts)
    }
}
