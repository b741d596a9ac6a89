//! The intents of the argument form. They rewrite the arguments' text, and leave every other value exactly as it
//! was written.

use serde::Deserialize;
use toolroom_json::{Error, Json, bail, names, pointer};

use super::or_empty_object;
use crate::RowIds;

/// A change to arguments. `at` is a JSON Pointer into them.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ArgumentEdit {
    /// The whole text, JSON or not.
    Replace {
        text: String,
    },
    SetString {
        at: String,
        text: String,
    },
    /// Sets a JSON value. Text that is not one yet, such as `-`, is kept as a string.
    SetJson {
        at: String,
        text: String,
    },
    /// Leaves the value out, which is neither null nor empty.
    Remove {
        at: String,
    },
    /// Adds a key to a map, with `value` as JSON.
    AddKey {
        at: String,
        value: String,
    },
    RenameKey {
        at: String,
        name: String,
    },
}

impl ArgumentEdit {
    /// Returns the text of the arguments after this edit.
    pub fn apply(&self, arguments: &str) -> Result<String, Error> {
        if let Self::Replace { text } = self {
            return Ok(text.clone());
        }
        let mut root = Json::parse(or_empty_object(arguments))?;
        match self {
            Self::Replace { .. } => {}
            Self::SetString { at, text } => *slot(&mut root, at) = text.as_str().into(),
            Self::SetJson { at, text } => {
                *slot(&mut root, at) = Json::parse(text).unwrap_or_else(|_| text.as_str().into())
            }
            Self::Remove { at } => {
                match pointer::split(at).map(|(parent, key)| (slot(&mut root, parent), key)) {
                    Some((Json::Object(members), key)) => members.retain(|(name, _)| *name != key),
                    Some((Json::Array(items), key)) => {
                        names::remove_item(items, key.parse().unwrap_or(usize::MAX))
                    }
                    _ => root = Json::EMPTY,
                }
            }
            Self::AddKey { at, value } => {
                let map = slot(&mut root, at);
                let name = names::free("key", |name| map.get(name).is_some());
                map.set(&name, Json::parse(value)?);
            }
            Self::RenameKey { at, name } => {
                let Some((parent, old)) = pointer::split(at).filter(|(_, old)| old != name) else {
                    return Ok(arguments.to_owned());
                };
                let map = slot(&mut root, parent);
                if map.get(name).is_some() {
                    bail!("There is already a key named `{name}`");
                }
                if let Json::Object(members) = map {
                    members
                        .iter_mut()
                        .filter(|(key, _)| *key == old)
                        .for_each(|(key, _)| key.clone_from(name));
                }
            }
        }
        Ok(root.spaced())
    }

    /// Makes the ids of the form's rows follow this edit of `arguments`.
    pub fn move_ids(&self, arguments: &str, ids: &mut RowIds) {
        let (Self::Remove { at } | Self::RenameKey { at, .. }) = self else { return };
        let Some((holder, key)) = pointer::split(at) else { return };
        if let Self::RenameKey { name, .. } = self {
            ids.inside_mut(holder).rename(&key, name);
        } else if let Ok(mut root) = Json::parse(arguments)
            && let Json::Array(items) = slot(&mut root, holder)
            && let Ok(index) = key.parse()
        {
            ids.inside_mut(holder).remove(index, items.len());
        }
    }
}

/// The value at `at`, made if it is absent. An index past the end adds an item.
fn slot<'a>(root: &'a mut Json, at: &str) -> &'a mut Json {
    pointer::tokens(at).fold(root, |value, token| match (value, token.parse::<usize>()) {
        (list @ Json::Array(_), Ok(index)) => list.item(index),
        (value, _) => value.entry(&token),
    })
}
