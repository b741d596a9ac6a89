//! Codex keeps a small subset of JSON Schema, and then shrinks a schema that is still large. Only gpt-5.5 gets
//! the result as a function. The other models call tools from code, and find each as a TypeScript declaration.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use toolroom_json::pointer;
use toolroom_schema::kind::{self, TYPES};
use toolroom_schema::{refs, walk};

use super::{Loss, Rewritten, typescript};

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
/// The type that Codex gives to a schema without one, by the keywords that it has.
const GUESSES: [(&str, &[&str]); 4] = [
    ("object", &["properties", "required", "additionalProperties"]),
    ("array", &["items", "prefixItems"]),
    ("string", &["enum", "const", "format"]),
    ("number", &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
];
const MOST_BYTES: usize = 5_000;

/// One way to make a schema smaller, and what the model loses by it.
type Shrinking = (fn(&mut Value), Loss, &'static str);

/// They are applied in this order until the schema fits.
const SHRINKINGS: [Shrinking; 4] = [
    (drop_descriptions, Loss::Descriptions, "every description in it"),
    (drop_definitions, Loss::Meaning, "its definitions, and each reference to one becomes `{}`"),
    (|root| drop_deep_parts(root, 0), Loss::Meaning, "each object, list or union that is three levels deep"),
    (drop_unions, Loss::Meaning, "each union"),
];

pub(super) fn rewrite(seen: &mut Rewritten, output: Option<&Value>) {
    let mut root = seen.tool.schema.0.clone();
    walk::each_mut(&mut root, &mut simplify);
    refs::remove_unused_definitions(&mut root);
    for (shrink, loss, what) in SHRINKINGS {
        let bytes = root.to_string().len();
        if bytes > MOST_BYTES {
            shrink(&mut root);
            if root.to_string().len() < bytes {
                let message = format!(
                    "At {bytes} bytes the schema is over Codex's {MOST_BYTES}, so Codex drops {what}"
                );
                seen.records(loss, Some(""), message);
            }
        }
    }
    seen.declaration = Some(declare(seen, &root, output));
    let written = std::mem::replace(&mut seen.tool.schema.0, root);
    report_losses(&written, seen);
}

/// The tool's entry in the list that the model searches from its code.
fn declare(seen: &mut Rewritten, schema: &Value, output: Option<&Value>) -> String {
    let arguments = typescript::of(schema).unwrap_or_else(|| {
        seen.loses("", "As TypeScript the parameters are too long for Codex, so the model sees none of them");
        typescript::UNKNOWN.to_owned()
    });
    let output = output.and_then(typescript::of).filter(|output| output != typescript::UNKNOWN);
    let output = output.map(|output| format!("<{output}>")).unwrap_or_default();
    format!(
        "{}\n\nexec tool declaration:\n```ts\ndeclare const tools: {{ {}(args: {arguments}): Promise<CallToolResult{output}>; }};\n```",
        seen.tool.description, seen.tool.name
    )
}

/// Each loss is reported once, at its first place.
fn report_losses(root: &Value, seen: &mut Rewritten) {
    let (mut reported, mut dropped) = (HashSet::new(), IndexMap::new());
    // TypeScript has no place for `minItems`.
    let is_lost = |keyword: &&String| {
        *keyword == "minItems" || !KEPT.contains(&keyword.as_str()) && !HARMLESS.contains(&keyword.as_str())
    };
    for (at, schema) in walk::all(root) {
        for keyword in schema.as_object().into_iter().flat_map(Map::keys).filter(is_lost) {
            dropped.entry(format!("`{keyword}`")).or_insert_with(|| pointer::join(&at, keyword));
        }
        let is_parameter = at.rsplit('/').nth(1) == Some("properties") && at.starts_with("/properties/");
        for message in misreadings(schema, root, is_parameter).filter(|message| reported.insert(*message)) {
            seen.loses(&*at, message);
        }
    }
    if let Some((_, first)) = dropped.first() {
        let keywords: Vec<_> = dropped.keys().map(String::as_str).collect();
        seen.records(Loss::Keyword, Some(first.as_str()), format!("Codex drops {}", keywords.join(", ")));
    }
}

/// The ways in which the model is told something other than what one subschema says.
fn misreadings(schema: &Value, root: &Value, is_parameter: bool) -> impl Iterator<Item = &'static str> {
    let mut values = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    let is_described = |schema: &Value| schema["description"].as_str().is_some_and(|text| !text.is_empty());
    let mut inner =
        kind::variants(schema).iter().chain(schema.get("items")).chain(refs::target(schema, root));
    let has_properties = schema["properties"].as_object().is_some_and(|properties| !properties.is_empty());
    let ways = [
        (
            schema.is_boolean()
                || schema.get("type").is_none()
                    && types(schema) == ["string"]
                    && !values.all(Value::is_string),
            "Codex takes this schema without a `type` for a string",
        ),
        (
            types(schema).contains(&"array") && schema.get("items").is_none(),
            "Codex takes a list without `items` for a list of strings",
        ),
        (
            is_blanked(schema) && is_described(schema),
            "Codex drops the description of a schema without a `type`",
        ),
        (
            is_parameter && !is_described(schema) && inner.any(is_described),
            "Codex shows a description only on the parameter itself, and this one's is further in",
        ),
        (
            has_properties && has_any(schema, &UNIONS),
            "Codex shows only the union, and none of the `properties` beside it",
        ),
    ];
    ways.into_iter().filter_map(|(holds, message)| holds.then_some(message))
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

fn refers_to_definition(schema: &Value) -> bool {
    let target = schema["$ref"].as_str().and_then(refs::to_pointer);
    target.is_some_and(|at| at.starts_with("/$defs/") || at.starts_with("/definitions/"))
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
    blank_where(root, refers_to_definition);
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
