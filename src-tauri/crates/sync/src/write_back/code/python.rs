//! Reads Python.

use std::rc::Rc;

use serde_json::Value;

use super::builder::{Builder, Syntax, build, children};
use super::syntax::{Body, Class, Field, Function, ImportLine, Key, Kind, Language, Module, Node};

pub(super) fn module(text: &str, file: usize) -> Option<Module> {
    build(text, file, (Language::Python, tree_sitter_python::LANGUAGE.into()), read)
}

/// By a comment in the first two lines, as PEP 263 has it.
pub(super) fn declares_other_encoding(text: &str) -> bool {
    let names_other = |line: &str| {
        let name = line.split_once("coding:").or(line.split_once("coding="));
        name.is_some_and(|(_, name)| !name.trim().to_lowercase().starts_with("utf"))
    };
    text.lines().take(2).any(|line| line.starts_with('#') && names_other(line))
}

fn read(builder: &mut Builder, syntax: Syntax) -> Option<Rc<Node>> {
    let kind = match syntax.kind() {
        "string" => {
            let holes = children(syntax).into_iter().filter(|part| part.kind() == "interpolation");
            builder.string(syntax, &holes.collect::<Vec<_>>())
        }
        "concatenated_string" => Kind::Joined(builder.read_all(syntax)),
        "binary_operator" | "union_type" => match builder.source_of(syntax, "operator") {
            Some("+") => Kind::Joined(builder.read_all(syntax)),
            Some("|") | None => Kind::Union(builder.read_all(syntax)),
            Some(_) => return None,
        },
        "integer" | "float" | "unary_operator" => builder.number(syntax),
        "true" | "false" => Kind::Data((syntax.kind() == "true").into()),
        "none" => Kind::Data(Value::Null),
        "identifier" => Kind::Name(builder.source(syntax).to_owned()),
        "attribute" | "member_type" => {
            let [object, name] = children(syntax)[..] else { return None };
            Kind::Member(builder.read(object), builder.source(name).to_owned())
        }
        "parenthesized_expression" | "type" => return Some(builder.read(*children(syntax).first()?)),
        "conditional_expression" => Kind::Either(builder.read_all(syntax).into_iter().step_by(2).collect()),
        "boolean_operator" => Kind::Either(builder.read_all(syntax)),
        "subscript" | "generic_type" => {
            let all = children(syntax);
            let (&base, rest) = all.split_first()?;
            let open = base.end_byte() + builder.text[base.end_byte()..].find('[')?;
            let inside =
                |&one: &_| if Syntax::kind(&one) == "type_parameter" { children(one) } else { vec![one] };
            Kind::Index(
                builder.read(base),
                builder.values(Some(open), &rest.iter().flat_map(inside).collect::<Vec<_>>()),
            )
        }
        "list" | "tuple" => Kind::Sequence(builder.list(syntax, entry)),
        "dictionary" => Kind::Mapping(builder.list(syntax, entry)),
        "call" => {
            let (callee, arguments) =
                (builder.read_field(syntax, "function")?, syntax.child_by_field_name("arguments")?);
            let arguments = builder.list(arguments, entry);
            let is_dict = matches!(&callee.kind, Kind::Name(name) if name == "dict")
                && arguments.entries.iter().all(|entry| !matches!(entry.key, Key::Position));
            if is_dict { Kind::Mapping(arguments) } else { Kind::Call(callee, arguments) }
        }
        "assignment" | "type_alias_statement" => {
            let Field { name, value, .. } = assignment(builder, syntax)?;
            value.into_iter().for_each(|value| builder.bind(&name, value));
            Kind::Other
        }
        "for_statement" => {
            let item = builder.node(syntax, Kind::Other);
            builder.bind(builder.source_of(syntax, "left")?, item);
            return None;
        }
        "return_statement" => {
            let value = builder.read_all(syntax);
            builder.returns.extend(value);
            Kind::Other
        }
        "import_statement" | "import_from_statement" | "future_import_statement" => import(builder, syntax),
        "decorated_definition" | "function_definition" | "class_definition" => {
            let (name, node) = definition(builder, syntax)?;
            builder.bind(&name, node.clone());
            return Some(node);
        }
        "lambda" => function(builder, syntax, "", Vec::new())?,
        _ => return None,
    };
    Some(builder.node(syntax, kind))
}

fn entry(builder: &mut Builder, syntax: Syntax) -> Option<(Key, Rc<Node>)> {
    let key = match syntax.kind() {
        "pair" => builder.key(syntax.child_by_field_name("key")?),
        "keyword_argument" => Key::Word(builder.source_of(syntax, "name")?.to_owned()),
        "dictionary_splat" | "list_splat" => return Some((Key::Spread, builder.read_all(syntax).pop()?)),
        _ => return None,
    };
    Some((key, builder.read_field(syntax, "value")?))
}

fn assignment(builder: &mut Builder, syntax: Syntax) -> Option<Field> {
    Some(Field {
        name: builder.source_of(syntax, "left")?.to_owned(),
        range: syntax.byte_range(),
        annotation: annotation(builder, syntax, "type"),
        value: builder.read_field(syntax, "right"),
    })
}

/// A name in quotes is that name.
fn annotation(builder: &mut Builder, syntax: Syntax, field: &str) -> Option<Rc<Node>> {
    let syntax = syntax.child_by_field_name(field)?;
    let node = builder.read(syntax);
    let name = node.string().filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
    Some(name.map_or(node.clone(), |name| builder.node(syntax, Kind::Name(name.to_owned()))))
}

