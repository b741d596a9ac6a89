//! The one place that knows which keys of a schema are keywords, and which are names or data.

use serde_json::Value;
use toolroom_json::pointer;

/// Keywords whose subschemas describe the same value as the schema that holds them.
pub(crate) const IN_PLACE: [&str; 8] =
    ["anyOf", "oneOf", "allOf", "not", "if", "then", "else", "dependentSchemas"];

/// A subschema, seen from its parent.
pub struct Child<'a> {
    pub keyword: &'a str,
    /// The member's name or index, when the keyword holds several.
    pub name: Option<String>,
    pub schema: &'a Value,
}

impl Child<'_> {
    /// Whether it only stands ready for references, and says nothing about its parent's value.
    pub fn is_definition(&self) -> bool {
        matches!(self.keyword, "$defs" | "definitions")
    }

    pub fn pointer(&self, parent: &str) -> String {
        let keyword = pointer::join(parent, self.keyword);
        self.name.as_ref().map_or_else(|| keyword.clone(), |name| pointer::join(&keyword, name))
    }
}

/// How a keyword holds its subschemas.
pub enum Holds {
    One,
    List,
    Map,
}

/// How `value` holds subschemas under `keyword`, if it does. This covers drafts 4 to 2020-12.
pub fn holds(keyword: &str, value: &Value) -> Option<Holds> {
    match (keyword, value) {
        (
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
            Value::Object(_),
        ) => Some(Holds::Map),
        ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(_)) => Some(Holds::List),
        (
            "items"
            | "additionalItems"
            | "unevaluatedItems"
            | "contains"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "propertyNames"
            | "not"
            | "if"
            | "then"
            | "else"
            | "contentSchema",
            Value::Object(_),
        ) => Some(Holds::One),
        _ => None,
    }
}

pub fn children(schema: &Value) -> Vec<Child<'_>> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let child = |name, schema| Child { keyword, name, schema };
        match (holds(keyword, value), value) {
            (Some(Holds::Map), Value::Object(map)) => {
                found.extend(map.iter().map(|(name, schema)| child(Some(name.clone()), schema)));
            }
            (Some(Holds::List), Value::Array(items)) => {
                found.extend(
                    items.iter().enumerate().map(|(index, schema)| child(Some(index.to_string()), schema)),
                );
            }
            (Some(Holds::One), schema) => found.push(child(None, schema)),
            _ => {}
        }
    }
    found
}

/// The schema and every subschema with its pointer, parents first. References are not followed.
pub fn all(schema: &Value) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    let mut pending = vec![(String::new(), schema)];
    while let Some((at, schema)) = pending.pop() {
        pending.extend(children(schema).iter().rev().map(|child| (child.pointer(&at), child.schema)));
        found.push((at, schema));
    }
    found
}

/// Calls `change` on the schema and on every subschema, parents first.
pub fn each_mut(schema: &mut Value, change: &mut impl FnMut(&mut Value)) {
    change(schema);
    children_mut(schema, |_, child| each_mut(child, change));
}

pub fn children_mut(schema: &mut Value, mut visit: impl FnMut(&str, &mut Value)) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (holds(keyword, value), value) {
            (Some(Holds::Map), Value::Object(map)) => {
                map.values_mut().for_each(|child| visit(keyword, child))
            }
            (Some(Holds::List), Value::Array(items)) => {
                items.iter_mut().for_each(|child| visit(keyword, child))
            }
            (Some(Holds::One), child) => visit(keyword, child),
            _ => {}
        }
    }
}
