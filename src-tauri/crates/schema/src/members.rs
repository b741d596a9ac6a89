//! Renames, moves and removes the members of a schema, taking along whatever points at them.

use serde_json::{Map, Value};
use toolroom_json::{Error, bail, names, pointer};

use crate::moves::Moves;
use crate::refs;
use crate::samples::PropertyRename;
use crate::walk::{self, Holds};

/// Keywords that list the names of properties.
const NAME_LISTS: [&str; 2] = ["required", "propertyOrdering"];
/// Keywords that hold, by a property's name, what must hold where it is given.
const DEPENDENCIES: [&str; 3] = ["dependentSchemas", "dependentRequired", "dependencies"];

/// The place of a subschema in its parent, which is either `owner[keyword]` or `owner[keyword][name]`.
pub(crate) struct Member {
    pub(crate) owner: String,
    pub(crate) keyword: String,
    pub(crate) name: Option<String>,
}

impl Member {
    pub(crate) fn at(root: &Value, at: &str) -> Result<Self, Error> {
        let (mut owner, mut schema, mut tokens) = (String::new(), root, pointer::tokens(at).peekable());
        while let Some(keyword) = tokens.next() {
            let name = match walk::holds(&keyword, &schema[&keyword]).ok_or_else(|| gone(at))? {
                Holds::One => None,
                Holds::List | Holds::Map => Some(tokens.next().ok_or_else(|| gone(at))?),
            };
            let below =
                name.iter().fold(pointer::join("", &keyword), |holder, name| pointer::join(&holder, name));
            schema = schema.pointer(&below).ok_or_else(|| gone(at))?;
            if tokens.peek().is_none() {
                return Ok(Self { owner, keyword, name });
            }
            owner += &below;
        }
        Err(gone(at))
    }

    fn holder(&self) -> String {
        pointer::join(&self.owner, &self.keyword)
    }
}

pub(crate) fn gone(at: &str) -> Error {
    Error::new(format!("The schema has nothing to edit at {at}"))
}

/// The keywords of the schema at `at`. `true` and `false` become the objects that mean the same.
pub(crate) fn keywords<'a>(root: &'a mut Value, at: &str) -> Result<&'a mut Map<String, Value>, Error> {
    let schema = root.pointer_mut(at).ok_or_else(|| gone(at))?;
    if let Value::Bool(allowed) = *schema {
        *schema = if allowed { serde_json::json!({}) } else { serde_json::json!({"not": {}}) };
    }
    schema
        .as_object_mut()
        .ok_or_else(|| Error::new(format!("{at} is not a schema; choose a type for it first")))
}

/// Adds `schema` to the map under `keyword`, named `stem` or the next free name like it.
pub(crate) fn add_named(
    root: &mut Value,
    at: &str,
    keyword: &str,
    stem: &str,
    schema: Value,
) -> Result<String, Error> {
    let holder = keywords(root, at)?.entry(keyword).or_insert_with(|| Map::new().into());
    let map = holder.as_object_mut().ok_or_else(|| Error::new(format!("`{keyword}` must be an object")))?;
    let name = names::free(stem, |name| map.contains_key(name));
    map.insert(name.clone(), schema);
    Ok(pointer::join(&pointer::join(at, keyword), name))
}

/// The list under `keyword`, made if it is absent.
pub fn list_under<'a>(root: &'a mut Value, at: &str, keyword: &str) -> Result<&'a mut Vec<Value>, Error> {
    let holder = keywords(root, at)?.entry(keyword).or_insert_with(|| Value::Array(Vec::new()));
    holder.as_array_mut().ok_or_else(|| Error::new(format!("`{keyword}` must be a list")))
}

pub fn rename_key(map: &mut Map<String, Value>, old: &str, new: &str) {
    if let Some(index) = map.keys().position(|key| key == old)
        && let Some(value) = map.shift_remove(old)
    {
        map.shift_insert(index, new.to_owned(), value);
    }
}

