//! Claude Code passes a schema on as it is, except for a combinator at the top, which Anthropic would refuse.

use serde_json::{Map, Value, json};
use toolroom_schema::{check, refs};

use super::Rewritten;

pub(super) fn rewrite(seen: &mut Rewritten) {
    let root = seen.tool.schema.0.clone();
    let is_checked = root["$schema"].as_str().is_none_or(|draft| draft.contains("2020-12"));
    if is_checked && !jsonschema::draft202012::meta::is_valid(&root) {
        let mistake = check::findings(&root).into_iter().next().map(|finding| finding.message);
        seen.omitted = Some(format!("The schema is invalid: {}", mistake.unwrap_or_default()));
    }
    let combinators: Vec<_> =
        ["anyOf", "oneOf", "allOf"].into_iter().filter(|keyword| root[keyword].is_array()).collect();
    let Some(&first) = combinators.first() else { return };
    let variants = |keyword: &str| {
        let listed = root[keyword].as_array().into_iter().flatten();
        listed.map(|variant| refs::target(variant, &root).unwrap_or(variant)).collect::<Vec<_>>()
    };
    let mut properties = Map::new();
    for schema in [&root].into_iter().chain(combinators.iter().flat_map(|keyword| variants(keyword))) {
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            properties.entry(name).or_insert_with(|| property.clone());
        }
    }
    let required: indexmap::IndexSet<_> =
        [&root].into_iter().chain(variants("allOf")).flat_map(required).collect();
    let mut flat = json!({"type": "object", "properties": properties, "required": Vec::from_iter(required), "additionalProperties": true});
    for keyword in ["$defs", "definitions", "$schema", "additionalProperties", "description", "title"] {
        root.get(keyword).into_iter().for_each(|value| flat[keyword] = value.clone());
    }
    let constraint = match first {
        "allOf" => "all listed parameters apply together (flattened from a JSON Schema allOf)".to_owned(),
        choice => {
            let groups: Vec<_> = variants(choice).into_iter().map(group).collect();
            let how_many = if choice == "oneOf" { "exactly" } else { "at least" };
            format!("Provide parameters for {how_many} one of: {}", groups.join(" or "))
        }
    };
    seen.tool.description =
        format!("Input constraint: {constraint}.\n\n{}", seen.tool.description).trim_end().to_owned();
    seen.tool.schema.0 = flat;
    seen.loses(
        &*format!("/{first}"),
        format!("Claude Code flattens `{first}` at the top of a schema, and states it in the description"),
    );
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// A variant's required names in brackets, or all its names if it requires none.
fn group(variant: &Value) -> String {
    let mut names: Vec<_> = required(variant).collect();
    if names.is_empty() {
        names.extend(variant["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str));
    }
    format!("({})", names.join(", "))
}
