//! JSON Schema that is written out, in a document or as a mapping in code.

use serde_json::{Map, Value, json};
use toolroom_json::splice::Splices;
use toolroom_schema::walk::{Holds, holds};

use super::openapi::{self, Version};
use super::{At, Layer, Place, Refusal, Stated, Walk, shape};
use crate::write_back::code::syntax::{Entry, Key, Kind, Language};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};

/// Beside a reference, these take the place of what its target says. Other keywords would add to it.
const ANNOTATIONS: [&str; 5] = ["description", "title", "default", "examples", "deprecated"];

pub(super) fn walk<'w>(walk: &mut Walk<'w>, holder: &Found, at: &At<'w>) {
    walk_for(walk, holder, at, None);
}

/// With `only`, the tool takes no other keywords from the mapping.
pub(super) fn walk_for<'w>(
    walk: &mut Walk<'w>,
    holder: &Found,
    at: &At<'w>,
    only: Option<&'static [&'static str]>,
) {
    let program = walk.program;
    walk.add(at, Mapping { holder: holder.clone(), openapi: walk.openapi, only });
    let mut same = Vec::new();
    for entry in holder.entries() {
        let value = holder.at(&entry.value);
        let Some(keyword) = program.word(holder, &entry.key) else {
            same.extend(matches!(entry.key, Key::Spread).then_some(value));
            continue;
        };
        let Some(target) = program.only(&value) else { continue };
        let like = if matches!(target.kind, Kind::Sequence(_)) { json!([]) } else { json!({}) };
        match holds(&keyword, &like).filter(|_| only.is_none_or(|only| only.contains(&&*keyword))) {
            Some(Holds::One) => at.below(&[&keyword]).iter().for_each(|inner| walk.schema(&value, inner)),
            Some(Holds::List) if !target.has_spread() => {
                for (index, option) in target.positional().iter().enumerate() {
                    at.below(&[&keyword, &index.to_string()])
                        .iter()
                        .for_each(|inner| walk.schema(option, inner));
                }
            }
            Some(Holds::Map) => {
                if target.is_mapping() {
                    walk.add(
                        at,
                        Members { holder: target, keyword: keyword.to_string(), openapi: walk.openapi },
                    );
                }
                for shape::Property { name, value, detours } in shape::with_detour(program, &value) {
                    at.below(&[&keyword, &name])
                        .into_iter()
                        .for_each(|inner| walk.schema(&value, &inner.with(detours.clone())));
                }
            }
            _ => {}
        }
    }
    same.iter().rev().for_each(|spread| walk.spread(spread, at));
    // Importing puts the target of an OpenAPI document's reference in its place.
    if let Some(target) = openapi::target(program, holder).filter(|_| walk.openapi.is_some())
        && let Some(inside) = walk.inside(at)
    {
        walk.visit(&target, &inside, |walk| walk_for(walk, &target, &inside, only));
    }
}

/// TypeBox takes a schema's keywords as its last argument.
pub(super) fn type_box<'w>(walk: &mut Walk<'w>, call: &Found, at: &At<'w>) {
    let (name, arguments) = (walk.program.name_of(call), call.positional());
    let options =
        arguments.iter().skip(usize::from(["Object", "Array", "Optional"].contains(&&*name))).next_back();
    options
        .filter(|options| options.is_mapping())
        .into_iter()
        .for_each(|options| self::walk(walk, options, at));
    match (&*name, arguments.first()) {
        ("Object", Some(properties)) => shape::walk(walk, properties, at, false),
        ("Array", Some(items)) => at.below(&["items"]).iter().for_each(|inner| walk.schema(items, inner)),
        ("Optional", Some(inner)) => walk.spread(inner, at),
        _ => {}
    }
}

struct Mapping {
    holder: Found,
    openapi: Option<Version>,
    only: Option<&'static [&'static str]>,
}

impl Mapping {
    fn deals_with(&self, keyword: &Keyword) -> bool {
        self.only.is_none_or(|only| only.contains(&&*keyword.name))
    }

    fn values(&self, program: &Program, keywords: &[&str]) -> Map<String, Value> {
        keywords
            .iter()
            .filter_map(|&keyword| Some((keyword.to_owned(), program.data(&self.holder.own(keyword)?)?)))
            .collect()
    }

    fn require(&self, program: &Program, edit: &Edit, name: &str) -> Result<Splices, Refusal> {
        let (printer, own) = (program.printer(&self.holder), self.holder.own("required"));
        let has_property = self
            .holder
            .own("properties")
            .is_some_and(|all| shape::properties(program, &all).iter().any(|one| one.name == name));
        let listed = match program.get(&self.holder, "required").map(|list| program.data(&list)) {
            _ if edit.new.is_some() && !has_property => return Err(None),
            None => Vec::new(),
            Some(Some(Value::Array(names))) => names,
            Some(_) => return Err(Some("The list of required parameters is built when the code runs")),
        };
        let wanted = edit.required_after(listed.clone());
        let position = |all: &[Value]| all.iter().position(|own| own == name);
        let list = own.filter(|list| matches!(list.kind, Kind::Sequence(_)) && !list.has_spread());
        Ok(match (list, wanted) {
            // OpenAPI 3.0 allows no empty list here.
            (_, Some(all)) if all.is_empty() && self.openapi.is_some() => printer.set("required", None),
            (Some(list), Some(all)) => match (position(&listed), position(&all)) {
                (Some(index), _) => program.printer(&list).remove(index),
                (_, index) => program.printer(&list).insert_value(index.ok_or(None)?, None, &name.into()),
            },
            (_, all) => printer.set("required", all.map(Value::from).as_ref()),
        })
    }
}