/// Returns the member's new pointer and, for a property, how to rename it in arguments.
pub(crate) fn rename(
    root: &mut Value,
    at: &str,
    new: &str,
    moves: &mut Moves,
) -> Result<(String, Option<PropertyRename>), Error> {
    let member = Member::at(root, at)?;
    let old = member.name.as_deref().ok_or_else(|| gone(at))?;
    if new.is_empty() {
        bail!("A name cannot be empty");
    }
    let is_property = member.keyword == "properties";
    let property = is_property.then(|| PropertyRename {
        owner: whole_object(root, &member.owner),
        old: old.to_owned(),
        new: new.to_owned(),
    });
    let owners = match &property {
        Some(property) => {
            property.apply_to_own_samples(root);
            describing_same_value(root, &property.owner)
        }
        None => vec![member.owner.clone()],
    };
    for owner in &owners {
        let schema = keywords(root, owner)?;
        let maps = if is_property {
            [&["properties"][..], &DEPENDENCIES].concat()
        } else {
            vec![member.keyword.as_str()]
        };
        for keyword in maps {
            let Some(Value::Object(map)) = schema.get_mut(keyword) else { continue };
            if old != new && map.contains_key(new) {
                bail!("There is already one named `{new}`");
            }
            rename_key(map, old, new);
            let holder = pointer::join(owner, keyword);
            moves.record([(pointer::join(&holder, old), pointer::join(&holder, new))]);
        }
        if is_property {
            name_lists(schema).flatten().filter(|name| **name == old).for_each(|name| *name = new.into());
        }
    }
    if is_property {
        rename_discriminators(root, old, new);
    }
    Ok((pointer::join(&member.holder(), new), property))
}

/// A discriminator follows its property once no variant has the old name any more.
fn rename_discriminators(root: &mut Value, old: &str, new: &str) {
    let declares = |at: &str, name: &str| {
        let parts = describing_same_value(root, at);
        let mut parts = parts.iter().filter_map(|part| root.pointer(part));
        parts.any(|part| refs::target(part, root).unwrap_or(part)["properties"].get(name).is_some())
    };
    let renamed: Vec<_> = (walk::all(root).into_iter())
        .filter(|(at, schema)| {
            schema["discriminator"]["propertyName"] == old && !declares(at, old) && declares(at, new)
        })
        .map(|(at, _)| format!("{at}/discriminator/propertyName"))
        .collect();
    for at in renamed {
        root.pointer_mut(&at).into_iter().for_each(|name| *name = new.into());
    }
}

/// Takes a deleted property out of its object's lists of names, and drops the rules that depended on it.
fn forget_property(schema: &mut Map<String, Value>, name: &str) {
    let names = |list: &Value| list.as_array().is_some_and(|names| names.iter().any(|listed| listed == name));
    // Gives false if that leaves the list empty.
    let take_out = |list: &mut Value| {
        !names(list)
            || list.as_array_mut().is_some_and(|listed| {
                listed.retain(|listed| listed != name);
                !listed.is_empty()
            })
    };
    schema.retain(|keyword, value| match value {
        Value::Object(rules) if DEPENDENCIES.contains(&keyword.as_str()) && !rules.is_empty() => {
            rules.retain(|trigger, rule| trigger != name && take_out(rule));
            !rules.is_empty()
        }
        list => !NAME_LISTS.contains(&keyword.as_str()) || take_out(list),
    });
}

