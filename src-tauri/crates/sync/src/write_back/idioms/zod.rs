//! zod's chains of calls. What each call gives as JSON Schema differs between versions 3 and 4.

use serde_json::{Value, json};
use toolroom_json::splice::Splices;

use super::{At, Layer, Place, Refusal, Stated, Walk, shape};
use crate::write_back::code::literal::{is_hidden, line_end};
use crate::write_back::code::print::{indent_at, line_start, starts_line};
use crate::write_back::code::syntax::{Kind, Language};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};

/// After these, a schema no longer has the methods of its type, or would lose its description by one.
const WRAPPERS: [&str; 14] = [
    "optional",
    "nullable",
    "nullish",
    "default",
    "prefault",
    "catch",
    "transform",
    "refine",
    "superRefine",
    "pipe",
    "brand",
    "readonly",
    "describe",
    "meta",
];
/// Each keyword with its type and the methods that give it. The first is the one that is written.
const BOUNDS: [(&str, &str, &[&str]); 9] = [
    ("minimum", "number", &["min", "gte", "nonnegative"]),
    ("maximum", "number", &["max", "lte", "nonpositive"]),
    ("exclusiveMinimum", "number", &["gt", "positive"]),
    ("exclusiveMaximum", "number", &["lt", "negative"]),
    ("multipleOf", "number", &["multipleOf", "step"]),
    ("minLength", "string", &["min", "nonempty"]),
    ("maxLength", "string", &["max"]),
    ("minItems", "array", &["min", "nonempty"]),
    ("maxItems", "array", &["max"]),
];
/// Each format with its method and that method's argument. In zod 4 all but the first add a pattern too.
const FORMATS: [(&str, &str, &str); 7] = [
    ("uri", "url", ""),
    ("email", "email", ""),
    ("uuid", "uuid", ""),
    ("date-time", "datetime", "{ offset: true }"),
    ("date", "date", ""),
    ("time", "time", ""),
    ("duration", "duration", ""),
];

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

    fn argument(&self) -> Option<Found> {
        self.call.positional().into_iter().next()
    }

    /// Where its dot is.
    fn start(&self, text: &str) -> usize {
        let name_end = self.call.callee().map_or(self.call.range.end, |callee| callee.range.end);
        text[..name_end].rfind('.').unwrap_or(self.call.range.start)
    }

    fn removed(&self, text: &str) -> Splices {
        let (start, before) = (self.start(text), text[..self.start(text)].trim_end().len());
        let follows_comment =
            text[line_start(text, before)..before].contains("//") && starts_line(text, start);
        Splices::one(if follows_comment { start } else { before }..self.call.range.end, String::new())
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

/// The calls of one expression that are about one subschema.
struct Chain {
    expression: Found,
    /// The last call comes first.
    links: Vec<Link>,
    base: Option<Found>,
    version: Option<u32>,
}

impl Chain {
    /// The call that gives a keyword. With it is the mapping that holds the keyword, if the call takes one.
    fn giving(&self, program: &Program, keyword: &str) -> Option<(&Link, Option<Found>)> {
        let gives = |name: &str| match keyword {
            "description" => name == "describe",
            "pattern" => name == "regex",
            "enum" => name == "enum",
            "format" => FORMATS.iter().any(|(_, method, _)| *method == name),
            _ => BOUNDS.iter().any(|(own, _, methods)| *own == keyword && methods.contains(&name)),
        };
        self.links.iter().find_map(|link| {
            let takes_options = link.name == "meta" || link.receiver.is_none() && keyword == "description";
            let options = link.call.positional().pop().filter(|last| takes_options && last.is_mapping());
            let has = |options: &Found| options.own(keyword).is_some_and(|value| !is_zod(program, &value));
            let options = options.filter(|options| {
                has(options) && (link.name == "meta" || !link.name.to_lowercase().ends_with("object"))
            });
            (options.is_some() || gives(&link.name)).then_some((link, options))
        })
    }

    /// The gap before a call that follows `link`: a new line, if the chain has one for each call.
    fn gap(&self, text: &str) -> String {
        let mut starts =
            self.links.iter().filter(|link| link.receiver.is_some()).map(|link| link.start(text));
        starts
            .find(|&start| starts_line(text, start))
            .map(|start| [line_end(text), indent_at(text, start)].concat())
            .unwrap_or_default()
    }

    fn append(&self, program: &Program, after: &Found, call: &str) -> Splices {
        program.printer(after).wrap("", &format!("{}.{call}", self.gap(program.text(after.file))))
    }

    /// The expression after which the schema still has the methods of its type.
    fn last_check(&self, program: &Program) -> Option<Found> {
        let is_check = |link: &&Link| !WRAPPERS.contains(&&*link.name);
        let typed = |link: &Link| {
            link.name == "array"
                || link.receiver.is_none()
                    && !["preprocess", "lazy", "union", "enum", "literal", "any", "custom"]
                        .contains(&&*link.name)
        };
        let behind = match self.links.last().filter(|first| typed(first)) {
            Some(_) => Vec::new(),
            None => all_links(program, self.base.as_ref()?).filter(|all| all.last().is_some_and(typed))?,
        };
        let own = self.links.iter().rev().take_while(is_check).last().map(|link| link.call.clone());
        own.or(self.base.clone()).filter(|_| behind.iter().all(|link| is_check(&link)))
    }

    /// The call that gives this value, if one gives exactly that.
    fn check(&self, edit: &Edit, new: &Value) -> Option<String> {
        let (keyword, kind) =
            (&*edit.keyword.name, edit.schema["type"].as_str()?.replace("integer", "number"));
        // In zod 4, a format and a pattern take each other's place, and so do two bounds on one side.
        let clashes = |other: &str| self.version != Some(3) && edit.schema.get(other).is_some();
        match keyword {
            "pattern" if kind == "string" && !clashes("format") => {
                Some(format!("regex({})", regex_literal(new.as_str()?)?))
            }
            "format" if kind == "string" && !clashes("pattern") => {
                let (format, method, argument) = FORMATS.iter().find(|(format, ..)| new == format)?;
                self.version
                    .map_or(*format == "uri", |version| version < 4)
                    .then(|| format!("{method}({argument})"))
            }
            "minimum" if clashes("exclusiveMinimum") => None,
            "maximum" if clashes("exclusiveMaximum") => None,
            _ => {
                let (.., methods) =
                    BOUNDS.iter().find(|(own, typed, _)| *own == keyword && *typed == kind)?;
                new.is_number().then(|| format!("{}({new})", methods[0]))
            }
        }
    }

    /// `z.string()` and `z.enum()` take each other's place, where no check needs the string's methods.
    fn enumerate(&self, program: &Program, edit: &Edit) -> Option<Splices> {
        let (first, others) = self.links.split_last().filter(|(first, _)| first.receiver.is_none())?;
        let (library, _) =
            first.call.callee()?.member().filter(|(library, _)| program.name_of(library) != "coerce")?;
        let is_free =
            others.iter().all(|link| WRAPPERS.contains(&&*link.name)) && edit.schema["type"] == "string";
        let values = edit.new.as_ref().map(|new| {
            new.as_array().filter(|all| !all.is_empty() && all.iter().all(Value::is_string)).map(|_| new)
        });
        let (printer, library) = (program.printer(&first.call), program.source(&library));
        Some(match (&*first.name, first.argument(), values) {
            _ if !is_free => return None,
            ("enum", Some(list), Some(values)) => program.printer(&list).replace(&printer.value(values?)),
            ("enum", _, None) => printer.replace(&format!("{library}.string()")),
            ("string", None, Some(values)) => {
                printer.replace(&format!("{library}.enum({})", printer.value(values?)))
            }
            _ => return None,
        })
    }
}

impl Layer for Chain {
    fn place(&self) -> Place {
        Place::within(&self.expression, "zod")
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated> {
        let (link, options) = self.giving(program, &keyword.name)?;
        let value = options.map_or(link.argument(), |options| options.own(&keyword.name));
        Some(match (&*link.name, value) {
            ("regex", Some(regex)) => {
                let source = program.only(&regex).map(|regex| program.source(&regex).to_owned());
                let pattern =
                    source.and_then(|source| Some(source.strip_prefix('/')?.rsplit_once('/')?.0.into()));
                pattern.map_or(Stated::Unreadable, Stated::Value)
            }
            ("nonempty", _) => Stated::Value(1.into()),
            ("positive" | "negative" | "nonnegative" | "nonpositive", _) => Stated::Value(0.into()),
            (name, value) => {
                match FORMATS.iter().find(|(_, method, _)| *method == name && keyword.name == "format") {
                    Some((format, ..)) => Stated::Value((*format).into()),
                    None => return Stated::of(program, keyword, value?),
                }
            }
        })
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (keyword, text) = (&*edit.keyword.name, program.text(self.expression.file));
        let (printer, giving) = (program.printer(&self.expression), self.giving(program, keyword));
        if !edit.keyword.is_description() && !edit.keyword.is_constraint() {
            return Err(None);
        }
        if let Some(written) = self.enumerate(program, edit).filter(|_| keyword == "enum") {
            return Ok(written);
        }
        let call = edit.new.as_ref().and_then(|new| match keyword {
            "description" => Some(format!("describe({})", printer.value(new))),
            _ => self.check(edit, new),
        });
        let keeps_pattern =
            |link: &Link| keyword != "format" || link.name == "url" || self.version == Some(3);
        let inexact = Some("zod has no call that gives exactly this schema here");
        Ok(match (giving, &edit.new, call) {
            (Some((link, Some(options))), None, _) if link.name == "meta" && options.entries().len() == 1 => {
                link.removed(text)
            }
            (Some((_, Some(options))), new, _) => program.printer(&options).set(keyword, new.as_ref()),
            (Some((link, _)), ..) if link.receiver.is_none() || !keeps_pattern(link) => return Err(inexact),
            (Some((link, _)), None, _) => link.removed(text),
            // The message that a bound may have after its number stays.
            (Some((link, _)), Some(new), Some(call)) => {
                match link.argument().filter(|_| keyword != "pattern" && keyword != "format") {
                    Some(old) if !link.name.ends_with("tive") && link.name != "nonempty" => {
                        program.printer(&old).replace(&printer.value(new))
                    }
                    _ => Splices::one(link.start(text)..link.call.range.end, format!(".{call}")),
                }
            }
            (None, _, Some(call)) if edit.keyword.is_description() => {
                self.append(program, &self.expression, &call)
            }
            // A check that comes later adds to an earlier one, and does not replace it.
            (None, ..) if edit.replaced().is_some() => return Err(None),
            (None, _, Some(call)) => self.append(program, &self.last_check(program).ok_or(None)?, &call),
            (None, Some(new), None) if self.version == Some(4) => self.append(
                program,
                &self.expression,
                &format!("meta({})", printer.value(&json!({keyword: new}))),
            ),
            _ => return Err(inexact),
        })
    }
}

/// There is none if JavaScript would spell the pattern in another way, or might refuse it.
fn regex_literal(pattern: &str) -> Option<String> {
    let plain = ["(?=", "(?!", "(?<=", "(?<!"]
        .iter()
        .fold(pattern.to_owned(), |plain, around| plain.replace(around, "(?:"));
    let is_foreign = plain.replace("(?:", "").replace("(?<", "").contains("(?")
        || ["\\p", "\\P", "++", "*+"].iter().any(|own| plain.contains(own));
    let (mut in_class, mut is_escaped) = (false, false);
    for c in pattern.chars() {
        match c {
            _ if is_hidden(c) => return None,
            _ if is_escaped => {}
            '/' if !in_class => return None,
            '[' | ']' => in_class = c == '[',
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    (!pattern.is_empty() && !is_foreign && regex::Regex::new(&plain).is_ok()).then(|| format!("/{pattern}/"))
}
