//! Python, with the provider's SDK and Pydantic.

use std::collections::HashSet;

use minijinja::{Value, context};
use toolroom_json::Error;

use super::identifier::Identifiers;
use super::literal::{python, string};
use super::shape::{Bounds, Field, Model, Shape, Shapes};
use super::template::Template;
use super::{Handler, Program};

/// Python's keywords, and the names that a class's annotations use.
pub(super) const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally for \
    from global if import in is lambda nonlocal not or pass raise return try while with yield Annotated Any Arguments \
    BaseModel ConfigDict Field Literal bool dict float int list str";
/// The attributes that every Pydantic model already has.
pub(super) const ATTRIBUTES: &str = "construct copy json schema schema_json validate parse_obj parse_raw parse_file from_orm update_forward_refs";

pub(super) fn write(program: &Program) -> Result<String, Error> {
    let template = Template { program: include_str!("templates/python.jinja"), dialect: program.code.python };
    let reserved = KEYWORDS.split_whitespace().chain(template.words()).collect();
    let mut names = Identifiers::avoiding(&reserved);
    let tools: Value = program.handlers.iter().map(|handler| tool(handler, &mut names)).collect();
    let context = context! {
        request => python(&program.sdk_request(), 0),
        headers => python(&program.sdk_headers(), 0),
        question => program.question.as_str(),
        tools,
        server => program.server.as_ref().map(|server| server.sdk_context(&program.endpoint)),
    };
    template.render(string, context)
}

fn tool(handler: &Handler, names: &mut Identifiers) -> Value {
    let function = names.take(&handler.name, "tool_");
    let shapes = Shapes::of(&handler.name, &handler.schema, names);
    // A field that was named like a class would hide that class from the annotations beside it.
    let classes = shapes.models.iter().map(|model| model.name.as_str());
    let reserved = KEYWORDS.split_whitespace().chain(ATTRIBUTES.split_whitespace()).chain(classes).collect();
    context! {
        name => handler.name.as_str(),
        function,
        arguments => shapes.models[0].name.as_str(),
        classes => shapes.declared().map(|model| class(model, &shapes.models, &reserved)).collect::<Value>(),
        caveat => shapes.caveat(),
        result => handler.result.as_deref(),
    }
}

fn class(model: &Model, models: &[Model], reserved: &HashSet<&str>) -> Value {
    let mut names = Identifiers::avoiding(reserved);
    let field = |Field { key, shape, is_required: required, .. }: &Field| {
        let name = names.take(&key.replace("model_", "model"), "field_");
        // Pydantic does not validate a default, so None can stand for "left out" without letting null in.
        let value = match (name == *key, required) {
            (true, true) => String::new(),
            (true, false) => " = None".to_owned(),
            (false, _) => format!(" = Field({}alias={})", if *required { "" } else { "None, " }, string(key)),
        };
        format!("{name}: {}{value}", annotation(shape, models))
    };
    let fields: Value = model.fields.iter().map(field).collect();
    context! { name => model.name.as_str(), closed => model.closed, fields }
}

pub(super) fn annotation(shape: &Shape, models: &[Model]) -> String {
    match shape {
        Shape::Any => "Any".to_owned(),
        Shape::Null => "None".to_owned(),
        Shape::Boolean => "bool".to_owned(),
        Shape::Number { whole, bounds } => bounded(if *whole { "int" } else { "float" }, bounds),
        Shape::String(bounds) => bounded("str", bounds),
        Shape::Literals(values) => {
            format!("Literal[{}]", values.iter().map(|value| python(value, 0)).collect::<Vec<_>>().join(", "))
        }
        Shape::List(item, bounds) => bounded(&format!("list[{}]", annotation(item, models)), bounds),
        Shape::Map(value) => format!("dict[str, {}]", annotation(value, models)),
        Shape::Union(members) => {
            members.iter().map(|member| annotation(member, models)).collect::<Vec<_>>().join(" | ")
        }
        Shape::Model(position) => models[*position].name.clone(),
    }
}

fn bounded(plain: &str, bounds: &Bounds) -> String {
    let argument = |(keyword, value): &(&str, _)| {
        let name = match *keyword {
            "minimum" => "ge",
            "maximum" => "le",
            "exclusiveMinimum" => "gt",
            "exclusiveMaximum" => "lt",
            "multipleOf" => "multiple_of",
            "minLength" | "minItems" => "min_length",
            "maxLength" | "maxItems" => "max_length",
            other => other,
        };
        format!("{name}={}", python(value, 0))
    };
    if bounds.is_empty() {
        plain.to_owned()
    } else {
        format!("Annotated[{plain}, Field({})]", bounds.iter().map(argument).collect::<Vec<_>>().join(", "))
    }
}
