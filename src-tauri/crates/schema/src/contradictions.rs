//! Finds the parts of a schema that no value can satisfy.
//!
//! It reports only what is certain. Whether a schema can be satisfied is too hard to decide in general, so a schema
//! without a finding may still be empty.

use serde_json::{Map, Value};
use toolroom_json::{pointer, same_value};

use crate::kind::{self, TYPES};
use crate::{Finding, refs, walk};

/// For each size that a schema can bound: its two keywords, and what they count.
const SIZES: [(&str, &str, &str); 4] = [
    ("minLength", "maxLength", "string"),
    ("minItems", "maxItems", "list"),
    ("minProperties", "maxProperties", "object"),
    ("minContains", "maxContains", "list"),
];

/// This bounds the work on a schema whose references fan out.
const MOST_PARTS: usize = 32;

/// An error for each subschema that nothing satisfies, and a warning for each `enum` with only some impossible values.
pub fn findings(root: &Value) -> Vec<Finding> {
    let (mut found, mut pending) = (Vec::new(), vec![(String::new(), root)]);
    while let Some((at, schema)) = pending.pop() {
        // A condition that never holds is no fault in the arguments.
        let children =
            walk::children(schema).into_iter().filter(|child| !matches!(child.keyword, "not" | "if"));
        pending.extend(children.rev().map(|child| (child.pointer(&at), child.schema)));
        let whole = Conjunction::of(schema, root);
        // A part's own contradiction is reported where that part stands.
        let is_inherited = || {
            whole.parts[1..]
                .iter()
                .any(|part| Conjunction { parts: vec![*part], root }.contradiction().is_some())
        };
        if let Some((keyword, message)) = whole.contradiction() {
            let at = if schema.get(keyword).is_some() { pointer::join(&at, keyword) } else { at };
            found.extend((!is_inherited()).then(|| Finding::error("unsatisfiable", &at, message)));
        } else if let Some(value) = listed(schema).into_iter().flatten().find(|value| !whole.admits(value)) {
            let message = format!("`{value}` is in the `enum`, and the rest of the schema forbids it");
            found.push(Finding::warning("unsatisfiable", &pointer::join(&at, "enum"), message));
        }
    }
    found
}

/// The keyword at fault, and why.
type Contradiction = (&'static str, String);

/// The schemas that one value must all satisfy: one, with its `allOf` and the targets of their references.
struct Conjunction<'a> {
    parts: Vec<&'a Value>,
    root: &'a Value,
}

fn listed(schema: &Value) -> Option<&[Value]> {
    schema["enum"].as_array().map(Vec::as_slice)
}

impl<'a> Conjunction<'a> {
    fn of(schema: &'a Value, root: &'a Value) -> Self {
        Self { parts: Vec::new(), root }.and(schema)
    }

    fn and(mut self, schema: &'a Value) -> Self {
        let mut pending = vec![schema];
        while let Some(part) = pending.pop().filter(|_| self.parts.len() < MOST_PARTS) {
            if !self.parts.iter().any(|known| std::ptr::eq(*known, part)) {
                self.parts.push(part);
                pending.extend(
                    part["allOf"].as_array().into_iter().flatten().chain(refs::target(part, self.root)),
                );
            }
        }
        self
    }