pub(crate) fn remove(root: &mut Value, at: &str, moves: &mut Moves) -> Result<(), Error> {
    let member = Member::at(root, at)?;
    let owner = keywords(root, &member.owner)?;
    let mut order = None;
    let emptied = match (owner.get_mut(&member.keyword), &member.name) {
        (Some(Value::Object(map)), Some(name)) => {
            map.shift_remove(name);
            map.is_empty() && member.keyword != "properties"
        }
        (Some(Value::Array(items)), Some(index)) => {
            let index: usize = index.parse().map_err(|_| gone(at))?;
            order = Some((0..items.len()).filter(|&kept| kept != index).collect::<Vec<_>>());
            items.remove(index);
            items.is_empty()
        }
        _ => true,
    };
    if emptied {
        owner.shift_remove(&member.keyword);
    }
    if let ("properties", Some(name)) = (member.keyword.as_str(), &member.name) {
        let whole = whole_object(root, &member.owner);
        let is_still_there = describing_same_value(root, &whole)
            .iter()
            .any(|part| root.pointer(part).is_some_and(|part| part["properties"].get(name).is_some()));
        forget_property(keywords(root, &member.owner)?, name);
        if !is_still_there {
            forget_property(keywords(root, &whole)?, name);
        }
    }
    if let Some(order) = order {
        // A reference to the removed item must be left dangling, or it would point at the next item.
        let removed = (at.to_owned(), pointer::join(&member.holder(), "removed"));
        moves.record(renumbering(&member.holder(), &order).into_iter().chain([removed]));
    }
    Ok(())
}

/// Moves a member to position `to` among its siblings. Returns its new pointer.
pub(crate) fn move_to(root: &mut Value, at: &str, to: usize, moves: &mut Moves) -> Result<String, Error> {
    let member = Member::at(root, at)?;
    let holder = member.holder();
    match (root.pointer_mut(&holder), member.name) {
        (Some(Value::Object(map)), Some(name)) => {
            let value = map.shift_remove(&name).ok_or_else(|| gone(at))?;
            map.shift_insert(to.min(map.len()), name, value);
            Ok(at.to_owned())
        }
        (Some(Value::Array(items)), Some(index)) => {
            let (from, to) = (index.parse().map_err(|_| gone(at))?, to.min(items.len() - 1));
            let mut order: Vec<_> = (0..items.len()).collect();
            names::move_item(items, from, to);
            names::move_item(&mut order, from, to);
            moves.record(renumbering(&holder, &order));
            Ok(pointer::join(&holder, to))
        }
        _ => Err(gone(at)),
    }
}

pub(crate) fn set_required(root: &mut Value, owner: &str, name: &str, required: bool) -> Result<(), Error> {
    if root.pointer(owner).is_some_and(|owner| crate::kind::is_required(owner, name)) == required {
        return Ok(());
    }
    let listed = list_under(root, owner, "required")?;
    if required {
        listed.push(name.into());
    } else {
        listed.retain(|listed| listed != name);
    }
    if listed.is_empty() {
        keywords(root, owner)?.shift_remove("required");
    }
    Ok(())
}

/// The moves of a list's items, where `order[new]` is the index that an item had before.
fn renumbering(holder: &str, order: &[usize]) -> Vec<(String, String)> {
    order
        .iter()
        .enumerate()
        .map(|(new, old)| (pointer::join(holder, old), pointer::join(holder, new)))
        .collect()
}

/// The schema that `owner` is a part of through `allOf`, or else `owner` itself.
fn whole_object(root: &Value, owner: &str) -> String {
    match Member::at(root, owner) {
        Ok(part) if part.keyword == "allOf" => whole_object(root, &part.owner),
        _ => owner.to_owned(),
    }
}

/// `owner`, and the schemas under its `anyOf`, `if` and the like, innermost first.
fn describing_same_value(root: &Value, owner: &str) -> Vec<String> {
    let children = root.pointer(owner).map(walk::children).unwrap_or_default();
    let in_place =
        children.iter().filter(|child| walk::IN_PLACE.contains(&child.keyword) && child.schema.is_object());
    in_place
        .flat_map(|child| describing_same_value(root, &child.pointer(owner)))
        .chain([owner.to_owned()])
        .collect()
}

/// Every list of property names in one schema.
fn name_lists(schema: &mut Map<String, Value>) -> impl Iterator<Item = &mut Vec<Value>> {
    let lists = schema.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        (keyword, names) if NAME_LISTS.contains(&keyword) => vec![names],
        (keyword, Value::Object(map)) if DEPENDENCIES.contains(&keyword) => map.values_mut().collect(),
        _ => Vec::new(),
    });
    lists.filter_map(Value::as_array_mut)
}
