//! Codex keeps a small subset of JSON Schema, and then shrinks a schema that is still large.

use std::collections::HashSet;

use serde_json::{Map, Value, json};
use toolroom_json::pointer;
use toolroom_schema::{kind, refs, walk};

use super::Rewritten;

/// The keywords that reach the model, in the order in which Codex writes them.
const KEPT: [&str; 14] = [
    "$ref",
    "type",
    "description",
    "enum",
    "items",
    "minItems",
    "properties",
    "required",
    "additionalProperties",
    "anyOf",
    "oneOf",
    "allOf",
    "$defs",
    "definitions",
];
/// Losing one of these tells the model nothing less about the arguments. `const` becomes an `enum`.
const HARMLESS: [&str; 5] = ["$schema", "$id", "$comment", "title", "const"];
const UNIONS: [&str; 3] = ["anyOf", "oneOf", "allOf"];
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];
/// The type that Codex gives to a schema without one, by the keywords that it has.
const GUESSES: [(&str, &[&str]); 4] = [
    ("object", &["properties", "required", "additionalProperties"]),
    ("array", &["items", "prefixItems"]),
    ("string", &["enum", "const", "format"]),
    ("number", &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
];
const MOST_BYTES: usize = 5_000;

/// One way to make a schema smaller, and what the model loses by it.
type Shrinking = (fn(&mut Value), &'static str);

/// They are applied in this order until the schema fits.
const SHRINKINGS: [Shrinking; 4] = [
    (drop_descriptions, "every description in it"),
    (drop_definitions, "its definitions, and each reference to one becomes `{}`"),
    (|root| drop_deep_parts(root, 0), "each object, list or union that is three levels deep"),
    (drop_unions, "each union"),
];

pub(super) fn rewrite(seen: &mut Rewritten) {
    let written = seen.tool.schema.0.clone();
    report_losses(&written, seen);
    let mut root = written;
    walk::each_mut(&mut root, &mut simplify);
    drop_unused_definitions(&mut root);
    for (shrink, loss) in SHRINKINGS {
        let bytes = root.to_string().len();
        if bytes > MOST_BYTES {
            shrink(&mut root);
            if root.to_string().len() < bytes {
                seen.loses(
                    "",
                    format!(
                        "At {bytes} bytes the schema is over Codex's {MOST_BYTES}, so Codex drops {loss}"
                    ),
                );
            }
        }
    }
    seen.tool.schema.0 = root;
}

/// Each loss is reported once, at its first place.
fn report_losses(root: &Value, seen: &mut Rewritten) {
    let mut reported = HashSet::new();
    for (at, schema) in walk::all(root) {
        let is_lost =
            |keyword: &&String| !KEPT.contains(&keyword.as_str()) && !HARMLESS.contains(&keyword.as_str());
        let lost = schema.as_object().into_iter().flat_map(Map::keys).filter(is_lost);
        let mut losses: Vec<_> =
            lost.map(|keyword| (pointer::join(&at, keyword), format!("Codex drops `{keyword}`"))).collect();
        let values = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
        let becomes_string = schema.is_boolean()
            || schema.get("type").is_none()
                && types(schema) == ["string"]
                && !values.into_iter().all(Value::is_string);
        losses.extend(
            becomes_string
                .then(|| (at.clone(), "Codex takes this schema without a `type` for a string".to_owned())),
        );
        if types(schema).contains(&"array") && schema.get("items").is_none() {
            losses.push((at.clone(), "Codex takes a list without `items` for a list of strings".to_owned()));
        }
        if is_blanked(schema) && schema.get("description").is_some() {
            losses.push((at, "Codex drops the description of a schema without a `type`".to_owned()));
        }
        for (at, message) in losses.into_iter().filter(|(_, message)| reported.insert(message.clone())) {
            seen.loses(&*at, message);
        }
    }
}

fn has_any(schema: &Value, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.get(keyword).is_some())
}

fn is_composed(schema: &Value) -> bool {
    has_any(schema, &UNIONS) || has_any(schema, &["$ref"])
}

/// The schema's valid types, or else the one that Codex guesses.
fn types(schema: &Value) -> Vec<&str> {
    let mut types = kind::types(schema);
    types.retain(|name| TYPES.contains(name));
    if types.is_empty() && !is_composed(schema) {
        types.extend(GUESSES.iter().find(|(_, signs)| has_any(schema, signs)).map(|(name, _)| *name));
    }
    types
}

fn is_blanked(schema: &Value) -> bool {
    types(schema).is_empty() && !is_composed(schema)
}

/// Rewrites one subschema, but not yet those inside it.
fn simplify(schema: &mut Value) {
    if is_blanked(schema) {
        *schema = if schema.is_boolean() { json!({"type": "string"}) } else { json!({}) };
        return;
    }
    let types = types(schema);
    let kept = |keyword: &str| match (keyword, schema.get(keyword)) {
        ("type", _) => match types[..] {
            [] => None,
            [one] => Some(json!(one)),
            _ => Some(json!(types)),
        },
        ("enum", listed) => schema.get("const").map(|only| json!([only])).or(listed.cloned()),
        ("items", None) => types.contains(&"array").then(|| json!({"type": "string"})),
        ("properties", None) => types.contains(&"object").then(|| json!({})),
        ("properties" | "$defs" | "definitions", Some(Value::Object(members))) => {
            let mut sorted = members.clone();
            sorted.sort_keys();
            Some(sorted.into())
        }
        (_, value) => value.cloned(),
    };
    *schema = KEPT.into_iter().filter_map(|keyword| Some((keyword, kept(keyword)?))).collect();
}

/// The table and the name of the definition that a schema refers to, or into.
fn definition_of(schema: &Value) -> Option<(String, String)> {
    let target = refs::to_pointer(schema["$ref"].as_str()?)?;
    let mut tokens = pointer::tokens(&target);
    tokens.next().filter(|table| table == "$defs" || table == "definitions").zip(tokens.next())
}

fn drop_unused_definitions(root: &mut Value) {
    let (mut pending, mut used) = (vec![&*root], HashSet::new());
    while let Some(schema) = pending.pop() {
        pending.extend(
            walk::children(schema).iter().filter(|child| !child.is_definition()).map(|child| child.schema),
        );
        if let Some((table, name)) = definition_of(schema).filter(|found| used.insert(found.clone())) {
            pending.push(&root[&table][&name]);
        }
    }
    root.as_object_mut().into_iter().for_each(|root| {
        root.retain(|table, value| match (table.as_str(), value) {
            ("$defs" | "definitions", Value::Object(definitions)) => {
                definitions.retain(|name, _| used.contains(&(table.clone(), name.clone())));
                !definitions.is_empty()
            }
            _ => true,
        })
    });
}

fn remove_everywhere(root: &mut Value, keywords: &[&str]) {
    walk::each_mut(root, &mut |schema| {
        schema
            .as_object_mut()
            .into_iter()
            .for_each(|own| own.retain(|keyword, _| !keywords.contains(&keyword.as_str())));
    });
}

fn blank_where(root: &mut Value, is_unwanted: impl Fn(&Value) -> bool) {
    walk::each_mut(root, &mut |schema| {
        if is_unwanted(schema) {
            *schema = json!({});
        }
    });
}

fn drop_descriptions(root: &mut Value) {
    remove_everywhere(root, &["description"]);
}

fn drop_definitions(root: &mut Value) {
    blank_where(root, |schema| definition_of(schema).is_some());
    remove_everywhere(root, &["$defs", "definitions"]);
}

fn drop_deep_parts(schema: &mut Value, depth: usize) {
    if depth >= 3
        && (is_composed(schema) || has_any(schema, &["items", "properties", "additionalProperties"]))
    {
        *schema = json!({});
    }
    walk::children_mut(schema, |_, child| drop_deep_parts(child, depth + 1));
}

fn drop_unions(root: &mut Value) {
    blank_where(root, |schema| has_any(schema, &UNIONS));
}
