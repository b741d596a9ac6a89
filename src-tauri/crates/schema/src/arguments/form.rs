//! A form for arguments, made from the schema and from what has been filled in so far.
//!
//! Only values that are present have fields below them, so a recursive schema gives a finite form.

use serde::Serialize;
use serde_json::{Map, Value};
use toolroom_json::{Json, pointer};

use super::or_empty_object;
use crate::kind::Kind;
use crate::row_ids::{RowId, RowIds};
use crate::{kind, outline, refs};

/// How many references and `allOf`s are followed to learn what one field is.
const MAX_HOPS: usize = 200;

/// One value in the form.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Field {
    id: RowId,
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
    /// The forms that an `anyOf` or `oneOf` can take.
    variants: Vec<Variant>,
    /// The index of the variant that the value is most like, which is the one that `control` is for.
    variant: usize,
}

/// Absent, null and empty are three different things on the wire.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Presence {
    Absent,
    Null,
    Present,
}

/// What to draw for a field.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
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
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Choice {
    label: String,
    json: String,
}

/// One of the forms that a field can take.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Variant {
    label: String,
    /// The JSON that picking it sets.
    json: String,
    /// What to draw if the user has picked this variant while the value is more like another. A value often
    /// cannot tell: `{}` fits many objects, and `1.` is a string until the next digit. It is absent for the
    /// nearest variant, and for one that cannot show the value.
    control: Option<Control>,
}

/// Builds the form. There is none while the text is not JSON.
pub fn form(schema: &Value, arguments: &str, ids: &RowIds) -> Option<Field> {
    let value = Json::parse(or_empty_object(arguments)).ok()?;
    Some(Form { root: schema, ids, offers_other_variants: true }.field(schema, Some(&value), String::new()))
}

/// Builds the fields of one form.
#[derive(Clone, Copy)]
struct Form<'a> {
    root: &'a Value,
    ids: &'a RowIds,
    /// Whether variants other than the nearest get controls. Those inside such a control do not, or nested
    /// unions would make the form grow exponentially.
    offers_other_variants: bool,
}

impl Form<'_> {
    fn field(self, declared: &Value, value: Option<&Json>, at: String) -> Field {
        let outer = flatten(declared, self.root);
        let present = value.filter(|value| !value.is_null());
        let mut offered: Vec<_> =
            kind::variants(&outer).iter().filter(|variant| variant["type"] != "null").collect();
        // Variants that only say which of the object's fields are required are a rule, not a choice of form.
        if !offered
            .iter()
            .any(|variant| variant.as_object().is_some_and(|v| v.keys().any(|k| k != "required")))
        {
            offered.clear();
        }
        let merged: Vec<_> =
            offered.iter().map(|variant| merged_with_variant(&outer, variant, self.root)).collect();
        let shown = present.map_or(0, |value| nearest(&merged, value));
        let schema = merged.get(shown).unwrap_or(&outer);
        let variant = |(index, schema): (usize, &Value)| Variant {
            label: label(offered[index], schema),
            json: distinctive_blank(schema, self.root).compact(),
            control: (self.offers_other_variants
                && index != shown
                && present.is_none_or(|value| can_show(schema, value)))
            .then(|| Self { offers_other_variants: false, ..self }.control(schema, present, &at)),
        };
        Field {
            id: self.ids.at(&at),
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
            control: self.control(schema, present, &at),
            blank: blank(schema).compact(),
            variants: merged.iter().enumerate().filter(|_| merged.len() > 1).map(variant).collect(),
            variant: shown,
            pointer: at,
        }
    }

    fn control(self, schema: &Value, value: Option<&Json>, at: &str) -> Control {
        if let Some(options) = options(schema) {
            let choice = |json: Json| Choice { label: json.text_or_json(), json: json.compact() };
            return Control::Choice {
                options: options.into_iter().map(choice).collect(),
                chosen: value.map(Json::compact),
            };
        }
        let blank_of = |schema| distinctive_blank(&first_variant(schema, self.root), self.root).compact();
        match (Kind::of(schema), value) {
            (Kind::String, None | Some(Json::String(_))) => {
                Control::String { text: value.map_or("", Json::text).to_owned() }
            }
            (Kind::Object | Kind::Map, None | Some(Json::Object(_))) => {
                let others = &schema["additionalProperties"];
                let open = others.is_object()
                    || *others == true
                    || others.is_null() && schema.get("properties").is_none();
                let fields = value.map(|value| self.object_fields(schema, value, at)).unwrap_or_default();
                Control::Object { fields, entry: open.then(|| blank_of(others)) }
            }
            (Kind::List, None | Some(Json::Array(_))) => {
                let fixed = schema.get("prefixItems").unwrap_or(&schema["items"]);
                let schema_of = |index: usize| fixed.get(index).unwrap_or(&schema["items"]);
                let values = value.map_or(&[][..], Json::items);
                let item = |(index, item)| self.field(schema_of(index), Some(item), pointer::join(at, index));
                Control::List {
                    items: values.iter().enumerate().map(item).collect(),
                    item: blank_of(schema_of(values.len())),
                }
            }
            _ => Control::Json { text: value.map(typed_text).unwrap_or_default() },
        }
    }

    fn object_fields(self, schema: &Value, value: &Json, at: &str) -> Vec<Field> {
        let required = kind::required_names(schema);
        let declared = schema["properties"].as_object().into_iter().flatten().map(|(name, property)| Field {
            required: required.contains(name.as_str()),
            ..self.field(property, value.get(name), pointer::join(at, name))
        });
        let others = value.members().iter().filter(|(name, _)| schema["properties"].get(name).is_none());
        let others = others.map(|(name, member)| Field {
            renamable: true,
            ..self.field(&schema["additionalProperties"], Some(member), pointer::join(at, name))
        });
        declared.chain(others).collect()
    }
}

