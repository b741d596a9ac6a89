//! From version 3, Gemini sees tools in a terse notation with sorted, bare keys. Up to 2.5 it sees
//! Python stubs, with a class for each nested object.

use serde_json::Value;

use super::rendering::{Rendering, SPECIAL};
use crate::json::{Json, pointer};
use crate::names::pascal_case;
use crate::schema::{kind, refs};
use crate::tool::Tool;

const UNSHOWN: [&str; 3] = ["additionalProperties", "$schema", "default"];

pub(super) fn declaration(tool: &Tool) -> Rendering {
    let mut out = Rendering::from(format!("declaration:{}{{", tool.name));
    if !tool.description.is_empty() {
        out.description(&format!("description:{},", terse(&tool.description.as_str().into())));
    }
    out.push("parameters:");
    schema(&mut out, &refs::inline(&tool.schema), "");
    out.push("}");
    out
}

/// A call or a response.
pub(super) fn tagged(tag: &str, name: &str, value: &Json) -> String {
    format!("{tag}:{name}{}", terse(value))
}

fn terse(value: &Json) -> String {
    match value {
        Json::String(text) => format!("{SPECIAL}{text}{SPECIAL}"),
        Json::Array(items) => format!("[{}]", items.iter().map(terse).collect::<Vec<_>>().join(",")),
        Json::Object(members) => {
            let mut pairs: Vec<_> =
                members.iter().map(|(key, member)| format!("{key}:{}", terse(member))).collect();
            pairs.sort();
            format!("{{{}}}", pairs.join(","))
        }
        other => other.compact(),
    }
}

fn sorted(object: &Value) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = object.as_object().into_iter().flatten().collect();
    members.sort_by_key(|(key, _)| *key);
    members
}

fn schema(out: &mut Rendering, value: &Value, at: &str) {
    let is_empty =
        |value: &Value| value.is_null() || ["\"\"", "[]", "{}"].contains(&value.to_string().as_str());
    let shown = sorted(value)
        .into_iter()
        .filter(|(keyword, value)| !UNSHOWN.contains(&keyword.as_str()) && !is_empty(value));
    out.push("{");
    for (index, (keyword, value)) in shown.enumerate() {
        out.push(&format!("{}{keyword}:", if index == 0 { "" } else { "," }));
        let at = pointer::join(at, keyword);
        match (keyword.as_str(), value) {
            ("properties", _) => {
                for (index, (name, property)) in sorted(value).into_iter().enumerate() {
                    out.push(if index == 0 { "{" } else { "," });
                    let at = pointer::join(&at, name);
                    out.parameter(name, &at, |out| {
                        out.push(&format!("{name}:"));
                        schema(out, property, &at);
                    });
                }
                out.push("}");
            }
            ("anyOf" | "oneOf", Value::Array(variants)) => {
                for (index, variant) in variants.iter().enumerate() {
                    out.push(if index == 0 { "[" } else { "," });
                    schema(out, variant, &pointer::join(&at, index));
                }
                out.push("]");
            }
            ("items", _) => schema(out, value, &at),
            ("type", Value::String(name)) => out.push(&terse(&name.to_uppercase().into())),
            _ => out.push(&terse(&value.into())),
        }
    }
    out.push("}");
}

/// A parameter's annotation and its line of documentation stand apart in the real stub. Here they
/// stand together, which gives the same tokens and lets one mark cover both.
pub(super) fn python_stub(tool: &Tool) -> Rendering {
    let mut out = Rendering::from(format!("def {}(\n) -> dict:\n  \"\"\"", tool.name));
    out.description(&tool.description);
    out.push("\n\n  Args:\n");
    fields(&mut out, &refs::inline(&tool.schema), &pascal_case(&tool.name), "");
    out.push("  \"\"\"\n");
    out
}

pub(super) fn python_call(name: &str, arguments: &Json) -> String {
    let pairs: Vec<_> =
        arguments.members().iter().map(|(key, value)| format!("{key}={}", value.spaced())).collect();
    format!("print(default_api.{name}({}))", pairs.join(", "))
}

fn fields(out: &mut Rendering, object: &Value, class: &str, at: &str) {
    for (name, property) in object["properties"].as_object().into_iter().flatten() {
        let at = pointer::join(&format!("{at}/properties"), name);
        out.parameter(name, &at, |out| {
            let annotation = annotation(out, property, &(class.to_owned() + &pascal_case(name)), &at);
            let optional = if kind::is_required(object, name) { "" } else { " | None = None" };
            let description = property["description"].as_str().unwrap_or_default();
            out.push(&format!("    {name}: {annotation}{optional},\n    {name}: {description}\n"));
        });
    }
}

/// The Python type of a schema. The class for an object is written to `out`.
fn annotation(out: &mut Rendering, schema: &Value, class: &str, at: &str) -> String {
    if let variants @ [_, ..] = kind::variants(schema) {
        let keyword = if schema.get("anyOf").is_some() { "anyOf" } else { "oneOf" };
        let real = variants.iter().enumerate().filter(|(_, variant)| variant["type"] != "null");
        return real
            .map(|(index, variant)| annotation(out, variant, class, &format!("{at}/{keyword}/{index}")))
            .collect::<Vec<_>>()
            .join(" | ");
    }
    if let Some(values) = schema["enum"].as_array() {
        return format!(
            "Literal[{}]",
            values.iter().map(|value| value.to_string().replace('"', "'")).collect::<Vec<_>>().join(", ")
        );
    }
    if schema["properties"].as_object().is_some_and(|properties| !properties.is_empty()) {
        let description = schema["description"].as_str().unwrap_or_default();
        out.push(&format!(
            "@dataclasses.dataclass(kw_only=True)\nclass {class}:\n  \"\"\"{description}\n\n  Attributes:\n"
        ));
        fields(out, schema, class, at);
        out.push("  \"\"\"\n\n\n");
        return class.to_owned();
    }
    match kind::types(schema).into_iter().find(|name| *name != "null") {
        Some("array") => {
            return format!("list[{}]", annotation(out, &schema["items"], class, &format!("{at}/items")));
        }
        Some("string") => "str",
        Some("integer") => "int",
        Some("number") => "float",
        Some("boolean") => "bool",
        Some("object") => "dict",
        _ => "Any",
    }
    .to_owned()
}
