//! Shows that a new schema accepts every call that an old one did.
//!
//! Each keyword of the new schema is a demand, which something in the old one must be seen to meet. Whatever is not
//! seen counts against the change, so "no" may be wrong and "yes" may not.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::Value;
use toolroom_json::same_value;
use toolroom_schema::{refs, walk};

use super::declared::{self, IN_PLACE, Part};
use super::subschema::{
    ANY, ARRAY, BOOLEAN, NULL, NUMBER, OBJECT, STRING, Subschema, Types, matches, type_of,
};

/// Keywords that speak to the model or to a program, and judge no arguments.
const WORDING: [&str; 14] = [
    "description",
    "title",
    "default",
    "examples",
    "example",
    "$comment",
    "deprecated",
    "format",
    "propertyOrdering",
    "readOnly",
    "writeOnly",
    "contentEncoding",
    "contentMediaType",
    "discriminator",
];
/// Unions and references can multiply, so a proof is given up after so many steps, or at this depth.
const MOST_STEPS: usize = 2_000_000;
const DEEPEST: usize = 300;

/// Whether every call that `old` accepts, with the members that it provides for, is shown to fit `new`.
pub(super) fn accepts_all(old: &Value, new: &Value) -> bool {
    let mut proof = Proof { old, path: Vec::new(), open: Vec::new(), steps: 0, depth: 0 };
    without_wording(old) == without_wording(new)
        || has_plain_references(old)
            && has_plain_references(new)
            && proof.covers(Subschema::root(old), Subschema::root(new), ANY)
}

fn is_wording(keyword: &str) -> bool {
    WORDING.contains(&keyword) || keyword.starts_with("x-")
}

fn without_wording(schema: &Value) -> Value {
    let mut schema = schema.clone();
    walk::each_mut(&mut schema, &mut |schema| {
        if let Some(keywords) = schema.as_object_mut() {
            keywords.retain(|keyword, _| !is_wording(keyword));
        }
    });
    schema
}

/// Whether each reference means the same wherever it stands, and however it was reached.
fn has_plain_references(root: &Value) -> bool {
    let all = walk::all(root);
    let has = |keyword, skipped| all.iter().skip(skipped).any(|(_, schema)| schema.get(keyword).is_some());
    !(has("$dynamicRef", 0) || has("$recursiveRef", 0) || has("$id", 1) && has("$ref", 0))
}

struct Proof<'a> {
    old: &'a Value,
    /// From the arguments to the value in question.
    path: Vec<Part<'a>>,
    /// The claims that are being shown, each with the length of its path.
    open: Vec<(*const Value, *const Value, Types, usize)>,
    steps: usize,
    depth: usize,
}

/// Whether one schema's own keywords meet a demand, for values of these types.
type Test<'t, 'a> = &'t dyn Fn(&mut Proof<'a>, Subschema<'a>, Types) -> bool;

impl<'a> Proof<'a> {
    /// Whether each value of these types that fits `old` fits `new`.
    fn covers(&mut self, old: Subschema<'a>, new: Subschema<'a>, types: Types) -> bool {
        let claim = (std::ptr::from_ref(old.value), std::ptr::from_ref(new.value), types, self.path.len());
        // A claim may rest on itself for a part of the value, since values end.
        if let Some(open) =
            self.open.iter().rfind(|open| (open.0, open.1, open.2) == (claim.0, claim.1, types))
        {
            return open.3 < claim.3;
        }
        self.open.push(claim);
        let is_shown = self.has_types(old, new, types)
            && new.keywords().all(|(keyword, value)| self.meets(old, new, keyword, value, types));
        self.open.pop();
        is_shown
    }

    fn is_equivalent(&mut self, a: Subschema<'a>, b: Subschema<'a>, types: Types) -> bool {
        self.covers(a, b, types) && self.covers(b, a, types)
    }

    fn covers_part(&mut self, part: Part<'a>, old: Subschema<'a>, new: Subschema<'a>) -> bool {
        self.path.push(part);
        let is_shown = self.covers(old, new, ANY);
        self.path.pop();
        is_shown
    }

