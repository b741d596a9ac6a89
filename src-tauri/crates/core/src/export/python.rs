//! Python, with the provider's SDK and Pydantic.

use super::literal::{Names, python, string};
use super::shape::{Bounds, Model, Shape, Shapes};
use super::{Program, section};

const CODE: &str = include_str!("code/python.txt");
const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally for \
    from global if import in is lambda nonlocal not or pass raise return try while with yield Annotated Any Arguments \
    BaseModel ConfigDict Field Literal bool dict float int list str";
const MODULE: &str = "HEADERS QUESTION REQUEST TOOLS MOST_REQUESTS ValidationError answer run json sys client anthropic \
    openai genai types annotations print range isinstance len Exception RuntimeError";
/// What a Pydantic model has already.
const ATTRIBUTES: &str = "construct copy json schema schema_json validate parse_obj parse_raw parse_file from_orm update_forward_refs";

pub(super) fn write(program: &Program) -> String {
    let (mut names, dialect) = (Names::without(&format!("{KEYWORDS} {MODULE}")), program.dialect.name());
    let mut parts = vec![
        [
            section(CODE, "head"),
            section(CODE, &format!("import {}", program.dialect.home())),
            section(CODE, "pydantic"),
        ]
        .join("\n"),
        format!(
            "REQUEST = {}\nHEADERS = {}\nQUESTION = {}",
            python(&program.for_sdk(), 0),
            python(&program.extra_headers(), 0),
            string(&program.question)
        ),
        section(CODE, "base").to_owned(),
    ];
    let mut table = String::new();
    for handler in &program.handlers {
        let function = names.take(&handler.name, "tool_");
        let shapes = Shapes::of(&handler.name, &handler.schema, &mut names);
        parts.extend(shapes.order.iter().map(|&position| class(&shapes.models[position], &shapes.models)));
        let caveat = shapes.caveat().map(|caveat| format!("    # {caveat}\n")).unwrap_or_default();
        let body = handler.result.as_ref().map_or_else(
            || "raise NotImplementedError(\"This tool is not written yet.\")".to_owned(),
            |result| format!("return {}", string(result)),
        );
        parts.push(format!(
            "def {function}(arguments: {}) -> str:\n{caveat}    {body}",
            shapes.models[0].name
        ));
        table += &format!("    {}: ({}, {function}),\n", string(&handler.name), shapes.models[0].name);
    }
    parts.push(format!("TOOLS = {{\n{table}}}"));
    parts.extend(["answer", dialect, "main"].map(|name| section(CODE, name).to_owned()));
    parts.join("\n\n\n") + "\n"
}

fn class(model: &Model, models: &[Model]) -> String {
    let reserved: Vec<_> =
        [KEYWORDS, ATTRIBUTES].into_iter().chain(models.iter().map(|model| model.name.as_str())).collect();
    let mut names = Names::without(&reserved.join(" "));
    let mut lines: Vec<_> =
        model.closed.then(|| "model_config = ConfigDict(extra=\"forbid\")".to_owned()).into_iter().collect();
    for (key, shape, required) in &model.fields {
        let name = names.take(&key.replace("model_", "model"), "field_");
        // A default is not validated, so None stands for "left out" without letting null in.
        let value = match (name == *key, required) {
            (true, true) => String::new(),
            (true, false) => " = None".to_owned(),
            (false, _) => format!(" = Field({}alias={})", if *required { "" } else { "None, " }, string(key)),
        };
        lines.push(format!("{name}: {}{value}", annotation(shape, models)));
    }
    format!(
        "class {}(Arguments):\n    {}",
        model.name,
        if lines.is_empty() { "pass".to_owned() } else { lines.join("\n    ") }
    )
}

fn annotation(shape: &Shape, models: &[Model]) -> String {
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
