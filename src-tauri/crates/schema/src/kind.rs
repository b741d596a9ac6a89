//! The type of a schema as the visual editor offers it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::nullable::is_nullable;

pub const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

/// JSON Schema's types, and the shapes that people think of as types.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    /// A string from a fixed set.
    Choice,
    Object,
    List,
    /// An object whose keys are free.
    Map,
    Null,
    Any,
    AnyOf,
    OneOf,
    AllOf,
    Reference,
    /// Several types at once, a misspelt one, or the schema `false`. The editor shows it but never offers it.
    Other,
}

impl Kind {
    pub(crate) fn of(schema: &Value) -> Self {
        let has = |keyword| schema.get(keyword).is_some();
        let types: Vec<_> = types(schema).into_iter().filter(|name| *name != "null").collect();
        match types[..] {
            _ if has("$ref") => Self::Reference,
            ["string"] | [] if has("enum") => Self::Choice,
            ["string"] => Self::String,
            ["integer"] => Self::Integer,
            ["number"] => Self::Number,
            ["boolean"] => Self::Boolean,
            ["array"] => Self::List,
            ["object"] if !has("properties") && schema["additionalProperties"].is_object() => Self::Map,
            ["object"] => Self::Object,
            [] if has("type") => Self::Null,
            [] if has("properties") => Self::Object,
            [] if has("anyOf") => Self::AnyOf,
            [] if has("oneOf") => Self::OneOf,
            [] if has("allOf") => Self::AllOf,
            [] if schema.is_object() || *schema == true => Self::Any,
            _ => Self::Other,
        }
    }

    /// The value of `type` that this kind needs.
    pub(crate) fn type_name(self) -> Option<&'static str> {
        Some(match self {
            Self::String | Self::Choice => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Object | Self::Map => "object",
            Self::List => "array",
            Self::Null => "null",
            _ => return None,
        })
    }

    /// The keyword that lists this kind's variants.
    pub(crate) fn variants_keyword(self) -> Option<&'static str> {
        match self {
            Self::AnyOf => Some("anyOf"),
            Self::OneOf => Some("oneOf"),
            Self::AllOf => Some("allOf"),
            _ => None,
        }
    }
}

/// The names under `type`, whether it is one or a list.
pub fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::String(name) => vec![name],
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

/// The variants under `anyOf` or `oneOf`.
pub fn variants(schema: &Value) -> &[Value] {
    schema["anyOf"].as_array().or(schema["oneOf"].as_array()).map_or(&[], Vec::as_slice)
}

/// The names under `required`. Use this instead of [`is_required`] in a loop over all the properties.
pub fn required_names(object: &Value) -> HashSet<&str> {
    object["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

pub fn is_required(object: &Value, name: &str) -> bool {
    object["required"].as_array().is_some_and(|names| names.iter().any(|listed| listed == name))
}

/// Whether `type` lets `value` through.
pub(crate) fn admits(schema: &Value, value: &Value) -> bool {
    let types = types(schema);
    types.is_empty() || types.contains(&type_of(value)) || value.is_number() && types.contains(&"number")
}

pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|n| n.fract() == 0.0) => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// A type's name as it reads in a sentence.
pub(crate) fn in_words(type_name: &str) -> &str {
    match type_name {
        "string" => "a string",
        "integer" => "an integer",
        "number" => "a number",
        "boolean" => "true or false",
        "array" => "a list",
        "object" => "an object",
        other => other,
    }
}

/// Writes a list of one type, with or without null, as OpenAPI 3.0 does.
pub fn write_nullable(schema: &mut serde_json::Map<String, Value>) {
    let listed = schema.get("type").and_then(Value::as_array).cloned().unwrap_or_default();
    let [only] = listed.iter().filter(|name| *name != "null").collect::<Vec<_>>()[..] else { return };
    schema["type"] = only.clone();
    schema.extend((listed.len() > 1).then(|| ("nullable".to_owned(), true.into())));
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}

/// Turns the flags that draft 4 and OpenAPI 3.0 have for exclusive bounds into numbers. It says whether there were any.
pub fn write_exclusive_bounds(schema: &mut serde_json::Map<String, Value>) -> bool {
    let mut had_flag = false;
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        let Some(is_exclusive) = schema.get(flag).and_then(Value::as_bool) else { continue };
        schema.shift_remove(flag);
        if is_exclusive {
            crate::rename_key(schema, bound, flag);
        }
        had_flag = true;
    }
    had_flag
}
