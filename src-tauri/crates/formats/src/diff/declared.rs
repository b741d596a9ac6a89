//! The members that a schema provides for. An open object lets any other through, but no caller has reason to send
//! one, so a schema that begins to describe such a member has gained a parameter and broken no call.

use std::collections::HashSet;

use serde_json::Value;
use toolroom_schema::{refs, walk};

use super::subschema::matches;

/// Keywords whose subschemas describe the same value as the schema that holds them.
pub(super) const IN_PLACE: [&str; 8] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];
const OF_OTHER_MEMBERS: [&str; 3] = ["patternProperties", "additionalProperties", "unevaluatedProperties"];
const OF_ITEMS: [&str; 5] = ["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"];

/// One step from a value into a part of it.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Member(&'a str),
    AnyMember,
    Item,
}

/// Whether `root` says anything of a member `name` in the object at `path`.
pub(super) fn provides_for(root: &Value, path: &[Part], name: &str) -> bool {
    let mut schemas = with_those_in_place(vec![root], root);
    for part in path {
        // A listed value spells out all that is inside it.
        if schemas.iter().any(|schema| lists_containers(schema)) {
            return true;
        }
        let describes = |child: &walk::Child| match (*part, child.keyword) {
            (Part::Member(name), "properties") => child.name.as_deref() == Some(name),
            (Part::AnyMember, "properties") => true,
            (Part::Item, keyword) => OF_ITEMS.contains(&keyword),
            (_, keyword) => OF_OTHER_MEMBERS.contains(&keyword),
        };
        let inner = schemas.into_iter().flat_map(walk::children).filter(describes);
        schemas = with_those_in_place(inner.map(|child| child.schema).collect(), root);
    }
    schemas.into_iter().any(|schema| mentions(schema, name))
}

fn with_those_in_place<'a>(mut pending: Vec<&'a Value>, root: &'a Value) -> Vec<&'a Value> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some(schema) = pending.pop() {
        if seen.insert(std::ptr::from_ref(schema)) {
            let in_place =
                walk::children(schema).into_iter().filter(|child| IN_PLACE.contains(&child.keyword));
            pending.extend(in_place.map(|child| child.schema).chain(refs::target(schema, root)));
            pending.extend(schema["dependencies"].as_object().into_iter().flat_map(|all| all.values()));
            found.push(schema);
        }
    }
    found
}

fn lists_containers(schema: &Value) -> bool {
    let mut values = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    values.any(|value| value.is_object() || value.is_array())
}

fn mentions(schema: &Value, name: &str) -> bool {
    let lists = |names: &Value| names.as_array().is_some_and(|names| names.iter().any(|one| one == name));
    let members = |keyword: &str| schema[keyword].as_object().into_iter().flatten();
    let mut dependencies =
        ["dependentRequired", "dependentSchemas", "dependencies"].into_iter().flat_map(members);
    let is_map = ["additionalProperties", "unevaluatedProperties", "propertyNames"]
        .into_iter()
        .any(|keyword| members(keyword).next().is_some());
    is_map
        || schema["properties"].get(name).is_some()
        || lists(&schema["required"])
        || lists_containers(schema)
        || dependencies.any(|(key, needed)| key == name || lists(needed))
        || members("patternProperties").any(|(pattern, _)| matches(pattern, name) != Some(false))
}

/// Each parameter of a schema without references, as the names that lead to it.
pub(super) fn parameters(schema: &Value) -> HashSet<Vec<String>> {
    let mut found = HashSet::new();
    for child in walk::children(schema).into_iter().filter(|child| !["not", "if"].contains(&child.keyword)) {
        let own = Vec::from_iter(child.name.filter(|_| child.keyword == "properties"));
        found.extend(parameters(child.schema).into_iter().map(|inner| [own.clone(), inner].concat()));
        found.extend((!own.is_empty()).then_some(own));
    }
    found
}
