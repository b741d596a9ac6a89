//! The intents of the visual editor. Each changes its target and what refers to it, and nothing else.

use serde::Deserialize;
use serde_json::{Value, json};
use toolroom_json::{Error, Json, JsonText, bail, names, pointer};

use crate::keyword::{self, Input};
use crate::kind::{self, Kind};
use crate::members::{self, Member, keywords};
use crate::moves::Moves;
use crate::row_ids::RowIds;
use crate::samples::PropertyRename;
use crate::{infer, nullable, refs, restructure, retype};

/// A change to one schema. `at` is the JSON Pointer of a subschema.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum SchemaEdit {
    AddProperty {
        at: String,
    },
    /// Adds to `anyOf`, `oneOf` or `allOf`, whichever the schema has.
    AddVariant {
        at: String,
    },
    /// Gives a list a schema for its items.
    AddItems {
        at: String,
    },
    AddDefinition,
    Rename {
        at: String,
        name: String,
    },
    Duplicate {
        at: String,
    },
    Remove {
        at: String,
    },
    Move {
        at: String,
        to: usize,
    },
    SetRequired {
        at: String,
        required: bool,
    },
    SetNullable {
        at: String,
        nullable: bool,
    },
    SetKind {
        at: String,
        kind: Kind,
    },
    SetReference {
        at: String,
        target: String,
    },
    /// Moves a type into `$defs`, so that other parameters can refer to it.
    Extract {
        at: String,
    },
    SetDescription {
        at: String,
        text: String,
    },
    SetKeyword {
        at: String,
        keyword: String,
        text: String,
    },
    RemoveKeyword {
        at: String,
        keyword: String,
    },
    /// Replaces the value at `index` of `enum` or `examples`, or adds one.
    SetValue {
        at: String,
        keyword: String,
        index: Option<usize>,
        text: String,
    },
    RemoveValue {
        at: String,
        keyword: String,
        index: usize,
    },
    /// Replaces the whole schema with JSON text.
    Replace {
        text: String,
    },
    /// Replaces the whole schema with one that fits sample arguments.
    Infer {
        sample: String,
    },
}

/// What an edit of a schema made or moved.
#[derive(Debug, Default)]
pub struct SchemaEdited {
    pub pointer: Option<String>,
    /// A consequence that the user might not expect.
    pub notice: Option<String>,
    /// Arguments that were written for the old schema need the same renaming.
    pub renamed: Option<PropertyRename>,
}

impl SchemaEdit {
    /// Gives the edited copy. A refused edit leaves nothing half done.
    pub fn apply(&self, schema: &Value) -> Result<(Value, SchemaEdited), Error> {
        let (mut copy, mut moves) = (schema.clone(), Moves::default());
        let edited = self.change(&mut copy, &mut moves)?;
        moves.update_references(&mut copy);
        refs::check_limits(&copy)?;
        Ok((copy, edited))
    }

    /// Makes the ids of the outline's rows follow this edit of `schema`.
    pub fn move_ids(&self, schema: &Value, ids: &mut RowIds) {
        let length_of = |list: &str| schema.pointer(list).and_then(Value::as_array).map_or(0, Vec::len);
        match self {
            Self::Rename { at, name } => {
                if let Some((holder, old)) = pointer::split(at) {
                    ids.inside_mut(holder).rename(&old, name);
                }
            }
            Self::RemoveValue { at, keyword, index } => {
                let list = pointer::join(at, keyword);
                ids.inside_mut(&list).remove(*index, length_of(&list));
            }
            // Among named rows, these leave every other row at its place.
            Self::Remove { at } | Self::Duplicate { at } | Self::Move { at, .. } => {
                let Some((list, index)) = pointer::split(at) else { return };
                let length = length_of(list);
                let Some(index) = index.parse().ok().filter(|&index| index < length) else { return };
                let ids = ids.inside_mut(list);
                match self {
                    Self::Move { to, .. } => ids.move_item(index, (*to).min(length - 1)),
                    Self::Duplicate { .. } => ids.insert(index + 1),
                    _ => ids.remove(index, length),
                }
            }
            _ => {}
        }
    }

