//! Carries the renaming of a property over to values that were written for the schema: defaults, examples
//! and arguments.

use serde_json::Value;
use toolroom_json::{Json, pointer};

use crate::{check, kind, refs, walk};

/// A property that an edit renames.
#[derive(Debug)]
pub struct PropertyRename {
    /// The pointer of the schema that describes the property's object.
    pub(crate) owner: String,
    pub(crate) old: String,
    pub(crate) new: String,
}

impl PropertyRename {
    /// Renames the key wherever it stands in `arguments`. `root` is the schema from before the edit.
    pub fn apply(&self, arguments: &mut Json, root: &Value) {
        self.apply_below(arguments, root, root);
    }

    /// Renames the key in the values that the schema itself holds. This must come before the edit.
    pub(crate) fn apply_to_own_samples(&self, root: &mut Value) {
        let mut changed = Vec::new();
        for (at, schema) in walk::all(root) {
            let single = ["default", "const"].map(|keyword| (pointer::join(&at, keyword), &schema[keyword]));
            let listed = ["examples", "enum"].into_iter().flat_map(|keyword| {
                let (values, at) =
                    (schema[keyword].as_array().into_iter().flatten(), pointer::join(&at, keyword));
                values.enumerate().map(move |(index, value)| (pointer::join(&at, index), value))
            });
            for (place, sample) in listed.chain(single).filter(|(_, one)| one.is_object() || one.is_array()) {
                let mut renamed = Json::from(sample);
                self.apply_below(&mut renamed, schema, root);
                changed.push((place, renamed.to_value()));
            }
        }
        for (place, renamed) in changed {
            root.pointer_mut(&place).into_iter().for_each(|sample| *sample = renamed.clone());
        }
    }

    fn apply_below(&self, value: &mut Json, schema: &Value, root: &Value) {
        let schemas = describing(value, schema, root);
        match value {
            Json::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    for schema in &schemas {
                        let fixed = schema.get("prefixItems").unwrap_or(&schema["items"]);
                        self.apply_below(item, fixed.get(index).unwrap_or(&schema["items"]), root);
                    }
                }
            }
            Json::Object(members) => {
                for (name, member) in members.iter_mut() {
                    for schema in &schemas {
                        let own = schema["properties"].get(&*name).unwrap_or(&schema["additionalProperties"]);
                        self.apply_below(member, own, root);
                    }
                }
                let owner = root.pointer(&self.owner);
                let is_owner = owner.is_some_and(|owner| schemas.iter().any(|one| std::ptr::eq(*one, owner)));
                if is_owner && members.iter().all(|(name, _)| *name != self.new) {
                    let renamed = members.iter_mut().filter(|(name, _)| *name == self.old);
                    renamed.for_each(|(name, _)| name.clone_from(&self.new));
                }
            }
            _ => {}
        }
    }
}

/// `schema`, its references and parts, and those of its variants that `value` fits.
fn describing<'a>(value: &Json, schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let fits = |variant: &&Value| {
        let compiled =
            check::compile(&refs::standalone(variant, root), jsonschema::Draft::Draft202012, false);
        compiled.is_ok_and(|validator| validator.is_valid(&value.to_value()))
    };
    let (mut pending, mut found) = (vec![schema], Vec::<&Value>::new());
    while let Some(next) = pending.pop().filter(|_| matches!(value, Json::Array(_) | Json::Object(_))) {
        if next.is_object() && !found.iter().any(|seen| std::ptr::eq(*seen, next)) {
            pending.extend(next["allOf"].as_array().into_iter().flatten().chain(refs::target(next, root)));
            // Where its type leaves one variant, that one is meant, even by a value that is only half written.
            let has_type = |variant: &&Value| {
                kind::admits(refs::target(variant, root).unwrap_or(variant), &value.to_value())
            };
            match kind::variants(next).iter().filter(has_type).collect::<Vec<_>>()[..] {
                [only] => pending.push(only),
                ref several => pending.extend(several.iter().copied().filter(fits)),
            }
            found.push(next);
        }
    }
    found
}
