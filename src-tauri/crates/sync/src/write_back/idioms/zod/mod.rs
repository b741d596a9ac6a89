//! Walks zod's chains of calls, and divides them among the subschemas that they give.

mod chain;

use self::chain::Chain;
use super::{At, Walk, shape};
use crate::write_back::code::syntax::{Kind, Language};
use crate::write_back::code::{Found, Program};

/// One call of a chain.
#[derive(Clone)]
pub(super) struct Link {
    pub(super) name: String,
    pub(super) call: Found,
    /// What starts a chain, such as `z.string()`, has none.
    pub(super) receiver: Option<Found>,
}

impl Link {
    pub(super) fn of(program: &Program, call: &Found) -> Option<Self> {
        let callee = call.callee().filter(|_| call.language == Language::JavaScript)?;
        let name = program.name_of(&callee);
        let receiver = match callee.member() {
            _ if name == "toJSONSchema" => return None,
            Some((object, _)) if is_library(program, &object) => None,
            Some((object, _)) if program.step(call).is_empty() => Some(object),
            None if is_imported(program, &callee) == Some(true) => None,
            _ => return None,
        };
        Some(Self { name, call: call.clone(), receiver })
    }
}

/// There is no answer if it is not imported from a package. `zod/mini` has no methods.
fn is_imported(program: &Program, found: &Found) -> Option<bool> {
    let Kind::Import(module, _) = &program.only(found)?.kind else { return None };
    module.split('/').any(|part| part == "zod").then(|| !module.contains("mini"))
}

fn is_library(program: &Program, found: &Found) -> bool {
    // Bundlers number their names, and call zod's exports by the last of these.
    let names = ["z", "zod", "coerce", "iso", "external_exports"];
    let is_named = || names.contains(&program.name_of(found).trim_end_matches(|c: char| c.is_ascii_digit()));
    found.callee().is_none() && is_imported(program, found).unwrap_or_else(is_named)
}

/// The calls of one expression, the last first, up to and with one of `ends`. With them is what the first is called on.
fn links(program: &Program, found: &Found, ends: &[&str]) -> (Vec<Link>, Option<Found>) {
    let (mut links, mut base) = (Vec::<Link>::new(), Some(found.clone()));
    while let Some(link) = base.as_ref().and_then(|base| Link::of(program, base)) {
        let is_end = ends.contains(&&*link.name);
        base = links.push_mut(link).receiver.clone();
        if is_end {
            break;
        }
    }
    (links, base)
}

/// Also those of the schemas that it is built from. There are none if the chain's start cannot be found.
pub(super) fn all_links(program: &Program, found: &Found) -> Option<Vec<Link>> {
    let (own, base) = links(program, found, &[]);
    let Some(base) = base else { return Some(own) };
    let [next] = &shape::behind(program, &base)[..] else { return None };
    Some([own, program.bounded(|| all_links(program, next))?].concat())
}

pub(crate) fn is_zod(program: &Program, found: &Found) -> bool {
    let (own, base) = links(program, found, &[]);
    let is_behind =
        |base| program.bounded(|| shape::behind(program, &base).iter().any(|next| is_zod(program, next)));
    found.language == Language::JavaScript
        && (own.iter().any(|link| link.name == "describe") || base.is_none_or(is_behind))
}

pub(super) fn walk<'w>(walk: &mut Walk<'w>, found: &Found, at: &At<'w>) {
    walk.visit(found, at, |walk| chain(walk, found, at, false));
}

/// `has_properties` says that those of the schema were walked, from an expression further out.
fn chain<'w>(walk: &mut Walk<'w>, found: &Found, at: &At<'w>, has_properties: bool) {
    let program = walk.program;
    let (not_null, present) =
        (at.beside(|option| option["type"] == "null"), at.beside(|option| option.get("not").is_some()));
    let wrappers: &[_] = match (&not_null, &present) {
        (Some(_), _) => &["nullable", "nullish"],
        (_, Some(_)) => &["optional", "nullish"],
        _ => &[],
    };
    let (own, base) = links(program, found, &[wrappers, &["array", "or", "and"]].concat());
    let layer = Chain {
        expression: found.clone(),
        links: own.clone(),
        base: base.clone(),
        version: version(program, found),
    };
    let inherits = layer.version.map_or(at.description().is_some(), |version| version < 4);
    walk.add(at, layer);
    // A second use of one schema is a reference to the first, which zod 3 makes by itself.
    let Some(at) = &walk.inside(at) else { return };
    let has_properties = has_properties
        || !shape::properties(program, found).is_empty() && {
            shape::walk(walk, found, &at.with(shape::extending(program, found)), true);
            true
        };
    let (name, arguments) =
        own.last().map_or(("", Vec::new()), |first| (&first.name, first.call.positional()));
    let operands = [Vec::from_iter(base.clone()), arguments.clone()].concat();
    let mut below = |inner: Option<&Found>, at: Option<At<'w>>| {
        inner.zip(at).into_iter().for_each(|(inner, at)| self::walk(walk, inner, &at))
    };
    let same = match name {
        _ if wrappers.contains(&name) => {
            below(operands.first(), not_null.or(present));
            operands.first().filter(|_| inherits).cloned()
        }
        "array" | "set" => return below(operands.first(), at.below(&["items"])),
        "record" if base.is_none() => return below(arguments.last(), at.below(&["additionalProperties"])),
        "and" | "intersection" => {
            return operands
                .iter()
                .zip(["0", "1"])
                .for_each(|(part, index)| below(Some(part), at.below(&["allOf", index])));
        }
        "or" | "union" | "discriminatedUnion" => {
            let listed = arguments.last().and_then(|list| program.only(list)).map(|list| list.positional());
            let options = if name == "or" { operands } else { listed.unwrap_or_default() };
            return options
                .iter()
                .enumerate()
                .for_each(|(index, one)| below(Some(one), at.option(index, options.len())));
        }
        "lazy" => arguments.first().and_then(|make| Some(make.at(make.function()?.returns.first()?))),
        "optional" | "nullable" | "preprocess" if base.is_none() => arguments.last().cloned(),
        _ => match base.map(|base| (shape::behind(program, &base), base)) {
            Some((next, _)) if next.len() == 1 => next.into_iter().next(),
            Some((_, base)) => return walk.behind(&base, at),
            None => None,
        },
    };
    same.iter().for_each(|same| walk.visit(same, at, |walk| chain(walk, same, at, has_properties)));
}

fn version(program: &Program, found: &Found) -> Option<u32> {
    let mut imports = program.module(found.file).imports.iter();
    imports.find_map(|(module, _)| module.strip_prefix("zod/v")?.parse().ok()).or(program.code.zod_version)
}
