//! Changes the kind of a schema, keeping all that still applies and naming what does not.

use serde_json::{Map, Value, json};

use super::keyword;
use super::kind::{self, Kind};
use super::members::{self, keywords};
use super::refs;
use crate::Refusal;
use crate::json::pointer;

/// Keywords about the parameter as a whole, which stay put when its type is wrapped or moved.
const ANNOTATIONS: [&str; 7] =
    ["description", "title", "deprecated", "$comment", "$schema", "$defs", "definitions"];
const SAMPLES: [&str; 2] = ["default", "examples"];

/// Returns the keywords that were removed, wholly or in part.
pub(super) fn set_kind(root: &mut Value, at: &str, new: Kind) -> Result<Vec<String>, Refusal> {
    let schema = root.pointer_mut(at).ok_or_else(|| members::gone(at))?;
    let (old, nullable) = (Kind::of(schema), kind::types(schema).contains(&"null"));
    if old == new {
        return Ok(Vec::new());
    }
    if !schema.is_object() {
        *schema = json!({});
    }
    let keep_null = nullable && !matches!(old, Kind::Null);
    match (old.variants_keyword(), new.variants_keyword()) {
        (Some(from), Some(to)) => {
            members::rename_key(keywords(root, at)?, from, to);
            refs::retarget(root, &[(pointer::join(at, from), pointer::join(at, to))]);
            return Ok(Vec::new());
        }
        (None, Some(to)) => return wrap_in_variants(root, at, to).map(|()| Vec::new()),
        _ => {}
    }
    let inner = match new {
        Kind::List => Some("items"),
        Kind::Map => Some("additionalProperties"),
        _ => None,
    };
    if let Some(inner) = inner {
        // What it was becomes what it holds: a string turns into a list of strings.
        if keep_null {
            set_nullable(root, at, false)?;
        }
        let held = take_type(root, at, &pointer::join(at, inner))?;
        keywords(root, at)?.insert(inner.to_owned(), held);
    }
    let schema = keywords(root, at)?;
    let mut removed = remove_where(schema, |name| {
        !ANNOTATIONS.contains(&name) && Some(name) != inner && !applies(name, old, new)
    });
    match new.type_name() {
        Some(name) if keep_null && new != Kind::Null => set_type(schema, json!([name, "null"])),
        Some(name) => set_type(schema, name.into()),
        None => drop(schema.shift_remove("type")),
    }
    match new {
        Kind::Choice => drop(schema.entry("enum").or_insert_with(|| json!([]))),
        Kind::Object => drop(schema.entry("properties").or_insert_with(|| json!({}))),
        _ => {}
    }
    removed.extend(refit_values(schema));
    Ok(removed)
}

/// Makes the schema a reference to `target`. Returns the keywords that were removed.
pub(super) fn set_reference(root: &mut Value, at: &str, target: &str) -> Result<Vec<String>, Refusal> {
    if at == target {
        refuse!("A schema cannot be only a reference to itself");
    }
    let mut removed = Vec::new();
    if root.pointer(at).map(Kind::of) != Some(Kind::Reference) {
        removed = set_kind(root, at, Kind::Reference)?;
    }
    keywords(root, at)?.insert("$ref".to_owned(), refs::to_reference(target).into());
    Ok(removed)
}

/// Moves the schema's type into `$defs` and leaves a reference. Returns the definition's pointer.
pub(super) fn extract(root: &mut Value, at: &str, name: &str) -> Result<String, Refusal> {
    let target = members::add_named(root, "", definitions_keyword(root), name, Value::Null)?;
    let definition = take_type(root, at, &target)?;
    *root.pointer_mut(&target).ok_or_else(|| members::gone(&target))? = definition;
    keywords(root, at)?.shift_insert(0, "$ref".to_owned(), refs::to_reference(&target).into());
    Ok(target)
}

pub(super) fn definitions_keyword(root: &Value) -> &'static str {
    if root.get("definitions").is_some() { "definitions" } else { "$defs" }
}

