//! Reads TypeScript and JavaScript.

use tree_sitter::Node as Syntax;

use super::literal::{Language, Literal};
use super::syntax::{self, DEEPEST, Key, Kind, Node, Outline, children};

/// JavaScript is read with the grammar of TSX, which includes it.
pub(super) fn outline(text: &str, allows_jsx: bool) -> Option<Outline> {
    use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
    let tree = syntax::parse(text, if allows_jsx { LANGUAGE_TSX } else { LANGUAGE_TYPESCRIPT })?;
    let mut reader = JavaScriptParser { text, outline: Outline::default(), depth: 0 };
    reader.read(tree.root_node());
    Some(Outline { has_errors: tree.root_node().has_error(), ..reader.outline })
}

struct JavaScriptParser<'a> {
    text: &'a str,
    outline: Outline,
    depth: usize,
}

impl<'a> JavaScriptParser<'a> {
    fn source(&self, syntax: Syntax) -> &'a str {
        &self.text[syntax.byte_range()]
    }

    fn read(&mut self, syntax: Syntax) -> Node {
        self.depth += 1;
        let node = if self.depth < DEEPEST { self.read_known(syntax) } else { None };
        self.depth -= 1;
        node.unwrap_or(Node::Other { at: syntax.start_byte() })
    }

    fn read_field(&mut self, syntax: Syntax, field: &str) -> Option<Node> {
        Some(self.read(syntax.child_by_field_name(field)?))
    }

    fn read_all(&mut self, syntax: Syntax) -> Vec<Node> {
        children(syntax).into_iter().map(|child| self.read(child)).collect()
    }

    fn read_known(&mut self, syntax: Syntax) -> Option<Node> {
        let at = syntax.start_byte();
        Some(match syntax.kind() {
            "string" | "template_string" => {
                Literal::read(self.text, syntax.byte_range(), Language::JavaScript)
                    .map_or(Node::Template { at }, |literal| Node::Text([literal].into()))
            }
            "identifier" | "shorthand_property_identifier" => {
                Node::Name { parts: vec![self.source(syntax).to_owned()], at }
            }
            "member_expression" => match self.read_field(syntax, "object")? {
                Node::Name { mut parts, .. } => {
                    parts.push(self.source(syntax.child_by_field_name("property")?).to_owned());
                    Node::Name { parts, at }
                }
                object => self.outline.group(Kind::List, at, vec![(Key::Position, object)]),
            },
            "binary_expression" if syntax.child_by_field_name("operator")?.kind() == "+" => {
                Node::concatenation(&self.read_all(syntax), at)
            }
            "parenthesized_expression" | "as_expression" | "satisfies_expression" | "spread_element" => {
                self.read(*children(syntax).first()?)
            }
            "array" => {
                let items = self.read_all(syntax).into_iter().map(|item| (Key::Position, item)).collect();
                self.outline.group(Kind::List, at, items)
            }
            "object" => {
                let members = children(syntax).into_iter().filter_map(|member| self.member(member)).collect();
                self.outline.group(Kind::Mapping, at, members)
            }
            "call_expression" | "new_expression" => self.call(syntax)?,
            "variable_declarator" | "enum_assignment" => {
                let (value, name) = (self.read_field(syntax, "value")?, syntax.child_by_field_name("name")?);
                self.outline.definitions.push((self.source(name).to_owned(), at, value));
                return None;
            }
            _ => {
                self.read_all(syntax);
                return None;
            }
        })
    }

    fn member(&mut self, member: Syntax) -> Option<(Key, Node)> {
        let (key, value) = match member.kind() {
            "pair" => {
                let key = member.child_by_field_name("key")?;
                (
                    self.read(key).text().unwrap_or_else(|| self.source(key).to_owned()),
                    self.read_field(member, "value")?,
                )
            }
            "shorthand_property_identifier" => (self.source(member).to_owned(), self.read(member)),
            _ => return Some((Key::Position, self.read(member))),
        };
        self.outline.members.push((key.clone(), value.clone()));
        Some((Key::Word(key), value))
    }

    fn call(&mut self, syntax: Syntax) -> Option<Node> {
        let callee = syntax.child_by_field_name("function").or(syntax.child_by_field_name("constructor"))?;
        let (name, receiver) = match callee.child_by_field_name("property") {
            Some(method) => (self.source(method), self.read_field(callee, "object")),
            None if callee.kind() == "identifier" => (self.source(callee), None),
            None => ("", Some(self.read(callee))),
        };
        let key = if name == "describe" { Key::word("description") } else { Key::Position };
        let arguments =
            syntax.child_by_field_name("arguments").map(|all| self.read_all(all)).unwrap_or_default();
        let entries = arguments.into_iter().map(|argument| (key.clone(), argument));
        let entries = entries.chain(receiver.map(|receiver| (Key::word("this"), receiver))).collect();
        Some(self.outline.group(Kind::Call(name.to_owned()), syntax.start_byte(), entries))
    }
}