    fn change(&self, root: &mut Value, moves: &mut Moves) -> Result<SchemaEdited, Error> {
        let string = || json!({"type": "string"});
        let mut edited = SchemaEdited::default();
        match self {
            Self::AddProperty { at } => {
                edited.pointer = Some(members::add_named(root, at, "properties", "parameter", string())?);
            }
            Self::AddVariant { at } => {
                let own = keywords(root, at)?;
                let keyword = ["oneOf", "allOf"].into_iter().find(|keyword| own.contains_key(*keyword));
                members::list_under(root, at, keyword.unwrap_or("anyOf"))?.push(string());
            }
            Self::AddItems { at } => drop(keywords(root, at)?.insert("items".to_owned(), string())),
            Self::AddDefinition => {
                let (keyword, blank) =
                    (restructure::definitions_keyword(root), json!({"type": "object", "properties": {}}));
                edited.pointer = Some(members::add_named(root, "", keyword, "Definition", blank)?);
            }
            Self::Rename { at, name } => {
                let (pointer, renamed) = members::rename(root, at, name, moves)?;
                (edited.pointer, edited.renamed) = (Some(pointer), renamed);
            }
            Self::Duplicate { at } => edited.pointer = Some(duplicate(root, at, moves)?),
            Self::Remove { at } => members::remove(root, at, moves)?,
            Self::Move { at, to } => edited.pointer = Some(members::move_to(root, at, *to, moves)?),
            Self::SetRequired { at, required } => {
                let member = Member::at(root, at)?;
                members::set_required(root, &member.owner, &member.name.unwrap_or_default(), *required)?;
            }
            Self::SetNullable { at, nullable: true } => nullable::allow_null(root, at, moves)?,
            Self::SetNullable { at, nullable: false } => nullable::forbid_null(root, at, moves)?,
            Self::SetKind { kind: Kind::Reference | Kind::Other, .. } => {
                bail!("Choose a type or a definition")
            }
            Self::SetKind { at, kind } => edited.notice = removal(&retype::set_kind(root, at, *kind, moves)?),
            Self::SetReference { at, target } => {
                edited.notice = removal(&retype::set_reference(root, at, target, moves)?)
            }
            Self::Extract { at } => {
                let member = Member::at(root, at)?;
                let name = member.name.filter(|_| member.keyword == "properties");
                let name = name.map_or_else(|| "Definition".to_owned(), |name| names::pascal_case(&name));
                // Null belongs to the parameter, so it stays in the parameter's own row.
                let keeps_null = root.pointer(at).is_some_and(|own| {
                    Kind::of(own) != Kind::Null
                        && nullable::is_nullable(own)
                        && nullable::accepts_null(own, root) == Some(true)
                });
                if keeps_null {
                    nullable::forbid_null(root, at, moves)?;
                }
                edited.pointer = Some(restructure::extract(root, at, &name, moves)?);
                if keeps_null {
                    nullable::allow_null(root, at, moves)?;
                }
            }
            Self::SetDescription { at, text } if text.is_empty() => {
                drop(keywords(root, at)?.shift_remove("description"))
            }
            Self::SetDescription { at, text } => {
                keywords(root, at)?.insert("description".to_owned(), text.as_str().into());
            }
            Self::SetKeyword { keyword, .. } if keyword.is_empty() => bail!("A keyword needs a name"),
            Self::SetKeyword { at, keyword, text } => {
                let value = match keyword::input(keyword) {
                    Some(Input::Values) => keyword::read(text, &json!({"type": "array"}))?,
                    _ => read_value(root, at, keyword, text)?,
                };
                keeping_null(root, at, keyword, |root| {
                    keywords(root, at).map(|own| _ = own.insert(keyword.clone(), value))
                })?;
            }
            Self::RemoveKeyword { at, keyword } => drop(keywords(root, at)?.shift_remove(keyword)),
            Self::SetValue { at, keyword, index, text } => {
                keeping_null(root, at, keyword, |root| set_value(root, at, keyword, *index, text))?
            }
            Self::RemoveValue { at, keyword, index } => remove_value(root, at, keyword, *index)?,
            Self::Replace { text } => {
                *root = Json::parse(text)?.to_value();
                if !root.is_object() {
                    bail!("A tool's schema must be a JSON object");
                }
            }
            Self::Infer { sample } => *root = infer::infer(&JsonText::lenient(sample)?.json())?,
        }
        Ok(edited)
    }
}