    /// Whether `test` holds of `old`, of a schema that it includes, or of all its options.
    fn shows(&mut self, old: Subschema<'a>, types: Types, test: Test<'_, 'a>) -> bool {
        let types = types & old.types();
        self.steps += 1;
        if types == 0 || self.steps > MOST_STEPS || self.depth > DEEPEST {
            return types == 0;
        }
        self.depth += 1;
        let is_shown =
            old.target().into_iter().chain(old.list("allOf")).any(|one| self.shows(one, types, test))
                || [old.list("anyOf"), old.list("oneOf")].into_iter().any(|options| {
                    !options.is_empty() && options.into_iter().all(|option| self.shows(option, types, test))
                })
                || test(self, old, types);
        self.depth -= 1;
        is_shown
    }

    fn has_types(&mut self, old: Subschema<'a>, new: Subschema<'a>, types: Types) -> bool {
        let allowed = if new.get("type").is_some() || *new.value == false { new.types() } else { ANY };
        // The validator ignores `nullable`, but a host that speaks OpenAPI does not.
        let loses_null =
            old.value["nullable"] == true && new.value["nullable"] != true && allowed & NULL == 0;
        !loses_null && self.shows(old, types & !allowed, &|_, _, _| false)
    }

    fn meets(
        &mut self,
        old: Subschema<'a>,
        new: Subschema<'a>,
        keyword: &'a str,
        value: &'a Value,
        types: Types,
    ) -> bool {
        let types = types & judged_by(keyword);
        match keyword {
            _ if is_wording(keyword) => true,
            // These are judged with another keyword, or judge nothing.
            "type" | "nullable" | "then" | "else" | "minContains" | "maxContains" | "additionalItems" => true,
            "$schema" | "$id" | "$anchor" | "$defs" | "definitions" => true,
            "$ref" => match new.target() {
                Some(target) => self.covers(old, target, types),
                None => self.shows(old, types, &|_, old, _| {
                    old.get(keyword) == Some(value) && old.target().is_none()
                }),
            },
            "allOf" => new.list(keyword).into_iter().all(|one| self.covers(old, one, types)),
            "anyOf" => self.fits_an_option(old, &new.list(keyword), types),
            "oneOf" => {
                let options = new.list(keyword);
                are_exclusive(&options) && self.fits_an_option(old, &options, types)
                    || self.shows(old, types, &|proof, old, types| {
                        proof.are_same(old.list(keyword), &options, types)
                    })
            }
            "not" => self.shows(old, types, &|proof, old, types| {
                old.get(keyword).is_some() && proof.covers(new.child(keyword), old.child(keyword), types)
            }),
            "if" => {
                let branches = ["then", "else"];
                self.shows(old, types, &|proof, old, types| {
                    old.get(keyword).is_some()
                        && proof.is_equivalent(old.child(keyword), new.child(keyword), types)
                        && branches
                            .iter()
                            .all(|branch| proof.covers(old.child(branch), new.child(branch), types))
                }) || branches.iter().all(|branch| self.covers(old, new.child(branch), types))
            }
            "required" => value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .all(|name| self.shows(old, types, &|_, old, _| old.requires(name))),
            "properties" => new.map(keyword).all(|(name, wanted)| {
                self.shows(old, types, &|proof, old, _| {
                    old.of_member(name)
                        .into_iter()
                        .any(|own| proof.covers_part(Part::Member(name), own, wanted))
                }) || !declared::provides_for(self.old, &self.path, name)
            }),
            _ => self
                .shows(old, types, &|proof, old, types| proof.has_keyword(old, new, keyword, value, types)),
        }
    }