pub(super) fn set_nullable(root: &mut Value, at: &str, nullable: bool) -> Result<(), Refusal> {
    let schema = root.pointer(at).ok_or_else(|| members::gone(at))?.clone();
    if kind::is_nullable(&schema) == nullable {
        return Ok(());
    }
    let variants = Kind::of(&schema).variants_keyword().filter(|&keyword| keyword != "allOf");
    let plain =
        schema.get("$ref").is_none() && schema.get("const").is_none() && kind::variants(&schema).is_empty();
    let mut types = kind::types(&schema);
    if types.contains(&"null") || plain && (!types.is_empty() || schema.get("enum").is_some()) {
        let own = keywords(root, at)?;
        if let Some(Value::Array(values)) = own.get_mut("enum") {
            values.retain(|value| !value.is_null());
            values.extend(nullable.then_some(Value::Null));
        }
        if !types.is_empty() {
            types.retain(|name| *name != "null");
            types.extend(nullable.then_some("null"));
            set_type(own, if let [one] = types[..] { one.into() } else { types.into() });
        }
    } else if nullable {
        if variants.is_none() {
            wrap_in_variants(root, at, "anyOf")?;
        }
        members::list(root, at, variants.unwrap_or("anyOf"))?.push(json!({"type": "null"}));
    } else {
        let holder = pointer::join(at, if schema.get("anyOf").is_some() { "anyOf" } else { "oneOf" });
        if let Some(index) = kind::variants(&schema).iter().position(|variant| variant["type"] == "null") {
            members::remove(root, &pointer::join(&holder, index))?;
        }
        unwrap_only_variant(root, at, &holder)?;
    }
    Ok(())
}

fn wrap_in_variants(root: &mut Value, at: &str, keyword: &str) -> Result<(), Refusal> {
    let first = take_type(root, at, &pointer::join(&pointer::join(at, keyword), 0))?;
    keywords(root, at)?.shift_insert(0, keyword.to_owned(), json!([first]));
    Ok(())
}

/// Turns `{"anyOf": [X]}` into `X`, unless they have a keyword in common.
fn unwrap_only_variant(root: &mut Value, at: &str, holder: &str) -> Result<(), Refusal> {
    let Some([Value::Object(_)]) = root.pointer(holder).and_then(Value::as_array).map(Vec::as_slice) else {
        return Ok(());
    };
    let only = pointer::join(holder, 0);
    let mut merged = keywords(root, &only)?.clone();
    if merged.keys().any(|keyword| root.pointer(&pointer::join(at, keyword)).is_some()) {
        return Ok(());
    }
    let own = keywords(root, at)?;
    own.retain(|keyword, _| pointer::join(at, keyword) != holder);
    merged.append(own);
    *own = merged;
    refs::retarget(root, &[(only, at.to_owned())]);
    Ok(())
}

/// Takes out every keyword that constrains the value, for the caller to put at `destination`.
fn take_type(root: &mut Value, at: &str, destination: &str) -> Result<Value, Refusal> {
    let moving =
        |keyword: &&String| !ANNOTATIONS.contains(&keyword.as_str()) && !SAMPLES.contains(&keyword.as_str());
    let names: Vec<_> = keywords(root, at)?.keys().filter(moving).cloned().collect();
    let moves: Vec<_> =
        names.iter().map(|name| (pointer::join(at, name), pointer::join(destination, name))).collect();
    refs::retarget(root, &moves);
    let schema = keywords(root, at)?;
    Ok(names.iter().filter_map(|name| schema.shift_remove_entry(name)).collect())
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
        _ => !keyword::is_foreign(keyword, new),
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

/// Carries `enum`, `default` and the like over to the new type, as `"10"` to `10`.
fn refit_values(schema: &mut Map<String, Value>) -> Vec<String> {
    let wanted = json!({"type": schema.get("type")});
    let refit = |value: &Value| match value {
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
