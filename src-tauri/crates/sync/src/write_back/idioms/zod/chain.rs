//! Reads and writes the calls of one chain. What each gives as JSON Schema differs between zod 3 and zod 4.

use serde_json::{Value, json};
use toolroom_json::splice::Splices;

use super::{Link, all_links, is_zod};
use crate::write_back::code::literal::{is_hidden, line_end};
use crate::write_back::code::print::{indent_at, line_start, starts_line};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};
use crate::write_back::idioms::{Layer, Place, Refusal, Stated};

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

impl Link {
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

/// The calls of one expression that are about one subschema.
pub(super) struct Chain {
    pub(super) expression: Found,
    /// The last call comes first.
    pub(super) links: Vec<Link>,
    pub(super) base: Option<Found>,
    pub(super) version: Option<u32>,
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
