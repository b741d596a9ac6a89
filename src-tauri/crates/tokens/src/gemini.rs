//! From version 3, Gemini sees tools in a terse notation with sorted, bare keys, and each quote is a
//! special token. Before 2.5 it bills only the strings.

use serde_json::Value;
use toolroom_json::{Json, pointer};
use toolroom_model::tool::Tool;
use toolroom_schema::{refs, walk};

use crate::rendering::Rendering;

const UNSHOWN: [&str; 3] = ["additionalProperties", "$schema", "default"];

pub(crate) fn declaration(tool: &Tool) -> Rendering {
    let mut out = Rendering::from(&*format!("declaration:{}{{", tool.name));
    let parameters = refs::inline(&tool.schema);
    let has_parameters = shown(&parameters).next().is_some();
    if !tool.description.is_empty() {
        out.description(|out| {
            out.push("description:");
            quoted(out, &tool.description);
            out.push(if has_parameters { "," } else { "" });
        });
    }
    if has_parameters {
        out.push("parameters:");
        schema(&mut out, &parameters, "");
    }
    if let Some(response) = response_schema(tool) {
        let mut unmarked = Rendering::default();
        schema(&mut unmarked, &response, "");
        out.push(",response:");
        out.append(&unmarked);
    }
    out.push("}");
    out
}

/// The schema of its result, which an imported declaration may have.
fn response_schema(tool: &Tool) -> Option<Value> {
    let keys = ["response", "responseJsonSchema", "response_json_schema"];
    let mut declared = tool.extras.values().flat_map(|extras| keys.map(|key| &extras[key]));
    declared.find(|schema| schema.is_object()).map(refs::inline)
}

/// Renders a call or a response.
pub(crate) fn tagged(tag: &str, name: &str, value: &Json) -> Rendering {
    let mut out = Rendering::from(&*format!("{tag}:{name}"));
    terse(&mut out, value);
    out
}

fn quoted(out: &mut Rendering, text: &str) {
    out.special("\"");
    out.push(text);
    out.special("\"");
}

fn terse(out: &mut Rendering, value: &Json) {
    match value {
        Json::String(text) => quoted(out, text),
        Json::Array(items) => {
            out.push("[");
            for (index, item) in items.iter().enumerate() {
                out.push(if index == 0 { "" } else { "," });
                terse(out, item);
            }
            out.push("]");
        }
        Json::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| key);
            out.push("{");
            for (index, (key, member)) in members.into_iter().enumerate() {
                out.field(key, |out| {
                    out.push(&format!("{}{key}:", if index == 0 { "" } else { "," }));
                    terse(out, member);
                });
            }
            out.push("}");
        }
        other => out.push(&other.compact()),
    }
}

fn sorted(object: &Value) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = object.as_object().into_iter().flatten().collect();
    members.sort_by_key(|(key, _)| *key);
    members
}

fn shown(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let is_empty = |value: &Value| match value {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        other => other.is_null(),
    };
    sorted(schema)
        .into_iter()
        .filter(move |(keyword, value)| !UNSHOWN.contains(&keyword.as_str()) && !is_empty(value))
}

fn schema(out: &mut Rendering, value: &Value, at: &str) {
    out.push("{");
    for (index, (keyword, value)) in shown(value).enumerate() {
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
            ("type", Value::String(name)) => quoted(out, &name.to_uppercase()),
            _ => {
                let mut unmarked = Rendering::default();
                terse(&mut unmarked, &value.into());
                out.append(&unmarked);
            }
        }
    }
    out.push("}");
}

fn alone(out: &mut Rendering, text: &str) {
    out.push(text);
    out.special("");
}

/// Renders `heading` and a schema's names, descriptions and choices, so that each is counted alone. A type is one token.
pub(crate) fn declared_strings(tool: &Tool, heading: &[&str]) -> Rendering {
    fn write(out: &mut Rendering, schema: &Value, at: &str) {
        let listed =
            ["enum", "required"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
        let texts = [&schema["description"], &schema["format"]].into_iter().chain(listed);
        texts.filter_map(Value::as_str).for_each(|text| alone(out, text));
        out.special(if schema.get("type").is_some() { "\n" } else { "" });
        for child in walk::children(schema) {
            let at = child.pointer(at);
            match (child.keyword, &child.name) {
                ("properties", Some(name)) => out.parameter(name, &at, |out| {
                    alone(out, name);
                    write(out, child.schema, &at);
                }),
                ("items", _) => write(out, child.schema, &at),
                _ => {}
            }
        }
    }
    let mut out = Rendering::default();
    out.description(|out| heading.iter().for_each(|text| alone(out, text)));
    write(&mut out, &refs::inline(&tool.schema), "");
    out
}

/// Renders a name, and the keys and strings of a value, so that each is counted alone.
pub(crate) fn strings(name: &str, value: &Json) -> Rendering {
    fn write(out: &mut Rendering, value: &Json) {
        match value {
            Json::Array(items) => items.iter().for_each(|item| write(out, item)),
            Json::Object(members) => members.iter().for_each(|(key, member)| {
                out.field(key, |out| {
                    alone(out, key);
                    write(out, member);
                });
            }),
            other => alone(out, other.text()),
        }
    }
    let mut out = Rendering::default();
    alone(&mut out, name);
    write(&mut out, value);
    out
}
