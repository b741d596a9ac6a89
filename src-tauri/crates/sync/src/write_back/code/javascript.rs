//! Reads TypeScript and JavaScript.

use std::rc::Rc;

use serde_json::Value;

use super::builder::{Builder, Syntax, build, children};
use super::syntax::{Class, Field, Function, Key, Kind, Language, Module, Node, WHOLE_FILE};

/// JavaScript is read with the grammar of TSX, which includes it.
pub(super) fn module(text: &str, file: usize, allows_jsx: bool) -> Option<Module> {
    use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
    let grammar = if allows_jsx { LANGUAGE_TSX } else { LANGUAGE_TYPESCRIPT };
    build(text, file, (Language::JavaScript, grammar.into()), read)
}

fn read(builder: &mut Builder, syntax: Syntax) -> Option<Rc<Node>> {
    let kind = match syntax.kind() {
        "string" | "template_string" => {
            let holes = children(syntax).into_iter().filter(|part| part.kind() == "template_substitution");
            builder.string(syntax, &holes.collect::<Vec<_>>())
        }
        "number" => builder.number(syntax),
        "unary_expression" if builder.source(syntax).starts_with('-') => builder.number(syntax),
        "true" | "false" => Kind::Data((syntax.kind() == "true").into()),
        "null" | "undefined" => Kind::Data(Value::Null),
        "identifier" | "shorthand_property_identifier" => Kind::Name(builder.source(syntax).to_owned()),
        "this" => Kind::Name("self".to_owned()),
        "member_expression" => Kind::Member(
            builder.read_field(syntax, "object")?,
            builder.source_of(syntax, "property")?.to_owned(),
        ),
        "subscript_expression" => {
            let index = builder.values(None, &[syntax.child_by_field_name("index")?]);
            Kind::Index(builder.read_field(syntax, "object")?, index)
        }
        "binary_expression" => match builder.source_of(syntax, "operator")? {
            "+" => Kind::Joined(builder.read_all(syntax)),
            "||" | "??" => Kind::Either(builder.read_all(syntax)),
            "&&" => {
                let otherwise = builder.node(syntax, Kind::Data(Value::Null));
                Kind::Either(vec![builder.read_all(syntax).pop()?, otherwise])
            }
            _ => return None,
        },
        "ternary_expression" => Kind::Either(builder.read_all(syntax).into_iter().skip(1).collect()),
        "parenthesized_expression" | "as_expression" | "satisfies_expression" | "non_null_expression" => {
            return Some(builder.read(*children(syntax).first()?));
        }
        // Compilers call an imported function as `(0, module.name)(…)`.
        "sequence_expression" => return builder.read_all(syntax).pop(),
        "array" => Kind::Sequence(builder.list(syntax, entry)),
        "object" => Kind::Mapping(builder.list(syntax, entry)),
        "call_expression" | "new_expression" => call(builder, syntax)?,
        "statement_block" => {
            builder.within(syntax, |builder| builder.read_all(syntax));
            Kind::Other
        }
        "variable_declarator" => {
            let value = builder.read_field(syntax, "value")?;
            bind_pattern(builder, syntax.child_by_field_name("name")?, value);
            Kind::Other
        }
        "assignment_expression" => return assignment(builder, syntax),
        "for_in_statement" => {
            let (item, left) = (builder.node(syntax, Kind::Other), syntax.child_by_field_name("left")?);
            builder.within(syntax, |builder| bind_pattern(builder, left, item));
            return None;
        }
        "return_statement" => {
            let value = builder.read_all(syntax);
            builder.returns.extend(value);
            Kind::Other
        }
        "import_statement" => import(builder, syntax)?,
        "export_statement" => export(builder, syntax),
        "arrow_function" | "function_expression" | "method_definition" | "function_declaration" => {
            function(builder, syntax)?
        }
        "class" | "class_declaration" | "abstract_class_declaration" | "enum_declaration" => {
            class(builder, syntax)?
        }
        _ => return None,
    };
    let node = builder.node(syntax, kind);
    if let Some(name) = builder.source_of(syntax, "name").filter(|_| syntax.kind().ends_with("declaration")) {
        builder.bind(name, node.clone());
    }
    Some(node)
}

fn entry(builder: &mut Builder, syntax: Syntax) -> Option<(Key, Rc<Node>)> {
    Some(match syntax.kind() {
        "pair" => {
            let key = syntax.child_by_field_name("key")?;
            let key = match key.kind() {
                "string" => builder.key(key),
                "computed_property_name" => builder.key(*children(key).first()?),
                _ => Key::Word(builder.source(key).to_owned()),
            };
            (key, builder.read_field(syntax, "value")?)
        }
        "shorthand_property_identifier" => {
            (Key::Word(builder.source(syntax).to_owned()), builder.read(syntax))
        }
        "method_definition" => {
            (Key::Word(builder.source_of(syntax, "name")?.to_owned()), builder.read(syntax))
        }
        "spread_element" => (Key::Spread, builder.read_all(syntax).pop()?),
        _ => return None,
    })
}

fn call(builder: &mut Builder, syntax: Syntax) -> Option<Kind> {
    let callee = syntax.child_by_field_name("function").or(syntax.child_by_field_name("constructor"))?;
    let arguments = match syntax.child_by_field_name("arguments")? {
        template if template.kind() == "template_string" => builder.values(None, &[template]),
        arguments => builder.list(arguments, entry),
    };
    Some(match (builder.source(callee), arguments.entries.first().and_then(|first| first.value.string())) {
        ("require" | "import", Some(module)) => Kind::Import(module.to_owned(), None),
        _ => Kind::Call(builder.read(callee), arguments),
    })
}

