//! The changes from one schema to another, in words. Whether they break a call is for [`proof`] to say.

use serde_json::Value;
use toolroom_json::{Json, names, pointer};
use toolroom_schema::{kind, refs, walk};

use super::{Difference, declared, proof, words};

pub(super) fn changes(old: &Value, new: &Value) -> Vec<Difference> {
    let mut comparison = Comparison { is_safe: proof::accepts_all(old, new), found: Vec::new() };
    comparison.compare(&refs::inline(old), &refs::inline(new), "");
    let Comparison { is_safe, mut found } = comparison;
    if !is_safe && !found.iter().any(|change| change.breaking) {
        found.push(Difference::at("", "It cannot be shown that the schema accepts all that it did", true));
    } else if found.is_empty() {
        let meaning = if proof::accepts_all(new, old) { "means the same" } else { "accepts all that it did" };
        found.push(Difference::at("", format!("The schema is laid out another way, and {meaning}"), false));
    }
    found
}

struct Comparison {
    /// Of the whole schema. If it is not, the blame goes to each change that is not safe by itself.
    is_safe: bool,
    found: Vec<Difference>,
}

impl Comparison {
    /// Whether a change to one keyword of `old`, or to one member of its `properties`, is to blame.
    fn is_to_blame(&self, old: &Value, change: impl FnOnce(&mut Value)) -> bool {
        !self.is_safe && {
            let mut changed = old.clone();
            change(&mut changed);
            !proof::accepts_all(old, &changed)
        }
    }

    fn compare(&mut self, old: &Value, new: &Value, at: &str) {
        if old == new {
            return;
        }
        if !old.is_object() || !new.is_object() {
            let breaking =
                self.is_to_blame(old, |schema| schema.clone_from(new)) || loses_parameters(old, new);
            return self.found.push(Difference::at(
                at,
                format!("The schema was `{old}`, and is `{new}`"),
                breaking,
            ));
        }
        let mut inner = self.compare_properties(old, new, at);
        for keyword in keys_of_either(old, new)
            .filter(|&keyword| keyword != "properties" && old.get(keyword) != new.get(keyword))
        {
            let (was, is, place) = (&old[keyword], &new[keyword], pointer::join(at, keyword));
            // Inside these, a schema that allows more can make the whole allow less.
            let is_opaque = ["not", "if"].contains(&keyword) || keyword == "oneOf" && !self.is_safe;
            match (walk::holds(keyword, was).filter(|_| !is_opaque), was, is) {
                _ if keyword == "required" => {
                    let is_added =
                        |name: &&str| new["properties"].get(name).is_none() && !kind::is_required(old, name);
                    for name in is.as_array().into_iter().flatten().filter_map(Value::as_str).filter(is_added)
                    {
                        self.found.push(Difference::at(
                            &place,
                            format!("`{name}` is now required"),
                            !self.is_safe,
                        ));
                    }
                }
                (Some(walk::Holds::One), _, Value::Object(_)) => inner.push((was, is, place)),
                (Some(_), Value::Array(was), Value::Array(is)) if was.len() == is.len() => {
                    let order =
                        if keyword.ends_with("Of") { counterparts(was, is) } else { (0..is.len()).collect() };
                    if !order.is_sorted() {
                        self.found.push(Difference::at(&place, format!("`{keyword}` changes order"), false));
                    }
                    let pair =
                        |(index, own): (usize, usize)| (&was[own], &is[index], pointer::join(&place, index));
                    inner.extend(order.into_iter().enumerate().map(pair));
                }
                _ => self.found.push(self.of_keyword(keyword, old, new, &place)),
            }
        }
        inner.into_iter().for_each(|(was, is, at)| self.compare(was, is, &at));
    }

