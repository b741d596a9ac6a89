//! Rewrites schemas in the idioms of Google, OpenAPI 3.0 and BFCL as JSON Schema.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use toolroom_model::tool::Tool;
use toolroom_schema::{rename_key, walk};

const NULLABLE: &str = "`nullable` is a type that allows null";
const SNAKE_CASE: [(&str, &str); 9] = [
    ("any_of", "anyOf"),
    ("min_items", "minItems"),
    ("max_items", "maxItems"),
    ("min_length", "minLength"),
    ("max_length", "maxLength"),
    ("min_properties", "minProperties"),
    ("max_properties", "maxProperties"),
    ("property_ordering", "propertyOrdering"),
    ("additional_properties", "additionalProperties"),
];

/// `is_openapi` says that `nullable` and the like are meant as OpenAPI and Google mean them.
pub(super) fn normalise(tool: &mut Tool, is_openapi: bool, notes: &mut Vec<String>) {
    let mut done = BTreeSet::new();
    // Only BFCL has Python's type names. Anywhere else, `float` is a mistake for the linter to report.
    let is_python = tool.schema["type"] == "dict";
    let is_google = is_openapi || tool.schema["type"] == "OBJECT";
    walk::each_mut(&mut tool.schema.0, &mut |schema| {
        let Some(keywords) = schema.as_object_mut() else { return };
        match keywords
            .get("type")
            .and_then(Value::as_str)
            .and_then(|name| json_type(name, is_python).filter(|new| *new != name))
        {
            Some("any") => drop(keywords.shift_remove("type")),
            Some(name) => keywords["type"] = name.into(),
            None if is_python && keywords.get("type").is_some_and(|name| name == "any") => {
                drop(keywords.shift_remove("type"))
            }
            None => return done.extend(is_google.then(|| openapi(keywords)).into_iter().flatten()),
        }
        done.insert("types have JSON Schema's names");
        done.extend(is_google.then(|| openapi(keywords)).into_iter().flatten());
    });
    tool.options.nullable = tool.options.openapi && done.contains(NULLABLE);
    notes.extend(
        (!done.is_empty()).then(|| format!("In `{}`, {}.", tool.name, Vec::from_iter(done).join(", and "))),
    );
}

fn json_type(name: &str, is_python: bool) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let own = ["string", "number", "integer", "boolean", "array", "object", "null"]
        .into_iter()
        .find(|own| *own == lower);
    own.filter(|_| is_python || name == name.to_uppercase()).or(match lower.as_str() {
        _ if !is_python => None,
        "dict" | "hashmap" | "hashtable" | "map" => Some("object"),
        "float" | "double" => Some("number"),
        "int" | "long" | "short" | "byte" | "bigint" => Some("integer"),
        "str" | "char" => Some("string"),
        "bool" => Some("boolean"),
        "tuple" | "list" | "arraylist" | "queue" | "stack" | "set" => Some("array"),
        "any" | "" => Some("any"),
        _ => None,
    })
}

fn openapi(keywords: &mut Map<String, Value>) -> Vec<&'static str> {
    let mut done = Vec::new();
    for (snake, camel) in SNAKE_CASE {
        if keywords.contains_key(snake) && !keywords.contains_key(camel) {
            rename_key(keywords, snake, camel);
            done.push("keywords are in camel case");
        }
        // Google writes 64-bit integers as strings.
        if let Some(count) = keywords.get_mut(camel).filter(|_| camel.starts_with('m'))
            && let Some(number) = count.as_str().and_then(|text| text.parse::<u64>().ok())
        {
            *count = number.into();
            done.push("counts are numbers");
        }
    }
    if keywords.get("nullable") == Some(&json!(true))
        && let Some(name) = keywords.get("type").filter(|name| name.is_string()).cloned()
    {
        keywords.shift_remove("nullable");
        keywords["type"] = json!([name, "null"]);
        keywords
            .get_mut("enum")
            .and_then(Value::as_array_mut)
            .filter(|values| !values.contains(&Value::Null))
            .into_iter()
            .for_each(|values| values.push(Value::Null));
        done.push(NULLABLE);
    }
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(exclusive) = keywords.get(flag).and_then(Value::as_bool) {
            keywords.shift_remove(flag);
            if exclusive {
                rename_key(keywords, bound, flag);
            }
            done.push("exclusive bounds are numbers");
        }
    }
    done
}
