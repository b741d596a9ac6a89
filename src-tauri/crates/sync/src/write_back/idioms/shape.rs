//! The properties of an object, through spreads and zod's ways of building one object from another.

use std::rc::Rc;

use toolroom_json::splice::Splices;

use super::{At, Layer, Layers, Place, Refusal, Role, Stated, Walk, zod};
use crate::write_back::code::literal::line_end;
use crate::write_back::code::print::{indent_at, is_identifier, starts_line};
use crate::write_back::code::syntax::{Key, Kind, Language};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};

/// After these, a zod object has the same parameters' schemas, and can be extended without a loss.
const KEEPING: [&str; 9] =
    ["extend", "merge", "pick", "omit", "strict", "passthrough", "strip", "loose", "catchall"];

#[derive(Clone)]
pub(super) struct Property {
    pub(super) name: String,
    pub(super) value: Found,
    /// The outermost comes first.
    pub(super) detours: Layers,
}

/// Gives something that is shared an expression of its own, with the same meaning.
enum Detour {
    /// `{ ...shared }`
    Spread(Found),
    /// `Shared.extend({})`
    Extend(Found),
    /// `name: shared.name`, after so many entries of a mapping.
    Restate { holder: Found, after: usize, from: String, name: String },
}

impl Layer for Detour {
    fn place(&self) -> Place {
        match self {
            Self::Spread(shared) | Self::Extend(shared) => Place::within(shared, "..."),
            Self::Restate { holder, name, .. } => Place::within(holder, name),
        }
    }

    fn role(&self) -> Role {
        Role::Detour
    }

    fn stated(&self, _: &Program, _: &Keyword) -> Option<Stated> {
        None
    }

    fn write(&self, program: &Program, _: &Edit) -> Result<Splices, Refusal> {
        let new_line = |node: &Found, at: usize| {
            let text = program.text(node.file);
            [line_end(text), indent_at(text, at)].concat()
        };
        Ok(match self {
            Self::Spread(shared) if shared.language == Language::Python => {
                program.printer(shared).wrap("{**", "}")
            }
            Self::Spread(shared) => program.printer(shared).wrap("{ ...", " }"),
            Self::Extend(shared) => program
                .printer(shared)
                .wrap("", &format!(".extend({{{}}})", new_line(shared, shared.range.start))),
            Self::Restate { holder, after, from, name } => {
                let printer = program.printer(holder);
                let value = match holder.language == Language::JavaScript && is_identifier(name) {
                    true => format!("{from}.{name}"),
                    false => format!("{from}[{}]", printer.string(name)),
                };
                // The entry brings its own comma, so that several can be added at one byte.
                let (text, entry) = (program.text(holder.file), printer.entry(name, &value));
                let (at, code) = match after.checked_sub(1).map(|before| &holder.entries()[before].range) {
                    Some(before) if starts_line(text, before.start) => {
                        (before.end, format!(",{}{entry}", new_line(holder, before.start)))
                    }
                    Some(before) => (before.end, format!(", {entry}")),
                    None => {
                        let line = new_line(holder, holder.range.start);
                        (
                            holder.range.start + 1,
                            format!("{line}{}{entry},", if line.ends_with('\t') { "\t" } else { "  " }),
                        )
                    }
                };
                Splices::one(at..at, code)
            }
        })
    }
}

/// Whether it names something that is defined elsewhere, and can be written twice.
fn is_reference(program: &Program, found: &Found) -> bool {
    matches!(found.language, Language::Python | Language::JavaScript)
        && match &found.kind {
            Kind::Name(_) | Kind::Member(..) | Kind::Index(..) => true,
            Kind::Call(..) => !program.source(found).contains('\n') && program.step(found).len() == 1,
            _ => false,
        }
}

/// The zod object of which this is `.shape`.
fn shape_of(program: &Program, found: &Found) -> Option<Found> {
    found
        .member()
        .filter(|(_, name)| name == "shape" && program.step(found).is_empty())
        .map(|(object, _)| object)
}

/// The detour for a reference to a mapping.
pub(super) fn spreading(program: &Program, found: &Found) -> Option<Rc<dyn Layer>> {
    let is_mapping = || {
        program.only(found).is_some_and(|target| target.is_mapping() || shape_of(program, &target).is_some())
    };
    (is_reference(program, found) && is_mapping()).then(|| Rc::new(Detour::Spread(found.clone())) as _)
}

/// Whether its keys are the names of parameters, as in `{ port: z.string() }`, and not JSON Schema's keywords.
pub(super) fn is_shape(program: &Program, found: &Found) -> bool {
    let is_keyword = |word: &str| program.get(found, word).is_some_and(|value| !zod::is_zod(program, &value));
    let has_type = || {
        program.get(found, "type").and_then(|name| program.data(&name)).is_some_and(|name| !name.is_object())
    };
    let spreads_call = || {
        let mut spread = found.entries().iter().filter(|entry| matches!(entry.key, Key::Spread));
        spread.any(|entry| {
            program.only(&found.at(&entry.value)).is_some_and(|one| one.callee().is_some())
                && properties(program, &found.at(&entry.value)).is_empty()
        })
    };
    shape_of(program, found).is_some()
        || found.is_mapping()
            && !has_type()
            && !["properties", "anyOf", "oneOf", "allOf", "$ref"].into_iter().any(is_keyword)
            && (!spreads_call()
                || properties(program, found).iter().any(|one| zod::is_zod(program, &one.value)))
}