/// Whether the control for `schema` can show `value`. A number's can also show a number that is half typed.
fn can_show(schema: &Value, value: &Json) -> bool {
    let is_half_typed =
        |text: &str| Json::parse(text).is_err() && text.chars().all(|c| "0123456789+-.eE".contains(c));
    match (options(schema), Kind::of(schema)) {
        (Some(options), _) => options.contains(value),
        (_, Kind::Integer | Kind::Number) if value.as_str().is_some_and(is_half_typed) => true,
        _ => kind::admits(schema, &value.to_value()) && !has_wrong_tag(schema, value),
    }
}

/// Whether a member of `value` differs from the `const` by which `schema` is told from other variants.
fn has_wrong_tag(schema: &Value, value: &Json) -> bool {
    let differs = |(name, member): &(String, Json)| {
        schema["properties"][name].get("const").is_some_and(|tag| Json::from(tag) != *member)
    };
    value.members().iter().any(differs)
}

/// The text that `ArgumentEdit::SetJson` turns back into `value`.
fn typed_text(value: &Json) -> String {
    value.as_str().filter(|text| Json::parse(text).is_err()).map_or_else(|| value.spaced(), str::to_owned)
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

fn merged_with_variant(outer: &Value, variant: &Value, root: &Value) -> Value {
    let mut merged = outer.as_object().cloned().unwrap_or_default();
    merged.retain(|keyword, _| keyword != "anyOf" && keyword != "oneOf");
    absorb(&mut merged, &flatten(variant, root));
    merged.into()
}

fn first_variant(schema: &Value, root: &Value) -> Value {
    let outer = flatten(schema, root);
    kind::variants(&outer)
        .first()
        .map_or_else(|| outer.clone(), |variant| merged_with_variant(&outer, variant, root))
}

/// The index of the variant that `value` is most like.
fn nearest(merged: &[Value], value: &Json) -> usize {
    let plain = value.to_value();
    let likeness = |schema: &Value| {
        let is_option = |schema: &Value, value: &Json| options(schema).map(|options| options.contains(value));
        let members = value
            .members()
            .iter()
            .filter_map(|(name, member)| Some((schema["properties"].get(name)?, member)));
        let known: i64 = members
            .map(|(property, member)| if is_option(property, member) == Some(false) { -100 } else { 1 })
            .sum();
        let missing = schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|name| plain.get(name.as_str().unwrap_or_default()).is_none());
        let option = is_option(schema, value).map_or(0, |listed| if listed { 1 } else { -1 });
        (kind::admits(schema, &plain), option, known, -(missing.count() as i64))
    };
    merged.iter().enumerate().rev().max_by_key(|(_, schema)| likeness(schema)).map_or(0, |(index, _)| index)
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

/// An empty value by which [`nearest`] can recognise this variant. For an object, it has the required fields.
fn distinctive_blank(schema: &Value, root: &Value) -> Json {
    let mut value = blank(schema);
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if value.is_object() && (kind::is_required(schema, name) || property.get("const").is_some()) {
            value.set(name, blank(&first_variant(property, root)));
        }
    }
    value
}

fn label(variant: &Value, schema: &Value) -> String {
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let tag = schema.get("const").or_else(|| properties().find_map(|(_, property)| property.get("const")));
    let names: Vec<_> = properties().take(3).map(|(name, _)| name.as_str()).collect();
    (variant["title"].as_str().map(str::to_owned))
        .or_else(|| variant["$ref"].as_str().map(outline::target_name))
        .or_else(|| tag.map(|tag| Json::from(tag).text_or_json()))
        .or_else(|| (!names.is_empty()).then(|| format!("{{{}}}", names.join(", "))))
        .or_else(|| kind::types(schema).first().map(|name| (*name).to_owned()))
        .unwrap_or_else(|| "any".to_owned())
}

fn hint(schema: &Value) -> String {
    let default = schema.get("default").map(|value| format!("default {value}"));
    let format = schema["format"].as_str().or(kind::types(schema).first().copied()).map(str::to_owned);
    format.into_iter().chain(default).collect::<Vec<_>>().join(", ")
}