    fn fits_an_option(&mut self, old: Subschema<'a>, options: &[Subschema<'a>], types: Types) -> bool {
        self.shows(old, types, &|proof, old, types| {
            let mut fits = |types| options.iter().any(|&option| proof.covers(old, option, types));
            let mut each_type = (0..Types::BITS).map(|bit| types & (1 << bit)).filter(|&one| one != 0);
            fits(types) || types.count_ones() > 1 && each_type.all(fits)
        })
    }

    /// Whether two lists have equivalent schemas, in any order.
    fn are_same(&mut self, mut old: Vec<Subschema<'a>>, new: &[Subschema<'a>], types: Types) -> bool {
        old.len() == new.len()
            && !new.is_empty()
            && new.iter().all(|&wanted| {
                let twin = old.iter().position(|&own| self.is_equivalent(own, wanted, types));
                twin.map(|index| old.remove(index)).is_some()
            })
    }

    /// Whether the keywords of `old` itself meet one of `new`.
    fn has_keyword(
        &mut self,
        old: Subschema<'a>,
        new: Subschema<'a>,
        keyword: &str,
        value: &'a Value,
        types: Types,
    ) -> bool {
        let (wanted, others) = (new.inner(value), old.child("additionalProperties"));
        match keyword {
            "const" => has_only(old, std::slice::from_ref(value), types),
            "enum" => value.as_array().is_some_and(|allowed| has_only(old, allowed, types)),
            "patternProperties" => {
                new.map(keyword).all(|(pattern, wanted)| match old.named(keyword, pattern) {
                    Some(own) => self.covers_part(Part::AnyMember, own, wanted),
                    None => {
                        let named =
                            old.map("properties").filter(|(name, _)| matches(pattern, name) != Some(false));
                        let mut all = named.chain(old.map(keyword)).map(|(_, own)| own).chain([others]);
                        all.all(|own| self.covers_part(Part::AnyMember, own, wanted))
                    }
                })
            }
            "additionalProperties" => {
                let is_additional = |name: &str| {
                    new.named("properties", name).is_none()
                        && new
                            .map("patternProperties")
                            .all(|(pattern, _)| matches(pattern, name) != Some(true))
                };
                let named = old.map("properties").filter(|(name, _)| is_additional(name));
                let patterned = old
                    .map("patternProperties")
                    .filter(|(pattern, _)| new.named("patternProperties", pattern).is_none());
                let mut all = named.chain(patterned).map(|(_, own)| own).chain([others]);
                all.all(|own| self.covers_part(Part::AnyMember, own, wanted))
            }
            "propertyNames" => self.covers(old.child(keyword), wanted, STRING),
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                new.map(keyword).all(|(name, needed)| match (old.named(keyword, name), needed.value) {
                    (Some(own), Value::Array(names)) => {
                        own.value.as_array().is_some_and(|own| names.iter().all(|name| own.contains(name)))
                    }
                    (Some(own), _) => self.covers(own, needed, types),
                    (None, _) => false,
                })
            }
            "prefixItems" | "items" => {
                let ((own, own_rest), (first, rest)) = (old.items(), new.items());
                // With both keywords, `items` answers for all.
                keyword == "prefixItems" && new.get("items").is_some_and(|items| !items.is_array())
                    || (0..=own.len().max(first.len())).all(|index| {
                        self.covers_part(
                            Part::Item,
                            *own.get(index).unwrap_or(&own_rest),
                            *first.get(index).unwrap_or(&rest),
                        )
                    })
            }
            "contains" => {
                let count = |schema: Subschema, keyword| schema.get(keyword).and_then(Value::as_f64);
                old.get(keyword).is_some()
                    && self.covers_part(Part::Item, old.child(keyword), wanted)
                    && count(old, "minContains").unwrap_or(1.0) >= count(new, "minContains").unwrap_or(1.0)
                    && count(new, "maxContains").is_none_or(|most| {
                        count(old, "maxContains").is_some_and(|own| own <= most)
                            && self.covers_part(Part::Item, wanted, old.child(keyword))
                    })
            }
            "unevaluatedProperties" | "unevaluatedItems" => {
                let part = if keyword == "unevaluatedItems" { Part::Item } else { Part::AnyMember };
                *value == true
                    || evaluates_as_much(old, new) && self.covers_part(part, old.child(keyword), wanted)
            }
            _ => has_bound(old, new, keyword, value),
        }
    }
}

/// The types of value that a keyword can refuse.
fn judged_by(keyword: &str) -> Types {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => NUMBER,
        "minLength" | "maxLength" | "pattern" => STRING,
        "items" | "contains" => ARRAY,
        "properties" | "required" | "propertyNames" => OBJECT,
        "dependentRequired" | "dependentSchemas" | "dependencies" => OBJECT,
        _ if keyword.ends_with("Items") => ARRAY,
        _ if keyword.ends_with("Properties") => OBJECT,
        _ => ANY,
    }
}

/// Whether each value of these types that `old` can take is among the `allowed`.
fn has_only(old: Subschema, allowed: &[Value], types: Types) -> bool {
    let few = [Value::Null, true.into(), false.into()];
    let Some(values) = old.values().or((types & !(NULL | BOOLEAN) == 0).then_some(&few[..])) else {
        return false;
    };
    let words: HashSet<_> = allowed.iter().filter_map(Value::as_str).collect();
    values.iter().filter(|value| type_of(value) & types != 0).all(|value| match value.as_str() {
        Some(word) => words.contains(word),
        None => allowed.iter().any(|other| same_value(value, other)),
    })
}