/// Binds a name, or those that take an object apart.
fn bind_pattern(builder: &mut Builder, pattern: Syntax, value: Rc<Node>) {
    if pattern.kind() != "object_pattern" {
        return builder.bind(builder.source(pattern), value);
    }
    for part in children(pattern) {
        let field = |name| part.child_by_field_name(name);
        let key = field("key").or(field("left")).unwrap_or(part);
        let member = builder.node(part, Kind::Member(value.clone(), builder.source(key).to_owned()));
        builder.bind(builder.source(field("value").unwrap_or(key)), member);
    }
}

fn assignment(builder: &mut Builder, syntax: Syntax) -> Option<Rc<Node>> {
    let (left, value) = (builder.source_of(syntax, "left")?, builder.read_field(syntax, "right")?);
    let name = match left.trim_start_matches("module.").split_once('.') {
        None if left == "module.exports" => "default".to_owned(),
        Some(("exports", name)) => format!("export {name}"),
        Some(("this", name)) => {
            builder.bind(&format!("self.{name}"), value.clone());
            return Some(value);
        }
        _ => left.to_owned(),
    };
    // Compilers declare their exports with `exports.name = void 0`.
    if !builder.source(syntax).ends_with("void 0") {
        let earlier = builder.module.bindings.entry(name).or_default();
        let scope =
            earlier.iter().map(|(scope, _)| scope).rfind(|scope| scope.contains(&syntax.start_byte()));
        earlier.push((scope.cloned().unwrap_or(WHOLE_FILE), value.clone()));
    }
    Some(value)
}

fn import(builder: &mut Builder, syntax: Syntax) -> Option<Kind> {
    let module = builder.read_field(syntax, "source")?.string()?.to_owned();
    let clauses = children(syntax).into_iter().filter(|child| child.kind() == "import_clause");
    let named = |one| if Syntax::kind(&one) == "named_imports" { children(one) } else { vec![one] };
    for one in clauses.flat_map(children).flat_map(named) {
        let (bound, name) = match (one.kind(), builder.source_of(one, "name")) {
            (_, Some(name)) => (builder.source_of(one, "alias").unwrap_or(name), Some(name)),
            ("namespace_import", _) => (builder.source(*children(one).first()?), None),
            _ => (builder.source(one), Some("default")),
        };
        let node = builder.node(one, Kind::Import(module.clone(), name.map(str::to_owned)));
        builder.bind(bound, node);
    }
    Some(Kind::Import(module, None))
}

fn export(builder: &mut Builder, syntax: Syntax) -> Kind {
    if let Some(value) =
        builder.read_field(syntax, "value").or_else(|| builder.read_field(syntax, "declaration"))
    {
        if syntax.children(&mut syntax.walk()).any(|child| child.kind() == "default") {
            builder.bind("default", value);
        }
        return Kind::Other;
    }
    let module = builder.read_field(syntax, "source").and_then(|module| module.string().map(str::to_owned));
    let of_kind = |kind| children(syntax).into_iter().find(|child| child.kind() == kind);
    let Some(clause) = of_kind("export_clause") else {
        let alias = of_kind("namespace_export").and_then(|all| all.named_child(0));
        let name = alias.map_or("*".to_owned(), |alias| format!("export {}", builder.source(alias)));
        let node = builder.node(syntax, module.map_or(Kind::Other, |module| Kind::Import(module, None)));
        builder.bind(&name, node);
        return Kind::Other;
    };
    for one in children(clause) {
        let (name, alias) =
            (builder.source_of(one, "name").unwrap_or_default(), builder.source_of(one, "alias"));
        let kind = match &module {
            Some(module) => Kind::Import(module.clone(), Some(name.to_owned())),
            None if alias.is_some() => Kind::Name(name.to_owned()),
            None => continue,
        };
        let node = builder.node(one, kind);
        builder.bind(&format!("export {}", alias.unwrap_or(name)), node);
    }
    Kind::Other
}

fn function(builder: &mut Builder, syntax: Syntax) -> Option<Kind> {
    let (body, name) =
        (syntax.child_by_field_name("body")?, builder.source_of(syntax, "name").unwrap_or_default());
    let listed = syntax.child_by_field_name("parameters").map(children).unwrap_or_default();
    for (position, one) in listed.into_iter().chain(syntax.child_by_field_name("parameter")).enumerate() {
        let pattern = one.child_by_field_name("pattern").unwrap_or(one);
        let value = builder.read_field(one, "value");
        let field = Field {
            name: builder.source(pattern).to_owned(),
            range: one.byte_range(),
            annotation: None,
            value,
        };
        let parameter = builder.parameter((name, syntax), position, &field);
        builder.within(body, |builder| bind_pattern(builder, pattern, parameter));
    }
    let returns = builder.returns_of(body);
    Some(match syntax.children(&mut syntax.walk()).any(|child| child.kind() == "get") {
        true => Kind::Either(returns),
        false => Kind::Function(Box::new(Function { name: name.to_owned(), returns, ..Function::default() })),
    })
}

fn class(builder: &mut Builder, syntax: Syntax) -> Option<Kind> {
    let body = syntax.child_by_field_name("body")?;
    let (outer, mut fields) = (std::mem::replace(&mut builder.class, syntax.byte_range()), Vec::new());
    for member in children(body) {
        let value = builder.read_field(member, "value").unwrap_or_else(|| builder.read(member));
        let Some(name) = builder.source_of(member, "name") else { continue };
        if !matches!(value.kind, Kind::Other) {
            builder.bind(&format!("self.{name}"), value.clone());
        }
        fields.push(Field {
            name: name.to_owned(),
            range: member.byte_range(),
            annotation: None,
            value: Some(value),
        });
    }
    builder.class = outer;
    Some(Kind::Class(Box::new(Class { fields, ..Class::default() })))
}
