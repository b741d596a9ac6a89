//! Reads Go. The keys of a struct's literal start in lower case here, as they do in JSON.

use std::rc::Rc;

use super::builder::{Builder, Syntax, build, children};
use super::syntax::{Class, Field, Function, Key, Kind, Language, Module, Node};

pub(super) fn module(text: &str, file: usize) -> Option<Module> {
    build(text, file, (Language::Go, tree_sitter_go::LANGUAGE.into()), read)
}

fn read(builder: &mut Builder, syntax: Syntax) -> Option<Rc<Node>> {
    let field = |name| syntax.child_by_field_name(name);
    let kind = match syntax.kind() {
        "interpreted_string_literal" | "raw_string_literal" => builder.string(syntax, &[]),
        "binary_expression" if builder.source_of(syntax, "operator") == Some("+") => {
            Kind::Joined(builder.read_all(syntax))
        }
        "int_literal" | "float_literal" => builder.number(syntax),
        "unary_expression" if builder.source(syntax).starts_with('-') => builder.number(syntax),
        "true" | "false" => Kind::Data((syntax.kind() == "true").into()),
        "identifier" | "type_identifier" | "package_identifier" => {
            Kind::Name(builder.source(syntax).to_owned())
        }
        "selector_expression" | "qualified_type" => {
            let [object, name] = children(syntax)[..] else { return None };
            Kind::Member(builder.read(object), builder.source(name).to_owned())
        }
        "parenthesized_expression"
        | "literal_element"
        | "unary_expression"
        | "pointer_type"
        | "type_elem" => {
            return Some(builder.read(*children(syntax).first()?));
        }
        "slice_type" | "array_type" => Kind::Sequence(builder.values(None, &[field("element")?])),
        "index_expression" | "generic_type" | "type_instantiation_expression" => {
            let all = children(syntax);
            let (&base, rest) = all.split_first()?;
            let arguments = field("type_arguments").map_or(rest.to_vec(), children);
            Kind::Index(builder.read(base), builder.values(None, &arguments))
        }
        "composite_literal" | "literal_value" => {
            let list = builder.list(field("body").unwrap_or(syntax), entry);
            let is_slice = builder.source(syntax).starts_with('[')
                || list.entries.iter().any(|entry| matches!(entry.key, Key::Position));
            if is_slice { Kind::Sequence(list) } else { Kind::Mapping(list) }
        }
        "call_expression" => {
            let mut callee = builder.read_field(syntax, "function")?;
            if let Some(types) = field("type_arguments") {
                let kind = Kind::Index(callee, builder.values(None, &children(types)));
                callee = builder.node(types, kind);
            }
            Kind::Call(callee, builder.list(field("arguments")?, entry))
        }
        "type_conversion_expression" => {
            Kind::Call(builder.read_field(syntax, "type")?, builder.values(None, &[field("operand")?]))
        }
        "struct_type" => structure(builder, syntax),
        "type_spec" | "type_alias" => {
            let value = builder.read_field(syntax, "type")?;
            builder.bind(builder.source_of(syntax, "name")?, value);
            Kind::Other
        }
        "const_spec" | "var_spec" | "short_var_declaration" | "assignment_statement" => {
            let values = builder.read_all(field("value").or(field("right"))?);
            let names = field("left").map_or_else(|| names(syntax), children);
            names.into_iter().zip(values).for_each(|(name, value)| builder.bind(builder.source(name), value));
            Kind::Other
        }
        "import_spec" => {
            let path = builder.source_of(syntax, "path")?.trim_matches(['"', '`']);
            let node = builder.node(syntax, Kind::Import(path.to_owned(), None));
            builder.bind(builder.source_of(syntax, "name").or(path.rsplit('/').next())?, node);
            Kind::Other
        }
        "return_statement" => {
            let values =
                children(syntax).into_iter().flat_map(|all| builder.read_all(all)).collect::<Vec<_>>();
            builder.returns.extend(values.into_iter().take(1));
            Kind::Other
        }
        "function_declaration" | "method_declaration" | "func_literal" => return function(builder, syntax),
        _ => return None,
    };
    Some(builder.node(syntax, kind))
}

fn names(syntax: Syntax) -> Vec<Syntax> {
    syntax.children_by_field_name("name", &mut syntax.walk()).filter(Syntax::is_named).collect()
}

fn entry(builder: &mut Builder, syntax: Syntax) -> Option<(Key, Rc<Node>)> {
    match (syntax.kind(), &children(syntax)[..]) {
        ("variadic_argument", &[values]) => Some((Key::Spread, builder.read(values))),
        ("keyed_element", &[key, value]) => {
            let name = builder.source(key);
            let key = match name.starts_with(|c: char| c.is_ascii_uppercase()) {
                true => Key::Word(name[..1].to_lowercase() + &name[1..]),
                false => builder.key(key),
            };
            Some((key, builder.read(value)))
        }
        _ => None,
    }
}

/// The fields or parameters that share one type.
fn declared(builder: &mut Builder, syntax: Syntax) -> Vec<Field> {
    let (annotation, value) = (builder.read_field(syntax, "type"), builder.read_field(syntax, "tag"));
    let field = Field { name: String::new(), range: syntax.byte_range(), annotation, value };
    let named = |name| Field { name: builder.source(name).to_owned(), ..field.clone() };
    let fields: Vec<_> = names(syntax).into_iter().map(named).collect();
    if fields.is_empty() { vec![field] } else { fields }
}

fn structure(builder: &mut Builder, syntax: Syntax) -> Kind {
    let fields = children(syntax).into_iter().flat_map(children).flat_map(|one| declared(builder, one));
    Kind::Class(Box::new(Class { fields: fields.collect(), ..Class::default() }))
}

fn function(builder: &mut Builder, syntax: Syntax) -> Option<Rc<Node>> {
    let (body, name) =
        (syntax.child_by_field_name("body")?, builder.source_of(syntax, "name").unwrap_or_default());
    let listed = children(syntax.child_by_field_name("parameters")?);
    let parameters: Vec<_> = listed.into_iter().flat_map(|one| declared(builder, one)).collect();
    for (position, field) in parameters.iter().enumerate() {
        let parameter = builder.parameter((name, syntax), position, field);
        builder.within(body, |builder| builder.bind(&field.name, parameter));
    }
    let returns = builder.returns_of(body);
    let function = Function { name: name.to_owned(), parameters, returns, ..Function::default() };
    let node = builder.node(syntax, Kind::Function(Box::new(function)));
    match syntax.kind() {
        "function_declaration" => builder.bind(name, node.clone()),
        "method_declaration" => builder.bind(&format!(".{name}"), node.clone()),
        _ => {}
    }
    Some(node)
}