/// For a keyword that holds no schema. One that is not known here must be as it was.
fn has_bound(old: Subschema, new: Subschema, keyword: &str, value: &Value) -> bool {
    let is_lower = keyword.starts_with("min") || keyword == "exclusiveMinimum";
    let (inclusive, exclusive) =
        if is_lower { ("minimum", "exclusiveMinimum") } else { ("maximum", "exclusiveMaximum") };
    // How much tighter the old bound under `own` is.
    let tighter = |own: &str, bound: &Value| {
        let order = compare(old.get(own)?, bound)?;
        Some(if is_lower { order } else { order.reverse() })
    };
    let is_within = |own, bound| tighter(own, bound).is_some_and(Ordering::is_ge);
    match (keyword, value) {
        ("uniqueItems" | "exclusiveMinimum" | "exclusiveMaximum", Value::Bool(false)) => true,
        // In draft 4 this is a flag on the other bound.
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(true)) => {
            old.get(keyword) == Some(value)
                && new.get(inclusive).is_none_or(|bound| is_within(inclusive, bound))
        }
        ("exclusiveMinimum" | "exclusiveMaximum", _) => {
            is_within(exclusive, value) || tighter(inclusive, value) == Some(Ordering::Greater)
        }
        ("minimum" | "maximum", _) => is_within(inclusive, value) || is_within(exclusive, value),
        ("minLength" | "minItems" | "minProperties", _) => *value == 0 || is_within(keyword, value),
        ("maxLength" | "maxItems" | "maxProperties", _) => is_within(keyword, value),
        ("multipleOf", _) if let Some(divisor) = value.as_u64() => {
            old.get(keyword).and_then(Value::as_u64).and_then(|own| own.checked_rem(divisor)) == Some(0)
                || old.get(keyword).is_some_and(|own| same_value(own, value))
        }
        _ => old.get(keyword).is_some_and(|own| same_value(own, value)),
    }
}

fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a.as_number()?.as_i128(), b.as_number()?.as_i128()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

/// Whether no value fits two of the options, because their types differ, or their values, or those of a member.
fn are_exclusive(options: &[Subschema]) -> bool {
    let resolved = |schema| Subschema::target(schema).unwrap_or(schema);
    let differ = |a: Subschema, b: Subschema| {
        let is_apart = |(a, b): (&[Value], &[Value])| !a.iter().any(|a| b.iter().any(|b| same_value(a, b)));
        a.types() & b.types() == 0 || a.values().zip(b.values()).is_some_and(is_apart)
    };
    let options: Vec<_> = options.iter().copied().map(resolved).collect();
    options.iter().enumerate().all(|(index, &a)| {
        options[..index].iter().all(|&b| {
            let is_tag = |(name, own)| {
                (a.requires(name) || b.requires(name))
                    && b.named("properties", name).is_some_and(|other| differ(resolved(own), resolved(other)))
            };
            differ(a, b) || a.types() & b.types() == OBJECT && a.map("properties").any(is_tag)
        })
    })
}

/// Whether `new` evaluates each member and item that `old` does. That depends on nearly all that is beside
/// `unevaluatedProperties`, so only the own `properties` may have changed.
fn evaluates_as_much(old: Subschema, new: Subschema) -> bool {
    let own = ["$ref", "dependencies", "patternProperties", "additionalProperties"];
    let of_items = ["items", "prefixItems", "additionalItems", "contains"];
    let evaluating = |schema: Subschema| -> Value {
        let keywords = IN_PLACE.iter().chain(&own).chain(&of_items);
        keywords.filter_map(|&keyword| Some((keyword, schema.get(keyword)?.clone()))).collect()
    };
    let (mut pending, mut seen) = (vec![[evaluating(old), evaluating(new)]], HashSet::new());
    while let Some([was, is]) = pending.pop() {
        if without_wording(&was) != without_wording(&is) {
            return false;
        }
        for (_, schema) in walk::all(&was) {
            if schema["$ref"].as_str().is_some_and(|reference| seen.insert(reference.to_owned())) {
                pending.push(
                    [old, new].map(|side| refs::target(schema, side.root).cloned().unwrap_or_default()),
                );
            }
        }
    }
    old.map("properties").all(|(name, _)| new.named("properties", name).is_some())
}