impl Layer for Mapping {
    fn place(&self) -> Place {
        Place::within(&self.holder, "{}")
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated> {
        let spelling = openapi::spelling(self.openapi, &keyword.name);
        match &keyword.member {
            _ if !self.deals_with(keyword) => None,
            Some(name) if keyword.name == "required" => {
                let names = program.data(&self.holder.own("required")?);
                names
                    .is_none_or(|names| names.as_array().is_some_and(|all| all.iter().any(|own| own == name)))
                    .then_some(Stated::Unreadable)
            }
            Some(_) => None,
            None if spelling.is_empty() => Stated::of(program, keyword, self.holder.own(&keyword.name)?),
            None => openapi::as_imported(self.values(program, spelling))
                .shift_remove(&keyword.name)
                .map(Stated::Value),
        }
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (printer, keyword) = (program.printer(&self.holder), &*edit.keyword.name);
        let own = self.holder.position(keyword).map(|index| &self.holder.entries()[index]);
        let has_anchor = |own: &Entry| {
            program
                .text(self.holder.file)
                .get(own.range.start..own.value.range.start)
                .is_some_and(|gap| gap.contains('&'))
        };
        if self.holder.language == Language::Yaml
            && !edit.keyword.is_description()
            && edit.keyword.name != "properties"
            && own.is_some_and(has_anchor)
        {
            return Err(Some("The value has an anchor, by which others may take it"));
        }
        let is_own = own.is_some();
        if self.holder.position("$ref").is_some() && self.openapi.is_some() && !is_own {
            let is_allowed =
                ANNOTATIONS.contains(&keyword) || edit.old.is_none() && edit.keyword.is_constraint();
            if self.openapi != Some(Version::Current) || !is_allowed {
                return Err(None);
            }
        }
        if !self.deals_with(&edit.keyword)
            || printer.is_struct() && !["description", "pattern", "format"].contains(&keyword)
        {
            return Err(None);
        }
        let spelling = openapi::spelling(self.openapi, keyword);
        match (&edit.keyword.member, &edit.new) {
            (Some(name), _) if keyword == "required" => self.require(program, edit, name),
            (Some(name), Some(new))
                if !is_own && !self.holder.has_spread() && self.holder.position("allOf").is_none() =>
            {
                Ok(printer.set(keyword, Some(&json!({name: openapi::spelt(self.openapi, new)?}))))
            }
            (Some(_), _) => Err(None),
            (None, new) => {
                // One keyword may be spelt with two here. Each step sets one of them.
                let mut all = openapi::as_imported(self.values(program, spelling));
                all.retain(|own, _| own != keyword && edit.schema.get(own).is_some());
                all.extend(new.clone().map(|new| (keyword.to_owned(), new)));
                let (now, wanted) =
                    (self.values(program, spelling), openapi::spelt(self.openapi, &all.into())?);
                let next = spelling
                    .iter()
                    .copied()
                    .find(|&word| now.get(word) != wanted.get(word))
                    .unwrap_or(keyword);
                Ok(printer.set(next, wanted.get(next)))
            }
        }
    }
}

/// The mapping under `properties` or `$defs`.
struct Members {
    holder: Found,
    keyword: String,
    openapi: Option<Version>,
}

impl Layer for Members {
    fn place(&self) -> Place {
        Place::of(&self.holder)
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated> {
        let name = keyword.member.as_ref().filter(|_| keyword.name == self.keyword)?;
        program.get(&self.holder, name).map(|_| Stated::Unreadable)
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let printer = program.printer(&self.holder);
        let name = edit.keyword.member.as_ref().filter(|_| edit.keyword.name == self.keyword).ok_or(None)?;
        let Some(new) = &edit.new else {
            let shared = Some("The parameter comes from a mapping that is spread in");
            return self.holder.position(name).map(|index| printer.remove(index)).ok_or(shared);
        };
        let is_typed = printer.is_struct()
            || program.source(&self.holder).split('{').next().is_some_and(|own| own.contains("Schema"));
        if is_typed {
            return Err(None);
        }
        let after = edit.earlier_members().filter_map(|earlier| self.holder.position(earlier)).max();
        let count = after
            .map_or(if self.holder.has_spread() { self.holder.entries().len() } else { 0 }, |last| last + 1);
        Ok(printer.insert_value(count, Some(name), &openapi::spelt(self.openapi, new)?))
    }
}
