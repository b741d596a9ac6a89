//! The keywords of OpenAPI whose meaning reaches beyond the schema that has them.

use std::collections::HashSet;

use serde_json::{Map, Value, json};
use toolroom_schema::{kind, walk};

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// These keywords describe a value without constraining it.
const ANNOTATIONS: [&str; 8] =
    ["title", "description", "default", "example", "examples", "deprecated", "readOnly", "writeOnly"];

/// The schema and, at any depth, the parts of its `allOf`.
fn with_parts(schema: &Value) -> Vec<&Value> {
    let parts = schema["allOf"].as_array().into_iter().flatten();
    std::iter::once(schema).chain(parts.flat_map(with_parts)).collect()
}

/// Removes the read-only fields from a schema whose references are resolved, and says whether it had any. One part
/// of an `allOf` may declare a field that another requires, so `inherited` names those that the enclosing parts have.
pub(super) fn drop_read_only(schema: &mut Value, inherited: &HashSet<String>) -> bool {
    let fields = with_parts(schema).into_iter().filter_map(|part| part["properties"].as_object()).flatten();
    let read_only = fields.filter(|(_, field)| with_parts(field).iter().any(|part| part["readOnly"] == true));
    let names: HashSet<_> = read_only.map(|(name, _)| name).chain(inherited).cloned().collect();
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.retain(|name, _| !names.contains(name));
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name.as_str().is_none_or(|name| !names.contains(name)));
    }
    let (mut dropped, none) = (!names.is_empty(), HashSet::new());
    walk::children_mut(schema, |keyword, child| {
        dropped |= drop_read_only(child, if COMBINATORS.contains(&keyword) { &names } else { &none });
    });
    dropped
}

/// Rewrites a `nullable` that adding null to `type` would not express, and says whether there was one. That is a
/// `nullable` beside a combinator or a reference, or one in a schema without a type.
pub(super) fn rewrite_nullable(schema: &mut Value) -> bool {
    let combines = COMBINATORS.iter().chain(&["$ref"]).any(|keyword| schema.get(keyword).is_some());
    if schema["nullable"] != true || !combines && schema["type"].is_string() {
        return false;
    }
    let Some(own) = schema.as_object_mut() else { return false };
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
