//! Rewrites schemas in the idioms of Google, OpenAPI 3.0 and BFCL as JSON Schema.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use toolroom_model::tool::Tool;
use toolroom_schema::{kind, rename_key, walk};

pub(super) const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// These keywords describe a value without constraining it.
const ANNOTATIONS: [&str; 8] =
    ["title", "description", "default", "example", "examples", "deprecated", "readOnly", "writeOnly"];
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
    done.extend(rewrite_references(keywords).then_some("`ref` and `defs` are `$ref` and `$defs`"));
    done.extend(
        rewrite_numbered_enum(keywords)
            .then_some("the `enum` of a number lists numbers, without the `format` that marked it"),
    );
    done.extend(rewrite_nullable(keywords).then_some("`nullable` is a variant that allows null"));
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
    done.extend(
        toolroom_schema::kind::write_exclusive_bounds(keywords).then_some("exclusive bounds are numbers"),
    );
    done
}

/// Rewrites a `nullable` that adding null to `type` would not express, and says whether there was one. That is a
/// `nullable` beside a combinator or a reference, or one in a schema without a type.
fn rewrite_nullable(own: &mut Map<String, Value>) -> bool {
    let combines = COMBINATORS.iter().chain(&["$ref"]).any(|keyword| own.contains_key(*keyword));
    if own.get("nullable") != Some(&json!(true)) || !combines && own.get("type").is_some_and(Value::is_string)
    {
        return false;
    }
    own.shift_remove("nullable");
    let (annotations, constraints): (Map<_, _>, Map<_, _>) =
        std::mem::take(own).into_iter().partition(|(keyword, _)| ANNOTATIONS.contains(&keyword.as_str()));
    let only = constraints.iter().next().filter(|_| constraints.len() == 1);
    let allows_null = |variant: &Value| variant["nullable"] == true || kind::is_nullable(variant);
    let (keyword, mut variants) = match only.map(|(keyword, value)| (keyword.as_str(), value)) {
        Some(("anyOf", Value::Array(variants))) => ("anyOf", variants.clone()),
        // Null must match exactly one variant of a `oneOf`.
        Some(("oneOf", Value::Array(variants))) if !variants.iter().any(allows_null) => {
            ("oneOf", variants.clone())
        }
        Some(("allOf", Value::Array(parts))) if parts.len() == 1 => ("anyOf", parts.clone()),
        _ if constraints.is_empty() => ("anyOf", Vec::new()),
        _ => ("anyOf", vec![constraints.into()]),
    };
    if !variants.is_empty() {
        variants.push(json!({"type": "null"}));
        own.insert(keyword.to_owned(), variants.into());
    }
    own.extend(annotations);
    true
}

/// Google lists the values of any `enum` as strings, and marks it with a `format`. Says whether there was such a one.
fn rewrite_numbered_enum(keywords: &mut Map<String, Value>) -> bool {
    let is_number = keywords.get("type").is_some_and(|name| name == "integer" || name == "number");
    let number = |value: &Value| value.as_str()?.parse().ok().map(Value::Number);
    let values =
        keywords.get("enum").and_then(Value::as_array).filter(|values| is_number && !values.is_empty());
    let Some(numbers) = values.and_then(|values| values.iter().map(number).collect::<Option<Vec<_>>>())
    else {
        return false;
    };
    keywords["enum"] = numbers.into();
    keywords.retain(|keyword, value| keyword != "format" || value != "enum");
    true
}

/// Google writes `$ref` and `$defs` without their sign. Says whether there was one.
fn rewrite_references(keywords: &mut Map<String, Value>) -> bool {
    let has_definitions =
        keywords.get("defs").is_some_and(Value::is_object) && !keywords.contains_key("$defs");
    if has_definitions {
        rename_key(keywords, "defs", "$defs");
    }
    let name = keywords.get("ref").and_then(|reference| reference.as_str()?.strip_prefix("#/defs/"));
    let Some(reference) = name.map(|name| format!("#/$defs/{name}")) else { return has_definitions };
    rename_key(keywords, "ref", "$ref");
    keywords["$ref"] = reference.into();
    true
}
