//! A schema as ordered rows of text, which is how it reaches the visual editor.
//!
//! Every key of the schema is visible in a row: as its type, its description, a chip or a child.

use serde::Serialize;
use serde_json::Value;
use toolroom_json::pointer;

use crate::keyword::{self, Input};
use crate::kind::{self, Kind};
use crate::row_ids::{RowId, RowIds, WithId};
use crate::{refs, walk};

/// One subschema.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Row {
    id: RowId,
    pointer: String,
    /// The keyword that it hangs under, such as `properties` or `items`. Empty at the root.
    keyword: String,
    /// Its name or index there, if the keyword holds several.
    name: Option<String>,
    kind: Kind,
    /// For a reference, the name of its target.
    target: Option<String>,
    nullable: bool,
    /// This is absent for anything but a property.
    required: Option<bool>,
    description: String,
    chips: Vec<Chip>,
    children: Vec<Row>,
}

/// A keyword that is edited in place.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Chip {
    keyword: String,
    /// One value, or for `enum` and `examples` each of them.
    values: Vec<WithId<String>>,
    list: bool,
}

pub fn outline(root: &Value, ids: &RowIds) -> Row {
    row(root, root, String::new(), ids)
}

fn row(schema: &Value, root: &Value, at: String, ids: &RowIds) -> Row {
    let kind = Kind::of(schema);
    let required = kind::required_names(schema);
    let child = |child: walk::Child| Row {
        required: child
            .name
            .as_ref()
            .filter(|_| child.keyword == "properties")
            .map(|name| required.contains(name.as_str())),
        keyword: child.keyword.to_owned(),
        name: child.name.clone(),
        ..row(child.schema, root, child.pointer(&at), ids)
    };
    let chips = schema
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| !shown_elsewhere(name, value, schema, kind));
    Row {
        id: ids.at(&at),
        keyword: String::new(),
        name: None,
        kind,
        target: schema["$ref"].as_str().map(target_name),
        nullable: kind != Kind::Null && kind::is_nullable(schema),
        required: None,
        description: schema["description"].as_str().unwrap_or_default().to_owned(),
        chips: chips
            .map(|(name, value)| {
                let wanted = keyword::value_schema(name, schema, root);
                chip(name, value, &wanted, ids.inside(&pointer::join(&at, name)))
            })
            .collect(),
        children: walk::children(schema).into_iter().map(child).collect(),
        pointer: at,
    }
}

fn shown_elsewhere(keyword: &str, value: &Value, schema: &Value, kind: Kind) -> bool {
    let is_property =
        |name: &Value| name.as_str().is_some_and(|name| schema["properties"].get(name).is_some());
    match keyword {
        "type" => kind.type_name().is_some(),
        "description" => value.is_string(),
        "$ref" => value.as_str().and_then(refs::to_pointer).is_some(),
        "required" => value.as_array().is_some_and(|names| names.iter().all(is_property)),
        _ => walk::holds(keyword, value).is_some(),
    }
}

fn chip(keyword: &str, value: &Value, wanted: &Value, ids: &RowIds) -> Chip {
    let listed = value.as_array().filter(|_| keyword::input(keyword) == Some(Input::Values));
    let values = listed.map_or(std::slice::from_ref(value), Vec::as_slice);
    Chip {
        keyword: keyword.to_owned(),
        values: ids.label(values.iter().map(|value| keyword::show(value, wanted))),
        list: listed.is_some(),
    }
}

pub(crate) fn target_name(reference: &str) -> String {
    match refs::to_pointer(reference) {
        Some(target) => {
            pointer::split(&target).map_or_else(|| "the whole schema".to_owned(), |(_, name)| name)
        }
        None => reference.to_owned(),
    }
}
