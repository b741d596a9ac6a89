//! TypeScript, with the provider's SDK and Zod.

use minijinja::{Value, context};
use toolroom_json::Error;

use super::identifier::Identifiers;
use super::literal::{string, typescript, typescript_key};
use super::shape::{Bounds, Field, Model, Shape, Shapes};
use super::template::Template;
use super::{Handler, Program};

pub(super) fn write(program: &Program) -> Result<String, Error> {
    let template =
        Template { program: include_str!("templates/typescript.jinja"), dialect: program.code.typescript };
    // The schemas, which are written here and not in the template, use `RegExp`.
    let reserved = template.words().chain(["RegExp"]).collect();
    let mut names = Identifiers::avoiding(&reserved);
    let tools: Value = program.handlers.iter().map(|handler| tool(handler, &mut names)).collect();
    let context = context! {
        request => typescript(&program.sdk_request(), 0),
        headers => typescript(&program.sdk_headers(), 0),
        question => program.question.as_str(),
        tools,
        server => program.server.as_ref().map(|server| server.sdk_context(&program.endpoint)),
    };
    template.render(string, context)
}

fn tool(handler: &Handler, names: &mut Identifiers) -> Value {
    let shapes = Shapes::of(&handler.name, &handler.schema, names);
    context! {
        name => handler.name.as_str(),
        arguments => shapes.models[0].name.as_str(),
        objects => shapes.declared().map(|model| object(model, &shapes.models)).collect::<Value>(),
        caveat => shapes.caveat(),
        result => handler.result.as_deref(),
    }
}

fn object(model: &Model, models: &[Model]) -> Value {
    let field = |Field { key, shape, is_required: required, .. }: &Field| {
        let optional = if *required { "" } else { ".optional()" };
        format!("{}: {}{optional}", typescript_key(key), schema(shape, models))
    };
    let fields: Value = model.fields.iter().map(field).collect();
    context! { name => model.name.as_str(), recursive => model.recursive, closed => model.closed, fields }
}

pub(super) fn schema(shape: &Shape, models: &[Model]) -> String {
    match shape {
        Shape::Any => "z.json()".to_owned(),
        Shape::Null => "z.null()".to_owned(),
        Shape::Boolean => "z.boolean()".to_owned(),
        Shape::Number { whole, bounds } => bounded(if *whole { "z.int()" } else { "z.number()" }, bounds),
        Shape::String(bounds) => bounded("z.string()", bounds),
        Shape::Literals(values) => format!(
            "z.literal([{}])",
            values.iter().map(|value| typescript(value, 0)).collect::<Vec<_>>().join(", ")
        ),
        Shape::List(item, bounds) => bounded(&format!("z.array({})", schema(item, models)), bounds),
        Shape::Map(value) => format!("z.record(z.string(), {})", schema(value, models)),
        Shape::Union(members) => format!(
            "z.union([{}])",
            members.iter().map(|member| schema(member, models)).collect::<Vec<_>>().join(", ")
        ),
        Shape::Model(position) if models[*position].recursive => {
            format!("z.lazy(() => {})", models[*position].name)
        }
        Shape::Model(position) => models[*position].name.clone(),
    }
}

fn bounded(plain: &str, bounds: &Bounds) -> String {
    let call = |(keyword, value): &(&str, _)| match (*keyword, typescript(value, 0)) {
        ("pattern", text) => format!(".regex(new RegExp({text}))"),
        ("exclusiveMinimum", bound) => format!(".gt({bound})"),
        ("exclusiveMaximum", bound) => format!(".lt({bound})"),
        ("multipleOf", step) => format!(".multipleOf({step})"),
        (keyword, bound) => format!(".{}({bound})", &keyword[..3]),
    };
    plain.to_owned() + &bounds.iter().map(call).collect::<String>()
}
