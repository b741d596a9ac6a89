//! Turns a schema into types, which hold as much of it as Pydantic and Zod can express.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;
use toolroom_json::Json;
use toolroom_json::names::pascal_case;
use toolroom_schema::{kind, refs};

use super::identifier::Identifiers;

/// The keywords that constrain a value but have no place in a shape.
const UNCHECKED: [&str; 16] = [
    "not",
    "if",
    "uniqueItems",
    "contains",
    "prefixItems",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "unevaluatedProperties",
    "unevaluatedItems",
    "oneOf",
    "$dynamicRef",
];

pub(super) enum Shape {
    Any,
    Null,
    Boolean,
    Number {
        whole: bool,
        bounds: Bounds,
    },
    String(Bounds),
    Literals(Vec<Json>),
    List(Box<Shape>, Bounds),
    Map(Box<Shape>),
    Union(Vec<Shape>),
    /// An object, given by its position in [`Shapes::models`].
    Model(usize),
}

/// The constraints on a value, each with its keyword.
pub(super) type Bounds = Vec<(&'static str, Json)>;

/// An object with named fields.
#[derive(Default)]
pub(super) struct Model {
    pub(super) name: String,
    pub(super) fields: Vec<Field>,
    pub(super) closed: bool,
    /// Whether it contains itself, directly or through other models.
    pub(super) recursive: bool,
    /// Whether all its fields have been read.
    complete: bool,
}

pub(super) struct Field {
    pub(super) key: String,
    pub(super) shape: Shape,
    pub(super) is_required: bool,
    pub(super) description: Option<String>,
    pub(super) default: Option<Json>,
}

/// The models of one tool. The first is that of its arguments.
pub(super) struct Shapes<'a, 'r> {
    root: &'a Value,
    names: &'a mut Identifiers<'r>,
    pub(super) models: Vec<Model>,
    order: Vec<usize>,
    /// The position of each model, by the address of its schema.
    positions: HashMap<*const Value, usize>,
    /// The targets of the references that are being followed.
    following: Vec<&'a Value>,
    unchecked: BTreeSet<&'static str>,
}

impl<'a, 'r> Shapes<'a, 'r> {
    pub(super) fn of(tool: &str, root: &'a Value, names: &'a mut Identifiers<'r>) -> Self {
        let (models, order, positions, following, unchecked) = Default::default();
        let mut shapes = Self { root, names, models, order, positions, following, unchecked };
        shapes.model(root, &format!("{}Arguments", pascal_case(&tool.replace('.', "_"))));
        shapes
    }

    fn shape(&mut self, schema: &'a Value, name: &str) -> Shape {
        self.unchecked.extend(UNCHECKED.into_iter().filter(|keyword| schema.get(keyword).is_some()));
        let values =
            schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref));
        let only_part = schema["allOf"]
            .as_array()
            .filter(|parts| parts.len() == 1 && schema.get("properties").is_none())
            .map(|parts| &parts[0]);
        if let Some(target) = refs::target(schema, self.root).or(only_part) {
            // A cycle through a model ends at that model. A cycle through lists alone has to be cut here.
            if self.following.iter().any(|seen| std::ptr::eq(*seen, target))
                && target.get("properties").is_none()
            {
                self.unchecked.insert("$ref");
                return Shape::Any;
            }
            self.following.push(target);
            let own = schema["$ref"]
                .as_str()
                .and_then(|reference| reference.rsplit_once('/'))
                .map(|(_, last)| pascal_case(last));
            let shape = self.shape(target, own.as_deref().unwrap_or(name));
            self.following.pop();
            return shape;
        }
        let (types, variants) = (kind::types(schema), kind::variants(schema));
        let mut members: Vec<_> = match values {
            Some(values)
                if !values.is_empty()
                    && values.iter().all(|value| !value.is_object() && !value.is_array()) =>
            {
                return Shape::Literals(values.iter().map(Json::from).collect());
            }
            _ if !types.is_empty() => types.into_iter().map(|own| self.typed(schema, own, name)).collect(),
            _ if schema.get("properties").is_some() || schema.get("allOf").is_some() => {
                vec![self.typed(schema, "object", name)]
            }
            _ => return self.union(variants, name),
        };
        self.unchecked.extend(values.map(|_| "enum").into_iter().chain(schema.get("anyOf").map(|_| "anyOf")));
        if members.len() == 1 { members.remove(0) } else { Shape::Union(members) }
    }

    fn union(&mut self, variants: &'a [Value], name: &str) -> Shape {
        if variants.is_empty() {
            Shape::Any
        } else {
            Shape::Union(variants.iter().map(|variant| self.shape(variant, name)).collect())
        }
    }

    fn typed(&mut self, schema: &'a Value, own: &str, name: &str) -> Shape {
        let bounds = |keywords: &[&'static str]| {
            let is_sound = |keyword: &&&str| {
                if **keyword == "pattern" {
                    schema[**keyword].is_string()
                } else {
                    schema[**keyword].is_number()
                }
            };
            keywords.iter().filter(is_sound).map(|&keyword| (keyword, Json::from(&schema[keyword]))).collect()
        };
        match own {
            "null" => Shape::Null,
            "boolean" => Shape::Boolean,
            "integer" | "number" => Shape::Number {
                whole: own == "integer",
                bounds: bounds(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
            },
            "string" => Shape::String(bounds(&["minLength", "maxLength", "pattern"])),
            "array" => Shape::List(
                Box::new(self.shape(&schema["items"], &format!("{name}Item"))),
                bounds(&["minItems", "maxItems"]),
            ),
            "object"
                if schema.get("properties").is_none()
                    && schema.get("allOf").is_none()
                    && schema["additionalProperties"] != false =>
            {
                Shape::Map(Box::new(self.shape(&schema["additionalProperties"], &format!("{name}Value"))))
            }
            "object" => Shape::Model(self.model(schema, name)),
            _ => Shape::Any,
        }
    }

    fn model(&mut self, schema: &'a Value, name: &str) -> usize {
        if let Some(&known) = self.positions.get(&std::ptr::from_ref(schema)) {
            self.models[known].recursive |= !self.models[known].complete;
            return known;
        }
        let (position, name) = (self.models.len(), self.names.take(name, "Model"));
        self.positions.insert(schema, position);
        self.models.push(Model {
            name: name.clone(),
            closed: schema["additionalProperties"] == false,
            ..Model::default()
        });
        let lost = UNCHECKED.into_iter().chain(["anyOf"]).filter(|keyword| schema.get(keyword).is_some());
        self.unchecked.extend(
            lost.chain(
                schema["additionalProperties"]
                    .as_object()
                    .filter(|others| !others.is_empty())
                    .map(|_| "additionalProperties"),
            ),
        );
        let parts = std::iter::once(schema).chain(schema["allOf"].as_array().into_iter().flatten());
        let parts: Vec<_> =
            parts.flat_map(|part| std::iter::once(part).chain(refs::target(part, self.root))).collect();
        let required = parts.iter().filter_map(|part| part["required"].as_array()).flatten();
        let required: HashSet<_> = required.filter_map(Value::as_str).collect();
        let mut seen = HashSet::new();
        for (key, field) in parts.iter().flat_map(|part| part["properties"].as_object().into_iter().flatten())
        {
            if !seen.insert(key) {
                self.unchecked.insert("allOf");
                continue;
            }
            let shape =
                self.shape(field, &format!("{}{}", name.trim_end_matches("Arguments"), pascal_case(key)));
            self.models[position].fields.push(Field {
                key: key.clone(),
                shape,
                is_required: required.contains(key.as_str()),
                description: field["description"].as_str().map(str::to_owned),
                default: field.get("default").map(Json::from),
            });
        }
        self.models[position].complete = true;
        self.order.push(position);
        position
    }

    /// The models in the order in which they are declared, so that each follows those that it contains.
    pub(super) fn declared(&self) -> impl Iterator<Item = &Model> {
        self.order.iter().map(|&position| &self.models[position])
    }

    /// The text of a comment that names the keywords which the types leave unchecked.
    pub(super) fn caveat(&self) -> Option<String> {
        (!self.unchecked.is_empty()).then(|| {
            format!(
                "The schema also has rules that this does not check: {}.",
                Vec::from_iter(self.unchecked.clone()).join(", ")
            )
        })
    }
}
