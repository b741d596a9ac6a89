//! TypeScript, with the provider's SDK and Zod.

use super::literal::{Names, string, typescript, typescript_key};
use super::shape::{Bounds, Model, Shape, Shapes};
use super::{Program, section};

const CODE: &str = include_str!("code/typescript.txt");
const TAKEN: &str = "Anthropic OpenAI GoogleGenAI REQUEST HEADERS QUESTION TOOLS MOST_REQUESTS Tool Map Error JSON RegExp String Promise Record";

pub(super) fn write(program: &Program) -> String {
    let (mut names, dialect) = (Names::without(TAKEN), program.dialect.name());
    let mut parts = vec![
        format!(
            "{}\n{}",
            section(CODE, &format!("import {}", program.dialect.home())),
            section(CODE, "head")
        ),
        format!(
            "const REQUEST: {} = {};\nconst HEADERS = {};\nconst QUESTION = {};",
            section(CODE, &format!("type {dialect}")),
            typescript(&program.for_sdk(), 0),
            typescript(&program.extra_headers(), 0),
            string(&program.question)
        ),
    ];
    let mut table = String::new();
    for handler in &program.handlers {
        let shapes = Shapes::of(&handler.name, &handler.schema, &mut names);
        parts.extend(
            shapes.order.iter().map(|&position| declaration(&shapes.models[position], &shapes.models)),
        );
        let caveat = shapes.caveat().map(|caveat| format!("    // {caveat}\n")).unwrap_or_default();
        let body = handler.result.as_ref().map_or_else(
            || "throw new Error(\"This tool is not written yet.\")".to_owned(),
            |result| format!("return {}", string(result)),
        );
        table += &format!(
            "  [{}, tool({}, async (_input) => {{\n{caveat}    {body};\n  }})],\n",
            string(&handler.name),
            shapes.models[0].name
        );
    }
    parts.push(format!("const TOOLS = new Map<string, Tool>([\n{table}]);"));
    parts.extend(["answer", dialect, "main"].map(|name| section(CODE, name).to_owned()));
    parts.join("\n\n") + "\n"
}

fn declaration(model: &Model, models: &[Model]) -> String {
    let field = |(key, shape, required): &(String, Shape, bool)| {
        format!(
            "  {}: {}{},\n",
            typescript_key(key),
            schema(shape, models),
            if *required { "" } else { ".optional()" }
        )
    };
    let (typed, object) = (
        if model.recursive { ": z.ZodType" } else { "" },
        if model.closed { "strictObject" } else { "object" },
    );
    format!(
        "const {}{typed} = z.{object}({{\n{}}});",
        model.name,
        model.fields.iter().map(field).collect::<String>()
    )
}

fn schema(shape: &Shape, models: &[Model]) -> String {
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
