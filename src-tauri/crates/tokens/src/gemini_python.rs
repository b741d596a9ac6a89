//! Gemini 2.5 sees tools as Python stubs, with a class for each nested object.

use serde_json::Value;
use toolroom_json::names::pascal_case;
use toolroom_json::{Json, pointer};
use toolroom_model::tool::Tool;
use toolroom_schema::{kind, refs, walk};

use crate::rendering::Rendering;

pub(crate) fn stub(tool: &Tool) -> Rendering {
    let (mut out, schema, class) =
        (Rendering::default(), refs::inline(&tool.schema), pascal_case(&tool.name));
    each_field(&mut out, &schema, "", |out, name, field, at| {
        classes(out, field, &(class.clone() + &pascal_case(name)), at)
    });
    out.push(&format!("def {}(\n", tool.name));
    annotations(&mut out, &schema, &class, "", ["    ", ",\n"]);
    out.push(") -> dict:\n  \"\"\"");
    out.description(|out| out.push(&tool.description));
    out.push("\n\n  Args:\n");
    documentation(&mut out, &schema, "");
    out
}

pub(crate) fn call(name: &str, arguments: &Json) -> Rendering {
    let pairs: Vec<_> =
        arguments.members().iter().map(|(key, value)| format!("{key}={}", value.spaced())).collect();
    Rendering::from(&*format!("print(default_api.{name}({}))", pairs.join(", ")))
}

pub(crate) fn result(name: &str, response: &Json) -> Rendering {
    let mut out = Rendering::from(&*format!("{{\"{name}_response\": "));
    out.push_fields(&response.spaced());
    out.push("}");
    out
}

fn each_field(
    out: &mut Rendering,
    object: &Value,
    at: &str,
    write: impl Fn(&mut Rendering, &str, &Value, &str),
) {
    for (name, field) in object["properties"].as_object().into_iter().flatten() {
        let at = pointer::join(&format!("{at}/properties"), name);
        out.parameter(name, &at, |out| write(out, name, field, &at));
    }
}

fn annotations(out: &mut Rendering, object: &Value, class: &str, at: &str, [indent, end]: [&str; 2]) {
    let required = kind::required_names(object);
    each_field(out, object, at, |out, name, field, _| {
        let optional = if required.contains(name) { "" } else { " | None = None" };
        out.push(&format!(
            "{indent}{name}: {}{optional}{end}",
            annotation(field, &(class.to_owned() + &pascal_case(name)))
        ));
    });
}

fn documentation(out: &mut Rendering, object: &Value, at: &str) {
    each_field(out, object, at, |out, name, field, _| {
        out.push(&format!("    {name}: {}\n", field["description"].as_str().unwrap_or_default()));
    });
    out.push("  \"\"\"\n");
}

fn is_class(schema: &Value) -> bool {
    schema["properties"].as_object().is_some_and(|properties| !properties.is_empty())
}

/// The classes that the annotation of `schema` needs, the innermost first.
fn classes(out: &mut Rendering, schema: &Value, class: &str, at: &str) {
    for child in
        walk::children(schema).iter().filter(|child| matches!(child.keyword, "items" | "anyOf" | "oneOf"))
    {
        classes(out, child.schema, class, &child.pointer(at));
    }
    if is_class(schema) {
        each_field(out, schema, at, |out, name, field, at| {
            classes(out, field, &(class.to_owned() + &pascal_case(name)), at)
        });
        let description = schema["description"].as_str().unwrap_or_default();
        out.push(&format!(
            "@dataclasses.dataclass(kw_only=True)\nclass {class}:\n  \"\"\"{description}\n\n  Attributes:\n"
        ));
        documentation(out, schema, at);
        annotations(out, schema, class, at, ["  ", "\n"]);
        out.push("\n\n");
    }
}

fn annotation(schema: &Value, class: &str) -> String {
    if let variants @ [_, ..] = kind::variants(schema) {
        let real = variants.iter().filter(|variant| variant["type"] != "null");
        return real.map(|variant| annotation(variant, class)).collect::<Vec<_>>().join(" | ");
    }
    if let Some(values) = schema["enum"].as_array() {
        let literals: Vec<_> = values.iter().map(|value| value.to_string().replace('"', "'")).collect();
        return format!("Literal[{}]", literals.join(", "));
    }
    match kind::types(schema).into_iter().find(|name| *name != "null") {
        _ if is_class(schema) => class,
        Some("array") => return format!("list[{}]", annotation(&schema["items"], class)),
        Some("string") => "str",
        Some("integer") => "int",
        Some("number") => "float",
        Some("boolean") => "bool",
        Some("object") => "dict",
        _ => "Any",
    }
    .to_owned()
}
