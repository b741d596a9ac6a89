//! OpenAPI's `readOnly`, whose meaning reaches beyond the schema that has it.

use std::collections::HashSet;

use serde_json::Value;
use toolroom_schema::walk;

use crate::import::normalise::COMBINATORS;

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
