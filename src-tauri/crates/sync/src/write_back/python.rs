//! Reads Python. A function becomes a group with a tool's keys, and a class one with a schema's.

use std::rc::Rc;

use tree_sitter::Node as Syntax;

use super::docstring::{Docstring, KeywordPlace};
use super::framework::{Framework, Modules};
use super::literal::{Language, Literal};
use super::syntax::{self, DEEPEST, Key, Kind, Node, Outline, children};

/// `text` is that of the file with this number among the `modules`.
pub(super) fn outline(text: &str, file: usize, modules: &Modules) -> Option<Outline> {
    let tree = syntax::parse(text, tree_sitter_python::LANGUAGE)?;
    let mut reader = PythonParser {
        text,
        file,
        modules,
        outline: Outline::default(),
        depth: 0,
        framework: Framework::Unknown,
    };
    reader.read(tree.root_node());
    Some(Outline { has_errors: tree.root_node().has_error(), ..reader.outline })
}

struct PythonParser<'a, 'm> {
    text: &'a str,
    file: usize,
    modules: &'a Modules<'m>,
    outline: Outline,
    depth: usize,
    /// That of the function which is being read.
    framework: Framework,
}

impl<'a> PythonParser<'a, '_> {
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

    fn list(&mut self, at: usize, items: impl IntoIterator<Item = Node>) -> Node {
        self.outline.group(Kind::List, at, items.into_iter().map(|item| (Key::Position, item)).collect())
    }

    fn read_known(&mut self, syntax: Syntax) -> Option<Node> {
        let at = syntax.start_byte();
        let is_sum = || syntax.child_by_field_name("operator").is_some_and(|operator| operator.kind() == "+");
        Some(match syntax.kind() {
            "string" => Literal::read(self.text, syntax.byte_range(), Language::Python)
                .map_or(Node::Template { at }, |literal| Node::Text([literal].into())),
            "concatenated_string" => Node::concatenation(&self.read_all(syntax), at),
            "binary_operator" if is_sum() => Node::concatenation(&self.read_all(syntax), at),
            "identifier" => Node::Name { parts: vec![self.source(syntax).to_owned()], at },
            "attribute" | "member_type" => {
                Node::Name { parts: self.source(syntax).split('.').map(str::to_owned).collect(), at }
            }
            "parenthesized_expression" | "type" | "dictionary_splat" => self.read(*children(syntax).first()?),
            "subscript" | "generic_type" => self.generic(syntax)?,
            "list" | "tuple" | "union_type" | "binary_operator" => {
                let items = self.read_all(syntax);
                self.list(at, items)
            }
            "dictionary" => {
                let entries = self.entries(syntax);
                self.outline.group(Kind::Mapping, at, entries)
            }
            "call" => self.call(syntax)?,
            "assignment" => self.assignment(syntax)?.1,
            "decorated_definition" | "function_definition" | "class_definition" => self.definition(syntax)?,
            _ => {
                self.read_all(syntax);
                return None;
            }
        })
    }

    /// Of a dictionary or a list of arguments.
    fn entries(&mut self, syntax: Syntax) -> Vec<(Key, Node)> {
        let entry = |entry: Syntax| {
            let key = match entry.kind() {
                "pair" => self.read_field(entry, "key")?.text().unwrap_or_default(),
                "keyword_argument" => self.source(entry.child_by_field_name("name")?).to_owned(),
                _ => return Some((Key::Position, self.read(entry))),
            };
            Some((Key::Word(key), self.read_field(entry, "value")?))
        };
        children(syntax).into_iter().filter_map(entry).collect()
    }

    fn call(&mut self, syntax: Syntax) -> Option<Node> {
        let callee = syntax.child_by_field_name("function")?;
        let mut entries = self.entries(syntax.child_by_field_name("arguments")?);
        entries.extend(self.read_field(callee, "object").map(|receiver| (Key::word("this"), receiver)));
        Some(self.outline.group(Kind::Call(self.last_name(callee).to_owned()), syntax.start_byte(), entries))
    }

    fn last_name(&self, callee: Syntax) -> &'a str {
        self.source(callee.child_by_field_name("attribute").unwrap_or(callee))
    }

    fn generic(&mut self, syntax: Syntax) -> Option<Node> {
        let all = children(syntax);
        let (name, rest) = all.split_first()?;
        let arguments = rest
            .iter()
            .flat_map(|&one| if one.kind() == "type_parameter" { children(one) } else { vec![one] });
        let (is_annotated, framework) = (self.last_name(*name) == "Annotated", self.framework);
        let entry = |(index, argument)| match self.read(argument) {
            text @ (Node::Text(_) | Node::Template { .. }) if is_annotated && index > 0 => {
                (Key::Annotation(framework), text)
            }
            other => (Key::Position, other),
        };
        let entries = arguments.enumerate().map(entry).collect();
        Some(self.outline.group(Kind::List, syntax.start_byte(), entries))
    }

    /// The name, and its type together with its value.
    fn assignment(&mut self, syntax: Syntax) -> Option<(&'a str, Node)> {
        let (name, at) = (self.source(syntax.child_by_field_name("left")?), syntax.start_byte());
        let (annotation, value) = (self.read_field(syntax, "type"), self.read_field(syntax, "right"));
        self.outline.definitions.extend(value.clone().map(|value| (name.to_owned(), at, value)));
        match value {
            Some(text @ (Node::Text(_) | Node::Template { .. }))
                if annotation.is_none() || ["name", "description"].contains(&name) =>
            {
                Some((name, text))
            }
            value => Some((name, self.list(at, annotation.into_iter().chain(value)))),
        }
    }

    fn definition(&mut self, whole: Syntax) -> Option<Node> {
        let syntax = whole.child_by_field_name("definition").unwrap_or(whole);
        let (name, at) = (self.source(syntax.child_by_field_name("name")?), whole.start_byte());
        let node = match syntax.kind() {
            "class_definition" => self.class(syntax)?,
            _ => {
                let (decorator, framework) = self.tool_decorator(whole).unzip();
                let outer = std::mem::replace(&mut self.framework, framework.unwrap_or(Framework::Unknown));
                let function = self.function(syntax, name, decorator);
                self.framework = outer;
                function?
            }
        };
        self.outline.definitions.push((name.to_owned(), at, node.clone()));
        Some(node)
    }

    /// The decorator that makes a tool of a function: a known framework's, or else one that is named like it.
    fn tool_decorator<'t>(&self, definition: Syntax<'t>) -> Option<(Syntax<'t>, Framework)> {
        let callee = |decorator: Syntax<'t>| decorator.child_by_field_name("function").unwrap_or(decorator);
        let decorators = children(definition).into_iter().filter(|child| child.kind() == "decorator");
        let decorators: Vec<_> =
            decorators.filter_map(|decorator| children(decorator).first().copied()).collect();
        let known = decorators.iter().find_map(|&decorator| {
            Some((
                decorator,
                self.modules.framework(self.file, decorator.start_byte(), self.source(callee(decorator)))?,
            ))
        });
        let named =
            || decorators.iter().find(|&&decorator| self.last_name(callee(decorator)).contains("tool"));
        let (decorator, framework) = known.or_else(|| Some((*named()?, Framework::Unknown)))?;
        // Only LangChain has this keyword.
        let parses_docstring = self.source(decorator).replace(' ', "").contains("parse_docstring=True");
        Some((
            decorator,
            if parses_docstring { Framework::LangChain { parses_docstring } } else { framework },
        ))
    }

    fn function(&mut self, syntax: Syntax, name: &str, decorator: Option<Syntax>) -> Option<Node> {
        let at = syntax.start_byte();
        let arguments = decorator.and_then(|decorator| decorator.child_by_field_name("arguments"));
        let mut entries = arguments.map(|arguments| self.entries(arguments)).unwrap_or_default();
        if let Some((key @ Key::Position, _)) = entries.first_mut() {
            *key = Key::word("name");
        }
        let parameter = |parameter: Syntax| {
            let name =
                parameter.child_by_field_name("name").or(parameter.named_child(0)).unwrap_or(parameter);
            let parts = ["type", "value"].map(|field| self.read_field(parameter, field));
            (Key::word(self.source(name)), self.list(parameter.start_byte(), parts.into_iter().flatten()))
        };
        let parameters: Vec<_> =
            children(syntax.child_by_field_name("parameters")?).into_iter().map(parameter).collect();
        let names = parameters.iter().filter_map(|(key, _)| key.as_word().map(str::to_owned)).collect();
        // Unpacked arguments may hold the keyword already.
        let unpacks =
            arguments.is_some_and(|all| children(all).iter().any(|one| one.kind() == "dictionary_splat"));
        let keyword = decorator.filter(|_| !unpacks).map(|decorator| {
            match arguments.map(|all| (all, children(all).last().copied())) {
                None => KeywordPlace { at: decorator.end_byte(), around: ["(", ")"] },
                Some((all, None)) => KeywordPlace { at: all.start_byte() + 1, around: ["", ""] },
                Some((_, Some(last))) => KeywordPlace { at: last.end_byte(), around: [", ", ""] },
            }
        });
        let body = syntax.child_by_field_name("body")?;
        let docstring = Docstring {
            at,
            literal: self.docstring(body),
            framework: self.framework,
            parameters: names,
            keyword,
        };
        entries.extend([
            (Key::word("__name__"), Node::Name { parts: vec![name.to_owned()], at }),
            (Key::word("__doc__"), Node::Docstring(Rc::new(docstring))),
            (Key::word("parameters"), self.schema(at, parameters)),
        ]);
        self.read(body);
        Some(self.outline.group(Kind::Function { is_decorated: decorator.is_some() }, at, entries))
    }

    fn class(&mut self, syntax: Syntax) -> Option<Node> {
        let (at, body) = (syntax.start_byte(), syntax.child_by_field_name("body")?);
        let mut entries =
            syntax.child_by_field_name("superclasses").map(|bases| self.entries(bases)).unwrap_or_default();
        let is_tool = entries.iter().any(
            |(_, base)| matches!(base, Node::Name { parts, .. } if parts.concat().ends_with("BaseTool")),
        );
        let mut fields = Vec::new();
        for statement in children(body) {
            match statement.named_child(0).filter(|inner| inner.kind() == "assignment") {
                Some(assignment) => {
                    fields.extend(self.assignment(assignment).map(|(name, node)| (Key::word(name), node)))
                }
                None => drop(self.read(statement)),
            }
        }
        if is_tool {
            return Some(self.outline.group(Kind::Mapping, at, fields));
        }
        let docstring = Docstring {
            at,
            literal: self.docstring(body),
            framework: Framework::Pydantic,
            parameters: Vec::new(),
            keyword: None,
        };
        entries.extend([
            (Key::word("__doc__"), Node::Docstring(Rc::new(docstring))),
            (Key::Position, self.schema(at, fields)),
        ]);
        Some(self.outline.group(Kind::Class, at, entries))
    }

    /// The fields, as a schema has them.
    fn schema(&mut self, at: usize, fields: Vec<(Key, Node)>) -> Node {
        // This is not among the outline's groups, where a field called `name` would make it a tool.
        let properties = Node::Group(Rc::new(syntax::Group { kind: Kind::Mapping, at, entries: fields }));
        self.outline.group(Kind::List, at, vec![(Key::word("properties"), properties)])
    }

    fn docstring(&self, body: Syntax) -> Option<Literal> {
        let statement =
            children(body).into_iter().next().filter(|first| first.kind() == "expression_statement")?;
        let string = statement.named_child(0).filter(|first| first.kind() == "string")?;
        Literal::read(self.text, string.byte_range(), Language::Python)
    }
}
