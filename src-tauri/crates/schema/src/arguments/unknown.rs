//! Finds a name in arguments that the schema gives a model no reason to write.

use serde_json::Value;

use crate::{refs, walk};

/// The path of the first such name, such as `address.zip`, where `name` is an argument with one of `values`. An object
/// that lists no properties, or says that it takes others, may have any name.
pub fn unknown_name(name: &str, values: &[Value], root: &Value) -> Option<String> {
    in_member(name, values, &[root], root)
}

fn in_member(name: &str, values: &[Value], objects: &[&Value], root: &Value) -> Option<String> {
    let objects = in_place(objects, root);
    let own: Vec<_> = objects.iter().filter_map(|object| object["properties"].get(name)).collect();
    if !own.is_empty() {
        return values
            .iter()
            .find_map(|value| within(value, &own, root))
            .map(|below| format!("{name}.{below}"));
    }
    let lists_names = objects.iter().any(|object| object["properties"].is_object());
    let takes_others = |object: &&Value| {
        let others = ["additionalProperties", "unevaluatedProperties", "patternProperties"];
        others.iter().any(|keyword| object.get(keyword).is_some_and(|others| *others != false))
            || crate::kind::is_required(object, name)
            || object.get("$ref").is_some() && refs::target(object, root).is_none()
    };
    (lists_names && !objects.iter().any(takes_others)).then(|| name.to_owned())
}

fn within(value: &Value, schemas: &[&Value], root: &Value) -> Option<String> {
    match value {
        Value::Object(members) => members
            .iter()
            .find_map(|(name, value)| in_member(name, std::slice::from_ref(value), schemas, root)),
        Value::Array(items) => {
            let lists = in_place(schemas, root).into_iter().filter(|list| list.get("prefixItems").is_none());
            let each: Vec<_> = lists.filter_map(|list| list.get("items")).collect();
            items.iter().find_map(|item| within(item, &each, root))
        }
        _ => None,
    }
}

/// `schemas`, with their references, variants and parts.
fn in_place<'a>(schemas: &[&'a Value], root: &'a Value) -> Vec<&'a Value> {
    let (mut pending, mut found) = (schemas.to_vec(), Vec::<&Value>::new());
    while let Some(next) = pending.pop() {
        if found.iter().any(|seen| std::ptr::eq(*seen, next)) {
            continue;
        }
        // Listing the children of a plain object would go through all its properties, for each check and key.
        if walk::IN_PLACE.iter().any(|keyword| next.get(keyword).is_some()) {
            let children = walk::children(next).into_iter();
            pending.extend(
                children.filter(|child| walk::IN_PLACE.contains(&child.keyword)).map(|child| child.schema),
            );
        }
        pending.extend(refs::target(next, root));
        found.push(next);
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_is_unknown_only_where_the_schema_lists_others_and_takes_no_more() {
        let root = json!({"properties": {
            "stops": {"items": {"anyOf": [{"$ref": "#/$defs/Stop"}, {"type": "null"}]}},
            "labels": {"type": "object"},
            "headers": {"properties": {"host": {}}, "additionalProperties": {"type": "string"}}},
            "allOf": [{"properties": {"day": {}}}],
            "$defs": {"Stop": {"properties": {"port": {}}}}});
        let unknown = |name, value| unknown_name(name, &[value], &root);
        assert_eq!(unknown("date", json!(1)).unwrap(), "date");
        assert_eq!(unknown("stops", json!([{"port": 1}, {"town": 2}])).unwrap(), "stops.town");
        for name in ["day", "labels", "headers"] {
            assert_eq!(unknown(name, json!({"any": 1})), None);
        }
    }
}
