//! A three-way merge of JSON, field by field.

use serde_json::Value;
use toolroom_json::{Ordered, pointer};

/// Takes the changes from the base to theirs into mine. Where both changed one place, mine stays, and the place's
/// pointer joins the `conflicts`.
pub(crate) fn merge(all: [&Value; 3], conflicts: &mut Vec<String>) -> Value {
    merge_at(all.map(Some), "", conflicts).unwrap_or_default()
}

/// `None` is a member that is absent.
fn merge_at(
    [base, mine, theirs]: [Option<&Value>; 3],
    at: &str,
    conflicts: &mut Vec<String>,
) -> Option<Value> {
    if mine.cloned().map(Ordered) == base.cloned().map(Ordered) {
        return theirs.cloned();
    }
    let listed = base.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    match (mine, theirs) {
        _ if theirs == base || theirs == mine => mine.cloned(),
        (Some(Value::Object(mine)), Some(Value::Object(theirs))) => {
            let keys = mine.keys().chain(theirs.keys().filter(|key| !mine.contains_key(*key)));
            let member = |key: &String| {
                let all = [base.and_then(|base| base.get(key)), mine.get(key), theirs.get(key)];
                Some((key.clone(), merge_at(all, &pointer::join(at, key), conflicts)?))
            };
            Some(keys.filter_map(member).collect())
        }
        (Some(Value::Array(mine)), Some(Value::Array(theirs))) if is_set(at) => {
            let kept = mine.iter().filter(|value| theirs.contains(value) || !listed.contains(value));
            let added = theirs.iter().filter(|value| !mine.contains(value) && !listed.contains(value));
            Some(kept.chain(added).cloned().collect())
        }
        (Some(Value::Array(mine)), Some(Value::Array(theirs)))
            if is_in_step(listed, mine) && is_in_step(listed, theirs) =>
        {
            let item = |index: usize| {
                merge_at(
                    [listed, mine, theirs].map(|all| all.get(index)),
                    &pointer::join(at, index),
                    conflicts,
                )
            };
            Some((0..listed.len()).filter_map(item).collect())
        }
        _ => {
            conflicts.push(at.to_owned());
            mine.cloned()
        }
    }
}

/// Whether the list at this place holds values that come and go one by one.
fn is_set(at: &str) -> bool {
    ["/required", "/enum", "/examples"].iter().any(|keyword| at.ends_with(keyword))
}

/// Whether each object of a list, such as an option of `anyOf`, is still where it was, even if it has been edited.
fn is_in_step(base: &[Value], changed: &[Value]) -> bool {
    let is_same_item = |(was, is): (&Value, &Value)| {
        was == is || is.is_object() && was["type"] == is["type"] && !base.contains(is)
    };
    base.len() == changed.len() && base.iter().zip(changed).all(is_same_item)
}
