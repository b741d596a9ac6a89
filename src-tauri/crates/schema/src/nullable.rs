//! Whether a schema allows null, and how to change that without changing any other value's fate.
//!
//! Null must get past every keyword. `type: ["string", "null"]` beside an `enum` without null allows none.

use serde_json::{Value, json};
use toolroom_json::{Error, pointer};

use crate::kind::{self, Kind};
use crate::members::{self, keywords};
use crate::moves::Moves;
use crate::{refs, restructure};

/// Keywords that can refuse null although `type` and `enum` allow it.
const OTHER_GATES: [&str; 7] = ["$ref", "const", "anyOf", "oneOf", "allOf", "not", "if"];

/// Whether the schema names null, itself or in a variant, and nothing else in it rules null out.
/// References are not followed.
pub fn is_nullable(schema: &Value) -> bool {
    names_null(schema) && accepts_null(schema, &Value::Null) != Some(false)
}

fn names_null(schema: &Value) -> bool {
    kind::types(schema).contains(&"null")
        || schema["enum"].as_array().is_some_and(|values| values.contains(&Value::Null))
        || kind::variants(schema).iter().any(names_null)
}

/// Whether null is valid. It is unknown where that depends on a condition or on a reference outside `root`.
pub(crate) fn accepts_null(schema: &Value, root: &Value) -> Option<bool> {
    verdict(schema, root, &mut Vec::new())
}

/// `open` holds the targets of the references that are being followed, to end a cycle.
fn verdict<'a>(schema: &'a Value, root: &'a Value, open: &mut Vec<&'a Value>) -> Option<bool> {
    let Value::Object(own) = schema else { return schema.as_bool() };
    let mut gates = vec![Some(kind::admits(schema, &Value::Null))];
    for (keyword, value) in own {
        gates.push(match (keyword.as_str(), value) {
            ("enum", Value::Array(values)) => Some(values.contains(&Value::Null)),
            ("const", only) => Some(only.is_null()),
            ("not", other) => verdict(other, root, open).map(|accepted| !accepted),
            ("if", _) => None,
            ("anyOf" | "oneOf" | "allOf", Value::Array(variants)) => {
                let each: Vec<_> = variants.iter().map(|variant| verdict(variant, root, open)).collect();
                let accepting = each.iter().filter(|one| **one == Some(true)).count();
                match keyword.as_str() {
                    "allOf" => all(&each),
                    "anyOf" if accepting > 0 => Some(true),
                    _ => (!each.contains(&None)).then_some(accepting == 1),
                }
            }
            ("$ref", _) => refs::target(schema, root)
                .filter(|target| !open.iter().any(|seen| std::ptr::eq(*seen, *target)))
                .filter(|_| open.len() < toolroom_json::limits::NESTING)
                .and_then(|target| {
                    open.push(target);
                    let accepted = verdict(target, root, open);
                    open.pop();
                    accepted
                }),
            _ => continue,
        });
    }
    all(&gates)
}

fn all(verdicts: &[Option<bool>]) -> Option<bool> {
    if verdicts.contains(&Some(false)) { Some(false) } else { (!verdicts.contains(&None)).then_some(true) }
}

/// Allows null in the plainest way that works: in `type` and `enum`, as one more variant, or in a new `anyOf`.
pub fn allow_null(root: &mut Value, at: &str, moves: &mut Moves) -> Result<(), Error> {
    let schema = root.pointer(at).ok_or_else(|| members::gone(at))?;
    if is_nullable(schema) && accepts_null(schema, root) != Some(false) {
        return Ok(());
    }
    let gates: Vec<_> = OTHER_GATES.into_iter().filter(|gate| schema.get(gate).is_some()).collect();
    let lists_values = !kind::types(schema).is_empty() || schema.get("enum").is_some();
    let refuses_null = |variant| accepts_null(variant, root) == Some(false);
    let holder = match (&gates[..], lists_values) {
        ([], true) => return list_null(root, at, true),
        (["anyOf"], false) => "anyOf",
        // A value that fits two variants of a `oneOf` is invalid.
        (["oneOf"], false) if kind::variants(schema).iter().all(refuses_null) => "oneOf",
        _ => restructure::wrap_in_variants(root, at, "anyOf", moves).map(|()| "anyOf")?,
    };
    members::list_under(root, at, holder)?.push(json!({"type": "null"}));
    Ok(())
}

/// Takes null out of `type`, `enum` and the variants. A single variant that remains is unwrapped.
pub(crate) fn forbid_null(root: &mut Value, at: &str, moves: &mut Moves) -> Result<(), Error> {
    let schema = root.pointer(at).ok_or_else(|| members::gone(at))?;
    if !names_null(schema) || Kind::of(schema) == Kind::Null {
        return Ok(());
    }
    let holder = pointer::join(at, if schema.get("anyOf").is_some() { "anyOf" } else { "oneOf" });
    let variants: Vec<_> = kind::variants(schema).iter().map(Kind::of).enumerate().collect();
    let is_only_null = variants.iter().all(|(_, kind)| *kind == Kind::Null);
    list_null(root, at, false)?;
    for (index, kind) in variants.into_iter().rev().filter(|_| !is_only_null) {
        let variant = pointer::join(&holder, index);
        if kind == Kind::Null {
            members::remove(root, &variant, moves)?;
        } else {
            forbid_null(root, &variant, moves)?;
        }
    }
    restructure::unwrap_only_variant(root, at, &holder, moves)
}

/// Puts null into `type` and `enum`, where the schema has them, or takes it out.
pub(crate) fn list_null(root: &mut Value, at: &str, listed: bool) -> Result<(), Error> {
    let mut types = root.pointer(at).map(kind::types).unwrap_or_default();
    let changes_type = !types.is_empty() && types != ["null"] && types.contains(&"null") != listed;
    types.retain(|name| *name != "null");
    types.extend(listed.then_some("null"));
    let named = if let [one] = types[..] { json!(one) } else { json!(types) };
    let own = keywords(root, at)?;
    if let Some(Value::Array(values)) = own.get_mut("enum") {
        values.retain(|value| !value.is_null());
        values.extend(listed.then_some(Value::Null));
    }
    if changes_type {
        own["type"] = named;
    }
    Ok(())
}