/// Makes a `change` to `keyword`. If that is the `enum` of a nullable type, null stays among its values.
fn keeping_null(
    root: &mut Value,
    at: &str,
    keyword: &str,
    change: impl FnOnce(&mut Value) -> Result<(), Error>,
) -> Result<(), Error> {
    let has_null_type =
        |schema: &Value| kind::types(schema).contains(&"null") && nullable::is_nullable(schema);
    let keeps_null = keyword == "enum" && root.pointer(at).is_some_and(has_null_type);
    change(root)?;
    if keeps_null { nullable::list_null(root, at, true) } else { Ok(()) }
}

fn set_value(
    root: &mut Value,
    at: &str,
    keyword: &str,
    index: Option<usize>,
    text: &str,
) -> Result<(), Error> {
    let value = read_value(root, at, keyword, text)?;
    let values = members::list_under(root, at, keyword)?;
    if values.iter().enumerate().any(|(other, listed)| *listed == value && Some(other) != index) {
        bail!("`{text}` is already listed");
    }
    match index.and_then(|index| values.get_mut(index)) {
        Some(slot) => *slot = value,
        None => values.push(value),
    }
    Ok(())
}

/// The keyword goes with its last value. The null of a nullable choice does not count as one, and removing
/// that null makes the type stop allowing it.
fn remove_value(root: &mut Value, at: &str, keyword: &str, index: usize) -> Result<(), Error> {
    let is_nullable_choice =
        keyword == "enum" && root.pointer(at).is_some_and(|schema| kind::types(schema).contains(&"null"));
    let values = members::list_under(root, at, keyword)?;
    let removes_null = values.get(index).is_some_and(Value::is_null);
    names::remove_item(values, index);
    if values.is_empty() || is_nullable_choice && values.iter().all(Value::is_null) {
        keywords(root, at)?.shift_remove(keyword);
    }
    if is_nullable_choice && removes_null { nullable::list_null(root, at, false) } else { Ok(()) }
}

fn read_value(root: &Value, at: &str, keyword: &str, text: &str) -> Result<Value, Error> {
    let owner = root.pointer(at).ok_or_else(|| members::gone(at))?;
    keyword::read(text, &keyword::value_schema(keyword, owner, root))
}

fn duplicate(root: &mut Value, at: &str, moves: &mut Moves) -> Result<String, Error> {
    let Member { owner, keyword, name: Some(name) } = Member::at(root, at)? else {
        return Err(members::gone(at));
    };
    let schema = root.pointer(at).cloned().unwrap_or_default();
    let holder = pointer::join(&owner, &keyword);
    let (copy, position) = match root.pointer_mut(&holder) {
        Some(Value::Array(items)) => {
            items.push(schema);
            (pointer::join(&holder, items.len() - 1), name.parse().ok())
        }
        Some(Value::Object(map)) => {
            let position = map.keys().position(|key| *key == name);
            (members::add_named(root, &owner, &keyword, &name, schema)?, position)
        }
        _ => return Err(members::gone(at)),
    };
    members::move_to(root, &copy, position.unwrap_or(0) + 1, moves)
}

/// A notice that names the keywords which a change of type has removed.
fn removal(keywords: &[String]) -> Option<String> {
    (!keywords.is_empty())
        .then(|| format!("Removed {}, which the new type cannot have.", keywords.join(", ")))
}
