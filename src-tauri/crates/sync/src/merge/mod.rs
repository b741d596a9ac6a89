//! Merges and compares the definitions of tools. Names are for the caller to settle.

pub(crate) mod json;

use serde_json::{Value, json};
use toolroom_json::{Error, Ordered, bail, pointer, same_value};
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

/// `mine` with what changed from `base` to `theirs`. Where both changed one place, mine stays and the place joins the
/// `conflicts`. A place is a pointer into the schema, or a path among the [`fields`] such as `options/callers`.
pub(crate) fn merge(all @ [_, mine, _]: [&Tool; 3], conflicts: &mut Vec<String>) -> Result<Tool, Error> {
    let mut among_fields = Vec::new();
    let merged = json::merge(all.map(fields).each_ref(), &mut among_fields);
    conflicts.extend(among_fields.iter().map(|at| at.trim_start_matches('/').to_owned()));
    let schema = Ordered(json::merge(all.map(|tool| &tool.schema.0), conflicts));
    Ok(Tool { schema, ..with_fields(mine, merged)? })
}

/// `mine` with what `theirs` has at the place of a conflict.
pub(crate) fn take(mine: &Tool, theirs: &Tool, at: &str) -> Result<Tool, Error> {
    if at.is_empty() || at.starts_with('/') {
        return Ok(Tool {
            schema: Ordered(take_at(mine.schema.0.clone(), &theirs.schema, at)?),
            ..mine.clone()
        });
    }
    with_fields(mine, take_at(fields(mine), &fields(theirs), &format!("/{at}"))?)
}

/// Makes `mine` have what `theirs` has at a pointer, or lack it likewise.
fn take_at(mut mine: Value, theirs: &Value, at: &str) -> Result<Value, Error> {
    if let (Some(own), Some(value)) = (mine.pointer_mut(at), theirs.pointer(at)) {
        own.clone_from(value);
        return Ok(mine);
    }
    let (parent, key) = pointer::split(at).unwrap_or_default();
    let Some(Value::Object(members)) = mine.pointer_mut(parent) else {
        bail!("The tool no longer has `{parent}`")
    };
    match theirs.pointer(at) {
        Some(value) => members.insert(key, value.clone()),
        None => members.shift_remove(&key),
    };
    Ok(mine)
}

/// What a source says of a tool, besides its name and its schema.
fn fields(Tool { description, options, examples, provided, extras, .. }: &Tool) -> Value {
    json!({"description": description, "options": options, "examples": examples, "provided": provided, "extras": extras})
}

fn with_fields(tool: &Tool, mut fields: Value) -> Result<Tool, Error> {
    fields["name"] = tool.name.as_str().into();
    let Tool { description, options, examples, provided, extras, .. } = serde_json::from_value(fields)
        .map_err(|why| Error::new(format!("`{}` cannot be merged: {why}", tool.name)))?;
    Ok(Tool { description, options, examples, provided, extras, ..tool.clone() })
}

/// `tool`, where each part that differs from `other`'s only in its order is as `other` has it. Many servers build their
/// schemas from maps and sets, whose order changes from run to run.
pub(crate) fn in_order_of(other: &Tool, tool: &Tool) -> Tool {
    let mut ordered = tool.clone();
    if same_value(&with_sorted_sets(&other.schema), &with_sorted_sets(&tool.schema)) {
        ordered.schema.clone_from(&other.schema);
    }
    if json!(other.extras) == json!(tool.extras) {
        ordered.extras.clone_from(&other.extras);
    }
    if json!(other.provided) == json!(tool.provided) {
        ordered.provided.clone_from(&other.provided);
    }
    ordered
}

fn with_sorted_sets(schema: &Value) -> Value {
    let mut sorted = schema.clone();
    for (at, _) in walk::all(schema) {
        for keyword in ["required", "enum"] {
            if let Some(Value::Array(values)) = sorted.pointer_mut(&pointer::join(&at, keyword)) {
                values.sort_by_cached_key(Value::to_string);
            }
        }
    }
    sorted
}

/// Whether two schemas that hold the same have their parameters and their enums' values in the same order too. A model
/// can heed that order, unlike that of the keywords.
pub(crate) fn lists_agree(one: &Value, other: &Value) -> bool {
    let names = |schema: &Value| -> Vec<String> {
        schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
    };
    walk::all(one).into_iter().all(|(at, own)| {
        other.pointer(&at).is_some_and(|others| names(own) == names(others) && own["enum"] == others["enum"])
    })
}