/// One step as [`Program::step`] takes it, or else to a property of a zod object.
pub(super) fn behind(program: &Program, found: &Found) -> Vec<Found> {
    let next = program.step(found);
    let key = match &found.kind {
        Kind::Index(object, _) => {
            found.positional().first().and_then(|key| program.string(key)).map(|key| (found.at(object), key))
        }
        _ => found.member(),
    };
    match key.filter(|_| next.is_empty() && found.language == Language::JavaScript) {
        Some((object, key)) => properties(program, &object)
            .into_iter()
            .filter(|one| one.name == key)
            .map(|one| one.value)
            .collect(),
        None => next,
    }
}

/// `is_zod` says that the properties can only be zod's schemas.
pub(super) fn walk<'w>(walk: &mut Walk<'w>, found: &Found, at: &At<'w>, is_zod: bool) {
    let all = properties(walk.program, found);
    let is_zod = is_zod || all.iter().any(|one| zod::is_zod(walk.program, &one.value));
    for Property { name, value, detours } in all {
        match at.property(&name).map(|inner| inner.with(detours)) {
            Some(inner) if is_zod => zod::walk(walk, &value, &inner),
            Some(inner) => walk.schema(&value, &inner),
            None => {}
        }
    }
}

/// Of a mapping or a zod object. Where a name comes twice, the later counts.
pub(super) fn properties(program: &Program, found: &Found) -> Vec<Property> {
    program.bounded(|| match (&found.kind, shape_of(program, found)) {
        (Kind::Mapping(_), _) => of_mapping(program, found),
        (_, Some(object)) => properties(program, &object),
        _ => match zod::Link::of(program, found) {
            Some(link) => of_link(program, &link),
            None => {
                // A name that several branches of a condition have is none's for certain.
                let all: Vec<_> =
                    behind(program, found).iter().flat_map(|one| properties(program, one)).collect();
                let is_alone =
                    |one: &&Property| all.iter().filter(|other| other.name == one.name).count() == 1;
                all.iter().filter(is_alone).cloned().collect()
            }
        },
    })
}

fn of_mapping(program: &Program, holder: &Found) -> Vec<Property> {
    let mut all = Vec::new();
    for (index, entry) in holder.entries().iter().enumerate() {
        let value = holder.at(&entry.value);
        let more = match program.word(holder, &entry.key) {
            Some(name) => vec![Property { name: name.into_owned(), value, detours: Vec::new() }],
            None if !matches!(entry.key, Key::Spread) => continue,
            None if is_reference(program, &value) && program.resolve(&value).len() == 1 => {
                restated(properties(program, &value), holder, index + 1, program.source(&value))
            }
            None => properties(program, &value),
        };
        overlay(&mut all, more);
    }
    all
}

fn of_link(program: &Program, link: &zod::Link) -> Vec<Property> {
    let argument = link.call.positional().into_iter().next();
    let of_argument = || argument.iter().flat_map(|argument| with_detour(program, argument)).collect();
    let Some(receiver) = &link.receiver else {
        return if ["object", "strictObject", "looseObject"].contains(&&*link.name) {
            of_argument()
        } else {
            Vec::new()
        };
    };
    let mut all = match argument
        .as_ref()
        .filter(|shape| link.name == "extend" && shape.is_mapping() && is_extensible(program, receiver))
    {
        Some(shape) => {
            let from = format!("{}.shape", program.source(receiver));
            restated(properties(program, receiver), shape, shape.entries().len(), &from)
        }
        None => with_detour(program, receiver),
    };
    let is_named = |one: &Property| {
        argument
            .as_ref()
            .and_then(|mask| program.only(mask))
            .is_some_and(|mask| program.get(&mask, &one.name).is_some())
    };
    match &*link.name {
        "extend" | "safeExtend" | "merge" => overlay(&mut all, of_argument()),
        "pick" => all.retain(is_named),
        "omit" => all.retain(|one| !is_named(one)),
        "array" | "or" | "and" => all.clear(),
        _ => {}
    }
    all
}

/// Its properties, which can be given a place of their own here if it is a reference.
pub(super) fn with_detour(program: &Program, found: &Found) -> Vec<Property> {
    let detour = spreading(program, found).or_else(|| extending(program, found));
    let with =
        |one: Property| Property { detours: detour.iter().cloned().chain(one.detours).collect(), ..one };
    properties(program, found).into_iter().map(with).collect()
}

/// The detour for a reference to a zod object.
pub(super) fn extending(program: &Program, found: &Found) -> Option<Rc<dyn Layer>> {
    is_extensible(program, found).then(|| Rc::new(Detour::Extend(found.clone())) as _)
}

fn is_extensible(program: &Program, found: &Found) -> bool {
    let keeps = |link: &zod::Link| match link.receiver {
        Some(_) => KEEPING.contains(&&*link.name),
        None => link.name.to_lowercase().ends_with("object"),
    };
    is_reference(program, found)
        && zod::all_links(program, found).is_some_and(|links| links.iter().all(keeps))
}

fn restated(mut all: Vec<Property>, holder: &Found, after: usize, from: &str) -> Vec<Property> {
    for Property { name, detours, .. } in &mut all {
        detours.insert(
            0,
            Rc::new(Detour::Restate {
                holder: holder.clone(),
                after,
                from: from.to_owned(),
                name: name.clone(),
            }),
        );
    }
    all
}

fn overlay(all: &mut Vec<Property>, more: Vec<Property>) {
    all.retain(|one| !more.iter().any(|other| other.name == one.name));
    all.extend(more);
}