    fn values(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    fn greatest(&self, keyword: &'static str) -> Option<f64> {
        self.values(keyword).filter_map(Value::as_f64).reduce(f64::max)
    }

    fn least(&self, keyword: &'static str) -> Option<f64> {
        self.values(keyword).filter_map(Value::as_f64).reduce(f64::min)
    }

    /// Whether each part's `type` lets a value of this type through. A misspelt type is another rule's business.
    fn allows(&self, name: &str) -> bool {
        self.parts.iter().map(|part| kind::types(part)).all(|types| {
            types.is_empty()
                || types
                    .iter()
                    .any(|own| *own == name || *own == "number" && name == "integer" || !TYPES.contains(own))
        })
    }

    fn contradiction(&self) -> Option<Contradiction> {
        self.in_one_value()
            .or_else(|| self.in_variants())
            .or_else(|| self.in_lists())
            .or_else(|| self.in_objects())
    }

    fn in_one_value(&self) -> Option<Contradiction> {
        self.in_types().or_else(|| self.in_range()).or_else(|| self.in_sizes()).or_else(|| self.in_values())
    }

    fn in_types(&self) -> Option<Contradiction> {
        (self.parts.len() > 1 && !TYPES.iter().any(|name| self.allows(name)))
            .then(|| ("type", "No value has all the types that this schema asks for".to_owned()))
    }

    fn in_range(&self) -> Option<Contradiction> {
        let bound = |keyword, value: Option<f64>| Some((keyword, value?));
        let lower = ["minimum", "exclusiveMinimum"].map(|keyword| bound(keyword, self.greatest(keyword)));
        let upper = ["maximum", "exclusiveMaximum"].map(|keyword| bound(keyword, self.least(keyword)));
        for ((from, low), (to, high)) in lower
            .into_iter()
            .flatten()
            .flat_map(|low| upper.into_iter().flatten().map(move |high| (low, high)))
        {
            // If some number fits, then one of these does, and it can be tested exactly.
            let step = self.greatest("multipleOf").filter(|step| step.fract() == 0.0 && *step > 0.0);
            let step = step.or((!self.allows("number")).then_some(1.0)).filter(|_| low.abs() < 1e15);
            let candidates = match step {
                Some(step) => [(low / step).ceil() * step, ((low / step).ceil() + 1.0) * step],
                None => [low, low.midpoint(high)],
            };
            let fits = |n: f64| {
                (n > low || n == low && from == "minimum") && (n < high || n == high && to == "maximum")
            };
            if self.allows("integer") && !candidates.into_iter().any(fits) {
                let what = match step {
                    None => "number".to_owned(),
                    Some(1.0) => "integer".to_owned(),
                    Some(step) => format!("multiple of {step}"),
                };
                return Some((from, format!("No {what} fits both `{from}: {low}` and `{to}: {high}`")));
            }
        }
        None
    }

    fn in_sizes(&self) -> Option<Contradiction> {
        SIZES.into_iter().find_map(|(from, to, what)| {
            let (low, high) = (self.greatest(from)?, self.least(to)?);
            (low > high).then(|| (from, format!("No {what} fits both `{from}: {low}` and `{to}: {high}`")))
        })
    }

    fn in_values(&self) -> Option<Contradiction> {
        let in_enums = |value: &Value| {
            self.parts
                .iter()
                .filter_map(|part| listed(part))
                .all(|all| all.iter().any(|one| same_value(one, value)))
                && self.values("const").all(|only| same_value(only, value))
        };
        if let Some(only) = self.values("const").next() {
            return (!self.admits(only) || !in_enums(only)).then(|| {
                ("const", format!("The value must be `{only}`, which the rest of the schema forbids"))
            });
        }
        let values = self.parts.iter().find_map(|part| listed(part))?;
        let message = match values.first() {
            None => "This choice has no values yet, so nothing can match it".to_owned(),
            Some(_) if values.iter().any(|value| self.admits(value) && in_enums(value)) => return None,
            Some(first) if !self.allows(kind::type_of(first)) => {
                format!(
                    "No value of the `enum` fits the `type`: `{first}` is {}",
                    kind::in_words(kind::type_of(first))
                )
            }
            Some(_) => "No value of the `enum` fits the rest of the schema".to_owned(),
        };
        Some(("enum", message))
    }

    /// Whether the types and the bounds let `value` through.
    fn admits(&self, value: &Value) -> bool {
        let within = |size: f64, from, to| {
            self.greatest(from).is_none_or(|low| size >= low)
                && self.least(to).is_none_or(|high| size <= high)
        };
        let is_sized = match (value, value.as_f64()) {
            (_, Some(n)) => {
                within(n, "minimum", "maximum")
                    && self.greatest("exclusiveMinimum").is_none_or(|low| n > low)
                    && self.least("exclusiveMaximum").is_none_or(|high| n < high)
            }
            (Value::String(text), _) => within(text.chars().count() as f64, "minLength", "maxLength"),
            (Value::Array(items), _) => within(items.len() as f64, "minItems", "maxItems"),
            _ => true,
        };
        let is_openapi_null = value.is_null() && self.values("nullable").any(|flag| *flag == true);
        is_openapi_null || is_sized && self.allows(kind::type_of(value))
    }

    fn in_variants(&self) -> Option<Contradiction> {
        let fails_alone = |variant| Conjunction::of(variant, self.root).in_one_value().is_some();
        let fails_here =
            |variant| Self { parts: self.parts.clone(), ..*self }.and(variant).in_one_value().is_some();
        ["anyOf", "oneOf"].into_iter().find_map(|keyword| {
            let variants = self.parts.first()?[keyword].as_array().filter(|variants| !variants.is_empty())?;
            let has_twin = |one: &Value| variants.iter().filter(|other| *other == one).nth(1).is_some();
            if keyword == "oneOf" && variants.iter().all(has_twin) {
                return Some((
                    keyword,
                    "Each variant is there twice, so no value fits exactly one".to_owned(),
                ));
            }
            (variants.iter().all(fails_here) && !variants.iter().all(fails_alone))
                .then(|| (keyword, "No variant agrees with the keywords beside it".to_owned()))
        })
    }

    fn in_lists(&self) -> Option<Contradiction> {
        let least = self.greatest("minItems")?;
        let is_unique = self.values("uniqueItems").any(|flag| *flag == true);
        let room = |part: &&Value| match (&part["items"], part["prefixItems"].as_array()) {
            (Value::Bool(false), first) => Some(first.map_or(0, Vec::len)),
            (Value::Array(first), _) => (part["additionalItems"] == false).then_some(first.len()),
            (items, None) => listed(items).filter(|_| is_unique).map(<[_]>::len),
            _ => None,
        };
        let most = self.parts.iter().filter_map(room).min()?;
        (least > most as f64).then(|| {
            ("minItems", format!("It needs {least} items, and the rest of the schema allows {most}"))
        })
    }

    fn in_objects(&self) -> Option<Contradiction> {
        let mut required: Vec<_> =
            self.values("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
        required.sort_unstable();
        required.dedup();
        if let Some(most) = self.least("maxProperties").filter(|most| required.len() as f64 > *most) {
            return Some((
                "required",
                format!("{} properties are required, and `maxProperties` is {most}", required.len()),
            ));
        }
        let is_closed =
            |part: &Value| part["additionalProperties"] == false && part.get("patternProperties").is_none();
        required.into_iter().find_map(|name| {
            let why = self.parts.iter().find_map(|part| match part["properties"].get(name) {
                None => is_closed(part).then_some("`additionalProperties: false` forbids it"),
                Some(schema) if forbids_all(schema) => Some("its schema allows no value"),
                Some(schema) => self.is_endless(schema).then_some("it holds this object again, without end"),
            })?;
            Some(("required", format!("`{name}` is required, and {why}")))
        })
    }

    /// Whether a required property is this very object, which can be nothing else.
    fn is_endless(&self, property: &Value) -> bool {
        refs::target(property, self.root)
            .is_some_and(|target| std::ptr::eq(target, self.parts[0]) && target["type"] == "object")
    }
}

fn forbids_all(schema: &Value) -> bool {
    *schema == false || schema["not"] == true || schema["not"].as_object().is_some_and(Map::is_empty)
}
