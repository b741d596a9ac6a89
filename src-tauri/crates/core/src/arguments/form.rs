//! A form for arguments, made from the schema and from what has been filled in so far.
//!
//! Only values that are present have fields below them, so a recursive schema gives a finite form.

use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use super::or_empty_object;
use crate::json::{Json, pointer};
use crate::schema::kind::{self, Kind};
use crate::schema::{outline, refs};

/// How many references and `allOf`s are followed to learn what one field is.
const MAX_HOPS: usize = 200;

/// One value in the form.
#[derive(Debug, Serialize, TS)]
pub struct Field {
    pointer: String,
    name: String,
    /// The name is the user's to choose, as in a map.
    renamable: bool,
    description: String,
    /// A format or a default, to show while the field is absent.
    hint: String,
    required: bool,
    nullable: bool,
    state: Presence,
    control: Control,
    /// JSON for this field when it is present and empty.
    blank: String,
    /// The forms that an `anyOf` or `oneOf` can take, and which one the value has.
    variants: Vec<Choice>,
    variant: usize,
}

/// Absent, null and empty are three different things on the wire.
#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Presence {
    Absent,
    Null,
    Present,
}

/// What to draw for a field.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Control {
    String {
        text: String,
    },
    /// A number, or any other value that is typed as JSON.
    Json {
        text: String,
    },
    Choice {
        options: Vec<Choice>,
        chosen: Option<String>,
    },
    /// `entry` is JSON for a new value, where the object takes keys of the user's choosing.
    Object {
        fields: Vec<Field>,
        entry: Option<String>,
    },
    List {
        items: Vec<Field>,
        item: String,
    },
}

/// Something to pick, and the JSON that picking it sets.
#[derive(Debug, Serialize, TS)]
pub struct Choice {
    label: String,
    json: String,
}

/// The form, unless the text is not JSON.
pub fn form(schema: &Value, arguments: &str) -> Option<Field> {
    let value = Json::parse(or_empty_object(arguments)).ok()?;
    Some(field(schema, schema, Some(&value), String::new()))
}

fn field(declared: &Value, root: &Value, value: Option<&Json>, at: String) -> Field {
    let outer = flatten(declared, root);
    let present = value.filter(|value| !value.is_null());
    let offered: Vec<_> = kind::variants(&outer).iter().filter(|variant| variant["type"] != "null").collect();
    let shapes: Vec<_> = offered.iter().map(|variant| with_variant(&outer, variant, root)).collect();
    // Variants that only say which of the object's fields are required are a rule, not a choice of form.
    let is_choice =
        offered.iter().any(|variant| variant.as_object().is_some_and(|v| v.keys().any(|k| k != "required")));
    let variant = present.map_or(0, |value| nearest(&shapes, value));
    let schema = shapes.get(variant).filter(|_| is_choice).unwrap_or(&outer);
    let choice = |(variant, shape): (&&Value, &Value)| Choice {
        label: label(variant, shape),
        json: telling_blank(shape, root).compact(),
    };
    Field {
        name: pointer::split(&at).map(|(_, name)| name).unwrap_or_default(),
        renamable: false,
        description: schema["description"].as_str().unwrap_or_default().to_owned(),
        hint: hint(schema),
        required: false,
        nullable: kind::is_nullable(&outer),
        state: match value {
            None => Presence::Absent,
            Some(Json::Null) => Presence::Null,
            Some(_) => Presence::Present,
        },
        control: control(schema, root, present, &at),
        blank: blank(schema).compact(),
        variants: if is_choice && shapes.len() > 1 {
            offered.iter().zip(&shapes).map(choice).collect()
        } else {
            Vec::new()
        },
        variant,
        pointer: at,
    }
}

fn control(schema: &Value, root: &Value, value: Option<&Json>, at: &str) -> Control {
    if let Some(options) = options(schema) {
        let choice = |json: Json| Choice { label: json.text_or_json(), json: json.compact() };
        return Control::Choice {
            options: options.into_iter().map(choice).collect(),
            chosen: value.map(Json::compact),
        };
    }
    let blank_of = |schema| telling_blank(&first_shape(schema, root), root).compact();
    match (Kind::of(schema), value) {
        (Kind::String, None | Some(Json::String(_))) => {
            Control::String { text: value.map_or("", Json::text).to_owned() }
        }
        (Kind::Object | Kind::Map, None | Some(Json::Object(_))) => {
            let others = &schema["additionalProperties"];
            let open = others.is_object()
                || *others == true
                || others.is_null() && schema.get("properties").is_none();
            let fields = value.map(|value| object_fields(schema, root, value, at)).unwrap_or_default();
            Control::Object { fields, entry: open.then(|| blank_of(others)) }
        }
        (Kind::List, None | Some(Json::Array(_))) => {
            let fixed = schema.get("prefixItems").unwrap_or(&schema["items"]);
            let schema_of = |index: usize| fixed.get(index).unwrap_or(&schema["items"]);
            let values = value.map_or(&[][..], Json::items);
            let item = |(index, item)| field(schema_of(index), root, Some(item), pointer::join(at, index));
            Control::List {
                items: values.iter().enumerate().map(item).collect(),
                item: blank_of(schema_of(values.len())),
            }
        }
        _ => Control::Json { text: value.map(typed_text).unwrap_or_default() },
    }
}

/// The text that `ArgumentEdit::SetJson` turns back into `value`.
fn typed_text(value: &Json) -> String {
    value.as_str().filter(|text| Json::parse(text).is_err()).map_or_else(|| value.spaced(), str::to_owned)
}