fn import(builder: &mut Builder, syntax: Syntax) -> Kind {
    let is_future = syntax.kind() == "future_import_statement";
    let from = builder.source_of(syntax, "module_name");
    let imported = children(syntax).split_off(usize::from(from.is_some()));
    let mut first = None;
    for &one in &imported {
        let name = builder.source_of(one, "name").unwrap_or(builder.source(one));
        let top = name.split('.').next().unwrap_or(name);
        let (bound, module, member) = match (from, builder.source_of(one, "alias")) {
            (Some(module), _) if name == "*" => (name, module, None),
            (Some(module), alias) => (alias.unwrap_or(name), module, Some(name.to_owned())),
            (None, Some(alias)) => (alias, name, None),
            (None, None) => {
                builder.module.imports.push((name.to_owned(), None));
                (top, top, None)
            }
        };
        first = first.or(Some(module));
        let node = builder.node(one, Kind::Import(module.to_owned(), member));
        builder.bind(bound, node);
    }
    if syntax.parent().is_some_and(|parent| parent.kind() == "module") {
        builder.module.import_lines.push(ImportLine {
            range: syntax.byte_range(),
            module: if is_future { "__future__" } else { first.unwrap_or_default() }.to_owned(),
            names: imported.iter().filter(|_| from.is_some()).map(Syntax::byte_range).collect(),
        });
    }
    Kind::Other
}

/// A function or a class, with its name.
fn definition(builder: &mut Builder, whole: Syntax) -> Option<(String, Rc<Node>)> {
    let syntax = whole.child_by_field_name("definition").unwrap_or(whole);
    let name = builder.source_of(syntax, "name")?;
    let decorators = children(whole).into_iter().filter(|child| child.kind() == "decorator");
    let decorators = decorators.filter_map(|decorator| builder.read_all(decorator).pop()).collect();
    let kind = match syntax.kind() {
        "class_definition" => class(builder, syntax)?,
        _ => function(builder, syntax, name, decorators)?,
    };
    Some((name.to_owned(), builder.node(syntax, kind)))
}

fn function(builder: &mut Builder, syntax: Syntax, name: &str, decorators: Vec<Rc<Node>>) -> Option<Kind> {
    let (block, mut parameters) = (syntax.child_by_field_name("body")?, Vec::new());
    for one in syntax.child_by_field_name("parameters").map(children).unwrap_or_default() {
        let own = builder.source(one.child_by_field_name("name").or(one.named_child(0)).unwrap_or(one));
        if ["self", "cls", "*", "/"].contains(&own) {
            continue;
        }
        let (annotation, value) = (annotation(builder, one, "type"), builder.read_field(one, "value"));
        let field = Field { name: own.to_owned(), range: one.byte_range(), annotation, value };
        let parameter = builder.parameter((name, syntax), parameters.len(), &field);
        builder.within(block, |builder| builder.bind(own, parameter));
        parameters.push(field);
    }
    Some(Kind::Function(Box::new(Function {
        name: name.to_owned(),
        parameters,
        returns: builder.returns_of(block),
        result: annotation(builder, syntax, "return_type"),
        decorators,
        body: body(builder, syntax, block),
    })))
}

fn class(builder: &mut Builder, syntax: Syntax) -> Option<Kind> {
    let block = syntax.child_by_field_name("body")?;
    let bases =
        syntax.child_by_field_name("superclasses").map(|all| builder.read_all(all)).unwrap_or_default();
    let (outer, mut fields) = (std::mem::replace(&mut builder.class, syntax.byte_range()), Vec::new());
    for statement in children(block) {
        let field = match statement.named_child(0).filter(|inner| inner.kind() == "assignment") {
            Some(inner) => assignment(builder, inner),
            None if statement.kind().ends_with("definition") => {
                definition(builder, statement).map(|(name, node)| {
                    // A class in a class is named by the annotations beside it.
                    if node.function().is_none() {
                        builder.within(block, |builder| builder.bind(&name, node.clone()));
                    }
                    Field { name, range: statement.byte_range(), annotation: None, value: Some(node) }
                })
            }
            None => {
                builder.read(statement);
                None
            }
        };
        if let Some(Field { name, value: Some(value), .. }) = &field {
            builder.bind(&format!("self.{name}"), value.clone());
        }
        fields.extend(field);
    }
    builder.class = outer;
    Some(Kind::Class(Box::new(Class { bases, fields, body: body(builder, syntax, block) })))
}

fn body(builder: &mut Builder, definition: Syntax, block: Syntax) -> Body {
    let statements = children(block);
    let first = statements.first().filter(|first| first.kind() == "expression_statement");
    let string = first.and_then(|first| first.named_child(0)).filter(|first| first.kind() == "string");
    let is_plain = |string: &Syntax| !builder.source(*string).starts_with(['f', 'F']);
    let docstring = match string.filter(is_plain).map(|string| builder.string(string, &[])) {
        Some(Kind::Literal(literal)) => Some(literal),
        _ => None,
    };
    let colon = definition.children(&mut definition.walk()).find(|child| child.kind() == ":");
    let next_line = |colon: Syntax| Some(colon.end_byte() + builder.text[colon.end_byte()..].find('\n')? + 1);
    let is_before_body = |line: &usize| statements.first().is_some_and(|first| *line <= first.start_byte());
    Body {
        first_line: colon.and_then(next_line).filter(is_before_body),
        statements: statements.iter().map(Syntax::byte_range).collect(),
        docstring,
    }
}