    /// Gives the properties that both have, with their pointers.
    fn compare_properties<'a>(
        &mut self,
        old: &'a Value,
        new: &'a Value,
        at: &str,
    ) -> Vec<(&'a Value, &'a Value, String)> {
        let (was, is, mut shared) = (&old["properties"], &new["properties"], Vec::new());
        let (were_required, are_required) = (kind::required_names(old), kind::required_names(new));
        for name in keys_of_either(was, is) {
            let place = pointer::join(&format!("{at}/properties"), name);
            let is_required = are_required.contains(name);
            let (message, breaking) = match (was.get(name), is.get(name)) {
                (None, _) if is_required => ("is new, and required", !self.is_safe),
                (None, _) => {
                    let add = |schema: &mut Value| match &mut schema["properties"] {
                        Value::Object(all) => drop(all.insert(name.to_owned(), is[name].clone())),
                        other => *other = Value::from_iter([(name, is[name].clone())]),
                    };
                    ("is new", self.is_to_blame(old, add))
                }
                (_, None) => ("is gone", true),
                (Some(was), Some(is)) => {
                    shared.push((was, is, place.clone()));
                    match (were_required.contains(name), is_required) {
                        (false, true) => ("is now required", !self.is_safe),
                        (true, false) => ("is now optional", false),
                        _ => continue,
                    }
                }
            };
            self.found.push(Difference::at(&place, format!("`{name}` {message}"), breaking));
        }
        shared
    }

    fn of_keyword(&self, keyword: &str, old: &Value, new: &Value, place: &str) -> Difference {
        let (was, is) = (old.get(keyword), new.get(keyword));
        let change = |schema: &mut Value| match (schema.as_object_mut(), is) {
            (Some(keywords), Some(is)) => drop(keywords.insert(keyword.to_owned(), is.clone())),
            (Some(keywords), None) => drop(keywords.shift_remove(keyword)),
            (None, _) => {}
        };
        let alone = Value::from_iter(was.map(|was| (keyword, was.clone())));
        let breaking = self.is_to_blame(old, change) || loses_parameters(&alone, new);
        let mut difference = Difference::at(place, describe(keyword, was, is), breaking);
        if keyword == "description" {
            let [was, is] = [was, is].map(|text| text.and_then(Value::as_str).unwrap_or_default());
            difference.words = words::between(was, is);
        }
        difference
    }
}

fn keys_of_either<'a>(old: &'a Value, new: &'a Value) -> impl Iterator<Item = &'a str> {
    let keys =
        |value: &'a Value| value.as_object().into_iter().flat_map(|all| all.keys()).map(String::as_str);
    keys(new).chain(keys(old).filter(|key| new.get(key).is_none()))
}

fn loses_parameters(old: &Value, new: &Value) -> bool {
    let declared = declared::parameters(old);
    !declared.is_empty() && !declared.is_subset(&declared::parameters(new))
}

/// For each new option, the position of the old one that it stands for: the same one, or else the most alike.
fn counterparts(old: &[Value], new: &[Value]) -> Vec<usize> {
    let mut free: Vec<_> = (0..old.len()).collect();
    let mut take_same =
        |option: &Value| free.iter().position(|&index| old[index] == *option).map(|at| free.remove(at));
    let same: Vec<_> = new.iter().map(&mut take_same).collect();
    let mut take_alike = |option: &Value| {
        let likeness = |own: &Value| {
            let properties = option["properties"].as_object().into_iter().flatten();
            let shared = properties
                .filter_map(|(name, is)| own["properties"].get(name).map(|was| 1 + usize::from(was == is)));
            (own["type"] == option["type"], shared.sum::<usize>())
        };
        let best = (0..free.len()).rev().max_by_key(|&at| likeness(&old[free[at]]));
        best.map(|at| free.remove(at))
    };
    new.iter().zip(same).filter_map(|(option, same)| same.or_else(|| take_alike(option))).collect()
}

fn describe(keyword: &str, was: Option<&Value>, is: Option<&Value>) -> String {
    let short = |value: &Value| {
        Some(Json::from(value).spaced()).filter(|text| text.len() <= 40 && keyword != "description")
    };
    let lost = |from: &Value, to: &Value| -> Vec<_> {
        let is_kept = |value: &&Value| to.as_array().is_some_and(|all| all.contains(value));
        let values = from.as_array().into_iter().flatten().filter(|value| !is_kept(value));
        values.map(|value| Json::from(value).text_or_json()).collect()
    };
    match (was, is) {
        (Some(was), Some(is)) if keyword == "enum" => {
            let parts = [("loses", lost(was, is)), ("gains", lost(is, was))]
                .into_iter()
                .filter(|(_, values)| !values.is_empty());
            let parts: Vec<_> =
                parts.map(|(verb, values)| format!("{verb} {}", names::listed(&values))).collect();
            format!(
                "`enum` {}",
                if parts.is_empty() { "changes order".to_owned() } else { parts.join(", and ") }
            )
        }
        (Some(was), Some(is)) => short(was).zip(short(is)).map_or_else(
            || format!("`{keyword}` differs"),
            |(was, is)| format!("`{keyword}` was `{was}`, and is `{is}`"),
        ),
        (None, is) => format!(
            "`{keyword}` is new{}",
            is.and_then(short).map(|is| format!(": `{is}`")).unwrap_or_default()
        ),
        (_, None) => format!("`{keyword}` is gone"),
    }
}