fn object_fields(schema: &Value, root: &Value, value: &Json, at: &str) -> Vec<Field> {
    let declared = schema["properties"].as_object().into_iter().flatten().map(|(name, property)| Field {
        required: kind::is_required(schema, name),
        ..field(property, root, value.get(name), pointer::join(at, name))
    });
    let others = value.members().iter().filter(|(name, _)| schema["properties"].get(name).is_none());
    let others = others.map(|(name, member)| Field {
        renamable: true,
        ..field(&schema["additionalProperties"], root, Some(member), pointer::join(at, name))
    });
    declared.chain(others).collect()
}

/// One schema with all that `schema` takes from its `$ref` and its `allOf`.
fn flatten(schema: &Value, root: &Value) -> Value {
    let mut merged = Map::new();
    let mut pending = vec![schema];
    for _ in 0..MAX_HOPS {
        let Some(next) = pending.pop() else { break };
        absorb(&mut merged, next);
        pending.extend(next["allOf"].as_array().into_iter().flatten().rev().chain(refs::target(next, root)));
    }
    merged.into()
}

/// Adds what `merged` does not say yet. Properties and required names accumulate.
fn absorb(merged: &mut Map<String, Value>, schema: &Value) {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), merged.get_mut(keyword), value) {
            ("$ref" | "allOf" | "$defs" | "definitions", ..) => {}
            ("properties", Some(Value::Object(own)), Value::Object(more)) => own.extend(more.clone()),
            ("required", Some(Value::Array(own)), Value::Array(more)) => own.extend(more.iter().cloned()),
            (_, None, _) => drop(merged.insert(keyword.clone(), value.clone())),
            _ => {}
        }
    }
}

fn with_variant(outer: &Value, variant: &Value, root: &Value) -> Value {
    let mut merged = outer.as_object().cloned().unwrap_or_default();
    merged.retain(|keyword, _| keyword != "anyOf" && keyword != "oneOf");
    absorb(&mut merged, &flatten(variant, root));
    merged.into()
}

fn first_shape(schema: &Value, root: &Value) -> Value {
    let outer = flatten(schema, root);
    kind::variants(&outer)
        .first()
        .map_or_else(|| outer.clone(), |variant| with_variant(&outer, variant, root))
}

/// The index of the shape that `value` is most like.
fn nearest(shapes: &[Value], value: &Json) -> usize {
    let plain = value.to_value();
    let likeness = |shape: &Value| {
        let is_option = |shape: &Value, value: &Json| options(shape).map(|options| options.contains(value));
        let members = value
            .members()
            .iter()
            .filter_map(|(name, member)| Some((shape["properties"].get(name)?, member)));
        let known: i64 = members
            .map(|(property, member)| if is_option(property, member) == Some(false) { -100 } else { 1 })
            .sum();
        let missing = shape["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|name| plain.get(name.as_str().unwrap_or_default()).is_none());
        let option = is_option(shape, value).map_or(0, |listed| if listed { 1 } else { -1 });
        (kind::admits(shape, &plain), option, known, -(missing.count() as i64))
    };
    shapes.iter().enumerate().rev().max_by_key(|(_, shape)| likeness(shape)).map_or(0, |(index, _)| index)
}

fn options(schema: &Value) -> Option<Vec<Json>> {
    match (schema.get("const"), schema["enum"].as_array(), Kind::of(schema)) {
        (Some(only), ..) => Some(vec![only.into()]),
        (_, Some(values), _) => {
            Some(values.iter().filter(|value| !value.is_null()).map(Json::from).collect())
        }
        (.., Kind::Boolean) => Some(vec![true.into(), false.into()]),
        _ => None,
    }
}

fn blank(schema: &Value) -> Json {
    options(schema).and_then(|options| options.into_iter().next()).unwrap_or_else(|| match Kind::of(schema) {
        Kind::Object | Kind::Map => Json::EMPTY,
        Kind::List => Json::Array(Vec::new()),
        Kind::Integer | Kind::Number => 0.into(),
        _ => "".into(),
    })
}

/// A blank that [`nearest`] can tell from its rivals: an object has its required fields.
fn telling_blank(schema: &Value, root: &Value) -> Json {
    let mut value = blank(schema);
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if value.is_object() && (kind::is_required(schema, name) || property.get("const").is_some()) {
            value.set(name, blank(&first_shape(property, root)));
        }
    }
    value
}

fn label(variant: &Value, shape: &Value) -> String {
    let properties = || shape["properties"].as_object().into_iter().flatten();
    let tag = shape.get("const").or_else(|| properties().find_map(|(_, property)| property.get("const")));
    let names: Vec<_> = properties().take(3).map(|(name, _)| name.as_str()).collect();
    (variant["title"].as_str().map(str::to_owned))
        .or_else(|| variant["$ref"].as_str().map(outline::target_name))
        .or_else(|| tag.map(|tag| Json::from(tag).text_or_json()))
        .or_else(|| (!names.is_empty()).then(|| format!("{{{}}}", names.join(", "))))
        .or_else(|| kind::types(shape).first().map(|name| (*name).to_owned()))
        .unwrap_or_else(|| "any".to_owned())
}

fn hint(schema: &Value) -> String {
    let default = schema.get("default").map(|value| format!("default {value}"));
    let shape = schema["format"].as_str().or(kind::types(schema).first().copied()).map(str::to_owned);
    shape.into_iter().chain(default).collect::<Vec<_>>().join(", ")
}
