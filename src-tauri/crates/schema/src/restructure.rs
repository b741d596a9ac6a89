//! Moves the keywords of a schema into a subschema or a definition, and back, without changing what is valid.

use serde_json::{Value, json};
use toolroom_json::{Error, pointer};

use crate::members::{self, keywords};
use crate::moves::Moves;
use crate::refs;

/// Keywords about the parameter as a whole, which stay where they are when its type is wrapped or moved.
pub const ANNOTATIONS: [&str; 7] =
    ["description", "title", "deprecated", "$comment", "$schema", "$defs", "definitions"];
const SAMPLES: [&str; 2] = ["default", "examples"];

fn stays(keyword: &str) -> bool {
    ANNOTATIONS.contains(&keyword) || SAMPLES.contains(&keyword)
}

/// Moves the schema's type into `$defs` and leaves a reference. Returns the definition's pointer.
pub(crate) fn extract(root: &mut Value, at: &str, name: &str, moves: &mut Moves) -> Result<String, Error> {
    let target = members::add_named(root, "", definitions_keyword(root), name, Value::Null)?;
    let definition = take_type(root, at, &target, moves)?;
    *root.pointer_mut(&target).ok_or_else(|| members::gone(&target))? = definition;
    keywords(root, at)?.shift_insert(0, "$ref".to_owned(), refs::to_reference(&target).into());
    Ok(target)
}

pub(crate) fn definitions_keyword(root: &Value) -> &'static str {
    if root.get("definitions").is_some() { "definitions" } else { "$defs" }
}

/// Turns `X` into `{"anyOf": [X]}`, or the same under another `keyword`.
pub(crate) fn wrap_in_variants(
    root: &mut Value,
    at: &str,
    keyword: &str,
    moves: &mut Moves,
) -> Result<(), Error> {
    let first = take_type(root, at, &pointer::join(&pointer::join(at, keyword), 0), moves)?;
    keywords(root, at)?.shift_insert(0, keyword.to_owned(), json!([first]));
    Ok(())
}

/// Turns `{"anyOf": [X]}` into `X`, unless the outer schema has a constraint of its own or shares a keyword
/// with `X`. `holder` is the pointer of the list.
pub(crate) fn unwrap_only_variant(
    root: &mut Value,
    at: &str,
    holder: &str,
    moves: &mut Moves,
) -> Result<(), Error> {
    let Some([Value::Object(only)]) = root.pointer(holder).and_then(Value::as_array).map(Vec::as_slice)
    else {
        return Ok(());
    };
    let mut merged = only.clone();
    let own = keywords(root, at)?;
    let is_holder = |keyword: &str| pointer::join(at, keyword) == holder;
    let can_merge =
        |keyword: &str| (stays(keyword) || keyword.starts_with("x-")) && !merged.contains_key(keyword);
    if own.keys().all(|keyword| is_holder(keyword) || can_merge(keyword)) {
        own.retain(|keyword, _| !is_holder(keyword));
        merged.append(own);
        *own = merged;
        moves.record([(pointer::join(holder, 0), at.to_owned())]);
    }
    Ok(())
}

/// Takes out every keyword that constrains the value, for the caller to put at `destination`.
pub(crate) fn take_type(
    root: &mut Value,
    at: &str,
    destination: &str,
    moves: &mut Moves,
) -> Result<Value, Error> {
    let schema = keywords(root, at)?;
    let names: Vec<_> = schema.keys().filter(|keyword| !stays(keyword)).cloned().collect();
    moves.record(names.iter().map(|name| (pointer::join(at, name), pointer::join(destination, name))));
    Ok(names.iter().filter_map(|name| schema.shift_remove_entry(name)).collect())
}
