//! Changes the kind of a schema, keeping all that still applies and naming what does not.

use serde_json::{Map, Value, json};
use toolroom_json::{Error, bail, pointer};

use crate::kind::{self, Kind};
use crate::members::{self, keywords};
use crate::moves::Moves;
use crate::restructure::{self, ANNOTATIONS};
use crate::{keyword, nullable, refs};

/// Gives the schema at `at` a new kind, and returns the keywords that were removed, wholly or in part.
pub(crate) fn set_kind(
    root: &mut Value,
    at: &str,
    new: Kind,
    moves: &mut Moves,
) -> Result<Vec<String>, Error> {
    let schema = root.pointer_mut(at).ok_or_else(|| members::gone(at))?;
    let old = Kind::of(schema);
    if old == new {
        return Ok(Vec::new());
    }
    if !schema.is_object() {
        *schema = json!({});
    }
    match (old.variants_keyword(), new.variants_keyword()) {
        (Some(from), Some(to)) if root.pointer(&pointer::join(at, to)).is_none() => {
            members::rename_key(keywords(root, at)?, from, to);
            moves.record([(pointer::join(at, from), pointer::join(at, to))]);
        }
        (_, Some(to)) => restructure::wrap_in_variants(root, at, to, moves)?,
        (_, None) => return retype(root, at, new, None, moves),
    }
    Ok(Vec::new())
}

/// Makes the schema a reference to `target`. Returns the keywords that were removed.
pub(crate) fn set_reference(
    root: &mut Value,
    at: &str,
    target: &str,
    moves: &mut Moves,
) -> Result<Vec<String>, Error> {
    if at == target {
        bail!("A schema cannot be only a reference to itself");
    }
    retype(root, at, Kind::Reference, Some(target), moves)
}

/// Changes the type underneath null and the default, which belong to the parameter whatever its type. Both
/// may have come from a reference, and null from a variant, as in Pydantic's optional fields.
fn retype(
    root: &mut Value,
    at: &str,
    new: Kind,
    target: Option<&str>,
    moves: &mut Moves,
) -> Result<Vec<String>, Error> {
    let schema = root.pointer(at).ok_or_else(|| members::gone(at))?;
    let referred = refs::target(schema, root).unwrap_or(schema);
    let keeps_null = new != Kind::Null
        && [schema, referred].iter().any(|one| Kind::of(one) != Kind::Null && nullable::is_nullable(one))
        && nullable::accepts_null(schema, root) != Some(false);
    // A new reference brings a default of its own, if any.
    if let Some(default) = referred.get("default").filter(|_| target.is_none()).cloned() {
        keywords(root, at)?.entry("default").or_insert(default);
    }
    nullable::forbid_null(root, at, moves)?;
    let mut removed = replace_kind(root, at, new, moves)?;
    let schema = keywords(root, at)?;
    schema.extend(target.map(|target| ("$ref".to_owned(), refs::to_reference(target).into())));
    removed.extend(refit_values(schema, keeps_null));
    if keeps_null && root.pointer(at).and_then(|now| nullable::accepts_null(now, root)) != Some(true) {
        nullable::allow_null(root, at, moves)?;
    }
    Ok(removed)
}

fn replace_kind(root: &mut Value, at: &str, new: Kind, moves: &mut Moves) -> Result<Vec<String>, Error> {
    let old = root.pointer(at).map_or(Kind::Any, Kind::of);
    if old == new {
        return Ok(Vec::new());
    }
    let inner = match new {
        Kind::List => Some("items"),
        Kind::Map => Some("additionalProperties"),
        _ => None,
    };
    if let Some(inner) = inner {
        // The old type becomes the type of the items, so a string turns into a list of strings.
        let held = restructure::take_type(root, at, &pointer::join(at, inner), moves)?;
        keywords(root, at)?.insert(inner.to_owned(), held);
    }
    let schema = keywords(root, at)?;
    let removed = remove_where(schema, |name| {
        !ANNOTATIONS.contains(&name) && Some(name) != inner && !applies(name, old, new)
    });
    match new.type_name() {
        Some(name) => set_type(schema, name.into()),
        None => drop(schema.shift_remove("type")),
    }
    match new {
        Kind::Choice => drop(schema.entry("enum").or_insert_with(|| json!([]))),
        Kind::Object => drop(schema.entry("properties").or_insert_with(|| json!({}))),
        _ => {}
    }
    Ok(removed)
}

fn applies(keyword: &str, old: Kind, new: Kind) -> bool {
    match keyword {
        "$ref" => false,
        "anyOf" | "oneOf" | "allOf" => old.variants_keyword() != Some(keyword),
        "properties" | "required" | "patternProperties" | "propertyNames" | "dependentRequired" => {
            new == Kind::Object
        }
        "items" | "prefixItems" | "contains" => new == Kind::List,
        "enum" => new != Kind::Reference && (old, new) != (Kind::Choice, Kind::String),
        _ => !keyword::is_for_other_kinds(keyword, new),
    }
}

fn set_type(schema: &mut Map<String, Value>, name: Value) {
    match schema.get_mut("type") {
        Some(existing) => *existing = name,
        None => drop(schema.shift_insert(0, "type".to_owned(), name)),
    }
}

fn remove_where(schema: &mut Map<String, Value>, unwanted: impl Fn(&str) -> bool) -> Vec<String> {
    let names: Vec<_> = schema.keys().filter(|name| unwanted(name)).cloned().collect();
    let worth_saying = |value: Value| value != json!({}) && value != json!([]);
    names
        .into_iter()
        .filter(|name| schema.shift_remove(name).is_some_and(worth_saying) && name != "$ref")
        .collect()
}

/// Carries `enum`, `default` and the like over to the new type, so that `"10"` becomes `10`.
fn refit_values(schema: &mut Map<String, Value>, keeps_null: bool) -> Vec<String> {
    let wanted = json!({"type": schema.get("type")});
    let refit = |value: &Value| match value {
        Value::Null if keeps_null => Some(Value::Null),
        value if kind::admits(&wanted, value) => Some(value.clone()),
        Value::String(text) => keyword::read(text, &wanted).ok(),
        Value::Number(_) | Value::Bool(_) => keyword::read(&value.to_string(), &wanted).ok(),
        _ => None,
    };
    let mut removed = Vec::new();
    for name in ["enum", "examples", "default", "const"] {
        let Some(value) = schema.get_mut(name) else { continue };
        let kept = match &*value {
            Value::Array(values) if matches!(name, "enum" | "examples") => {
                let kept: Vec<_> = values.iter().filter_map(refit).collect();
                if !kept.is_empty() && kept.len() < values.len() {
                    removed.push(format!("part of {name}"));
                }
                (values.is_empty() || !kept.is_empty()).then(|| kept.into())
            }
            single => refit(single),
        };
        match kept {
            Some(kept) => *value = kept,
            None => {
                schema.shift_remove(name);
                removed.push(name.to_owned());
            }
        }
    }
    removed
}
