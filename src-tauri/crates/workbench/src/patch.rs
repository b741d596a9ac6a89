//! The difference between two views.
//!
//! Views are compared as JSON text, and only the parts that differ are parsed. A part that can be large is
//! compared as a value first, so that it becomes text only if it differs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

/// A text of fewer bytes than this is sent whole when it changes.
const LONG_TEXT: usize = 200;

/// An operation of JSON Patch, or `splice`, which changes a part of a text. With that, a reply that is streaming or a
/// result that is being edited crosses once instead of whole in every update.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "op", rename_all = "camelCase")]
pub(crate) enum PatchOperation {
    Add {
        path: String,
        #[cfg_attr(feature = "codegen", ts(type = "unknown"))]
        value: Box<RawValue>,
    },
    Replace {
        path: String,
        #[cfg_attr(feature = "codegen", ts(type = "unknown"))]
        value: Box<RawValue>,
    },
    Remove {
        path: String,
    },
    /// `text` replaces all but the first `head` and the last `tail` UTF-16 code units.
    Splice {
        path: String,
        head: usize,
        tail: usize,
        text: String,
    },
}

pub(crate) fn between(old: &RawValue, new: &RawValue) -> Vec<PatchOperation> {
    let mut patch = Vec::new();
    compare("", old, new, &mut patch);
    patch
}

/// The changes to the part at `path`.
pub(crate) fn between_values<Part: PartialEq + Serialize>(
    path: &str,
    old: &Part,
    new: &Part,
) -> Vec<PatchOperation> {
    let mut patch = Vec::new();
    if old != new {
        compare(path, &text_of(old), &text_of(new), &mut patch);
    }
    patch
}

/// The changes to the list at `path`, row by row.
pub(crate) fn between_rows<Row: PartialEq + Serialize>(
    path: &str,
    old: &[Row],
    new: &[Row],
) -> Vec<PatchOperation> {
    if old.len() != new.len() {
        return between_values(path, &old, &new);
    }
    let changed = old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new);
    changed.flat_map(|(index, (old, new))| between_values(&format!("{path}/{index}"), old, new)).collect()
}

pub(crate) fn text_of(part: &impl Serialize) -> Box<RawValue> {
    to_raw_value(part).expect("the view has only string keys")
}

fn compare(path: &str, old: &RawValue, new: &RawValue, patch: &mut Vec<PatchOperation>) {
    if old.get() == new.get() {
        return;
    }
    if let Some((mut old, new)) = both::<BTreeMap<String, &RawValue>>(old, new) {
        let path_of = |key: &str| format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
        for (key, new) in new {
            compare_member(path_of(&key), old.remove(&key), new, patch);
        }
        patch.extend(old.keys().map(|key| PatchOperation::Remove { path: path_of(key) }));
    } else if let Some((old, new)) = both::<Vec<&RawValue>>(old, new) {
        let path_of = |index: usize| format!("{path}/{index}");
        for (index, item) in new.iter().enumerate() {
            compare_member(path_of(index), old.get(index).copied(), item, patch);
        }
        patch.extend(
            (new.len()..old.len()).rev().map(|index| PatchOperation::Remove { path: path_of(index) }),
        );
    } else if old.get().len() >= LONG_TEXT
        && let Some((old, new)) = both::<String>(old, new)
    {
        patch.push(splice(path, &old, &new));
    } else {
        patch.push(PatchOperation::Replace { path: path.to_owned(), value: new.to_owned() });
    }
}

fn splice(path: &str, old: &str, new: &str) -> PatchOperation {
    let is_same = |(old, new): &(u8, u8)| old == new;
    let start = new.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(is_same).count());
    let from_end = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(is_same).count();
    let end = new.ceil_char_boundary(new.len() - from_end);
    let [head, tail] = [&new[..start], &new[end..]].map(|kept| kept.encode_utf16().count());
    PatchOperation::Splice { path: path.to_owned(), head, tail, text: new[start..end].to_owned() }
}

fn compare_member(path: String, old: Option<&RawValue>, new: &RawValue, patch: &mut Vec<PatchOperation>) {
    match old {
        Some(old) => compare(&path, old, new, patch),
        None => patch.push(PatchOperation::Add { path, value: new.to_owned() }),
    }
}

/// The two values, if each is a `T`.
fn both<'a, T: Deserialize<'a>>(old: &'a RawValue, new: &'a RawValue) -> Option<(T, T)> {
    Some((serde_json::from_str(old.get()).ok()?, serde_json::from_str(new.get()).ok()?))
}

#[cfg(test)]
mod tests {
    use serde_json::value::to_raw_value;
    use serde_json::{Value, json};

    fn between(old: &Value, new: &Value) -> Value {
        json!(super::between(&to_raw_value(old).unwrap(), &to_raw_value(new).unwrap()))
    }

    #[test]
    fn a_long_text_is_sent_as_the_part_that_changed() {
        let long = "🌊".repeat(100);
        let cases = [
            ("ab", "ab at six", 202, 0, " at six"),
            ("aa", "aaa", 202, 0, "a"),
            ("é.", "è.", 200, 1, "è"),
            ("é🌊", "ĩ🌊", 200, 2, "ĩ"),
            ("abc", "c", 200, 1, ""),
        ];
        for (old, new, head, tail, text) in cases {
            let [old, new] = [old, new].map(|end| json!([format!("{long}{end}")]));
            let wanted = json!([{"op": "splice", "path": "/0", "head": head, "tail": tail, "text": text}]);
            assert_eq!(between(&old, &new), wanted);
        }
    }

    #[test]
    fn only_the_rows_that_differ_are_sent() {
        let between = |new: &[u8]| json!(super::between_rows("/rows", &[1, 2, 3], new));
        assert_eq!(between(&[1, 5, 3]), json!([{"op": "replace", "path": "/rows/1", "value": 5}]));
        assert_eq!(between(&[1, 2]), json!([{"op": "remove", "path": "/rows/2"}]));
    }

    #[test]
    fn a_patch_turns_any_view_into_any_other() {
        let views = [
            json!(null),
            json!({}),
            json!({"a/b~": [1, 2, 3], "tool": null}),
            json!({"a/b~": [3], "tool": {"name": "x", "rows": [[], {}]}}),
            json!({"a/b~": {"0": 1}, "tool": {"name": "y", "rows": [[true], {"\"": 0.5}, "z"]}}),
        ];
        for (old, new) in views.iter().flat_map(|old| views.iter().map(move |new| (old, new))) {
            let patch: json_patch::Patch = serde_json::from_value(between(old, new)).unwrap();
            let mut patched = old.clone();
            json_patch::patch(&mut patched, &patch).unwrap();
            assert_eq!((&patched, patch.is_empty()), (new, old == new));
        }
    }
}
