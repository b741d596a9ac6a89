//! Go's two idioms: the option calls of mcp-go, and the tags of a struct from which a schema is reflected.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use toolroom_json::splice::Splices;

use super::{At, Layer, Place, Refusal, Stated, Walk, shape};
use crate::write_back::code::literal::{Literal, quoted};
use crate::write_back::code::syntax::{Field, Key, Kind, Language};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};

/// Each keyword with its option.
const OPTIONS: [(&str, &str); 9] = [
    ("description", "Description"),
    ("enum", "Enum"),
    ("pattern", "Pattern"),
    ("minimum", "Min"),
    ("maximum", "Max"),
    ("minLength", "MinLength"),
    ("maxLength", "MaxLength"),
    ("minItems", "MinItems"),
    ("maxItems", "MaxItems"),
];
const PARAMETERS: [&str; 7] =
    ["WithString", "WithNumber", "WithInteger", "WithBoolean", "WithArray", "WithObject", "WithAny"];
static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\w+):("(?:[^"\\]|\\.)*")"#).expect("the pattern is valid"));

/// The options that a call is given, also through slices and helpers. Each has the position of its argument.
fn options(program: &Program, call: &Found) -> Vec<(usize, Found)> {
    fn flat(program: &Program, found: &Found) -> Vec<Found> {
        let is_list = |one: &Found| matches!(one.kind, Kind::Sequence(_)) || program.name_of(one) == "append";
        let inner = |list: &Found| {
            list.entries().iter().flat_map(|item| flat(program, &list.at(&item.value))).collect()
        };
        program.bounded(|| match &program.resolve(found)[..] {
            [one] if is_list(one) => inner(one),
            [one] if one.callee().is_some() => vec![one.clone()],
            _ => Vec::new(),
        })
    }
    let all = call.entries().iter().enumerate();
    all.flat_map(|(index, entry)| {
        flat(program, &call.at(&entry.value)).into_iter().map(move |option| (index, option))
    })
    .collect()
}

pub(crate) fn is_option(program: &Program, found: &Found) -> bool {
    program
        .only(found)
        .is_some_and(|call| call.callee().is_some() && program.name_of(&call).starts_with("With"))
}

/// The options of `NewTool`, or of a helper that passes them on.
pub(crate) fn tool(walk: &mut Walk, call: &Found) {
    let (program, root) = (walk.program, walk.root());
    walk.describe(Options { call: call.clone(), is_tool: true });
    for (_, option) in options(program, call) {
        let name = program.name_of(&option);
        if PARAMETERS.contains(&&*name) {
            let at = option.positional().first().and_then(|name| root.property(&program.string(name)?));
            at.iter().for_each(|at| parameter(walk, &option, at));
        } else if name.ends_with("InputSchema") {
            walk.schema(&option, &root);
        }
    }
}

fn parameter<'w>(walk: &mut Walk<'w>, call: &Found, at: &At<'w>) {
    walk.add(at, Options { call: call.clone(), is_tool: false });
    for (_, option) in options(walk.program, call) {
        let name = walk.program.name_of(&option);
        match (&*name, option.positional().first(), at.below(&["items"])) {
            ("Items", Some(schema), Some(items)) => walk.schema(schema, &items),
            ("Properties", Some(all), _) => shape::walk(walk, all, at, false),
            (_, _, Some(items)) if name.starts_with("With") && !name.contains("Enum") => {
                parameter(walk, &option, &items)
            }
            _ => {}
        }
    }
}

struct Options {
    call: Found,
    is_tool: bool,
}

impl Options {
    fn name(&self, keyword: &Keyword) -> Option<&'static str> {
        let own = OPTIONS.iter().find(|(own, _)| *own == keyword.name).map(|(_, name)| *name);
        if self.is_tool { Some("WithDescription") } else { own }
    }

    /// Of an option that is given twice, the later counts.
    fn given(&self, program: &Program, keyword: &Keyword) -> Option<(usize, Found)> {
        let name = self.name(keyword)?;
        options(program, &self.call).into_iter().rfind(|(_, option)| program.name_of(option) == name)
    }
}

impl Layer for Options {
    fn place(&self) -> Place {
        Place::within(&self.call, "options")
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated> {
        let (_, option) = self.given(program, keyword)?;
        if keyword.name != "enum" {
            return Stated::of(program, keyword, option.positional().pop()?);
        }
        let values: Option<Vec<_>> = option.positional().iter().map(|value| program.data(value)).collect();
        Some(
            values
                .filter(|_| !option.has_spread())
                .map_or(Stated::Unreadable, |values| Stated::Value(values.into())),
        )
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (printer, name) = (program.printer(&self.call), self.name(&edit.keyword).ok_or(None)?);
        let is_own = |&index: &usize| !matches!(self.call.entries()[index].key, Key::Spread);
        let given = self.given(program, &edit.keyword).map(|(index, _)| index).filter(is_own);
        let arguments = match &edit.new {
            None => return given.map(|index| printer.remove(index)).ok_or(None),
            Some(Value::Array(values)) if values.iter().all(Value::is_string) => {
                values.iter().map(|value| printer.value(value)).collect()
            }
            Some(Value::Array(_)) => return Err(None),
            Some(value) => vec![printer.value(value)],
        };
        let is_library = !self.is_tool || program.name_of(&self.call) == "NewTool";
        let (package, _) =
            self.call.callee().and_then(|callee| callee.member()).filter(|_| is_library).ok_or(None)?;
        let code = format!("{}.{name}({})", program.source(&package), arguments.join(", "));
        match given {
            Some(index) => Ok(Splices::one(self.call.entries()[index].range.clone(), code)),
            None if self.call.has_spread() => Err(Some("The options are a slice that is built elsewhere")),
            None if self.is_tool => Ok(printer.insert(1, code)),
            None => Ok(printer.push(code)),
        }
    }
}

/// Walks the struct that a handler takes its arguments in.
pub(crate) fn handler(walk: &mut Walk, function: &Found) {
    let (program, root) = (walk.program, walk.root());
    let last = function.function().and_then(|function| function.parameters.last()?.annotation.as_ref());
    let Some(last) = last.map(|last| function.at(last)) else { return };
    let types = [vec![last.clone()], last.positional()].concat();
    let class =
        types.iter().filter_map(|one| program.only(one)).find(|one| matches!(one.kind, Kind::Class(_)));
    class.iter().for_each(|class| walk.schema(class, &root));
}

pub(super) fn structure<'w>(walk: &mut Walk<'w>, class: &Found, at: &At<'w>) {
    let (Kind::Class(own), Some(at)) = (&class.kind, &walk.inside(at)) else { return };
    for field in &own.fields {
        let tag = Tag { class: class.clone(), field: field.clone(), imported: None };
        let json = tag.value("json").map(|(_, json)| json).unwrap_or_default();
        let name = json.split(',').next().filter(|name| !name.is_empty()).unwrap_or(&field.name);
        let inner = if name.is_empty() { Some(at.clone()) } else { at.property(name) };
        let (Some(inner), Some(annotation)) = (inner, &field.annotation) else { continue };
        if !name.is_empty() {
            walk.add(&inner, Tag { imported: inner.description().map(str::to_owned), ..tag });
        }
        of_type(walk, &class.at(annotation), &inner);
    }
}

fn of_type<'w>(walk: &mut Walk<'w>, annotation: &Found, at: &At<'w>) {
    let Some(own) = walk.program.only(annotation) else { return };
    walk.visit(&own, at, |walk| match (&own.kind, own.positional().pop(), at.below(&["items"])) {
        (Kind::Sequence(_), Some(element), Some(items)) => of_type(walk, &element, &items),
        _ => structure(walk, &own, at),
    });
}

/// Where a library takes a field's description from.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// All of this key's value. The official SDK takes that of `jsonschema`.
    Whole(&'static str),
    /// `jsonschema:"required,description=…"`, as invopop/jsonschema has it.
    Item,
}

struct Tag {
    class: Found,
    field: Field,
    /// The description as a run gave it.
    imported: Option<String>,
}

impl Tag {
    fn literal(&self) -> Option<&Literal> {
        if let Kind::Literal(literal) = &self.field.value.as_ref()?.kind { Some(literal) } else { None }
    }

    /// Where the key is with its value, and what that says.
    fn value(&self, key: &str) -> Option<(Range<usize>, String)> {
        let pair = TAG.captures_iter(&self.literal()?.value).find(|pair| pair[1] == *key)?;
        let value = Literal::read(&pair[2], 0..pair[2].len(), &[], Language::Go)?.pop()?.value;
        Some((pair.get_match().range(), value))
    }

    /// Those of `jsonschema`, with their commas still escaped.
    fn items(&self) -> Vec<String> {
        let value = self.value("jsonschema").map(|(_, value)| value.replace("\\,", "\0")).unwrap_or_default();
        value.split(',').filter(|item| !item.is_empty()).map(|item| item.replace('\0', "\\,")).collect()
    }

    fn description(&self) -> Option<(Spelling, String)> {
        let whole = |key| Some((Spelling::Whole(key), self.value(key)?.1));
        let item = self
            .items()
            .iter()
            .rev()
            .find_map(|item| Some(item.strip_prefix("description=")?.replace("\\,", ",")));
        let is_imported = |(_, text): &(Spelling, String)| Some(text) == self.imported.as_ref();
        let others = || ["jsonschema", "description"].into_iter().filter_map(whole).find(is_imported);
        item.map(|text| (Spelling::Item, text)).or_else(|| whole("jsonschema_description")).or_else(others)
    }

    /// As the struct has its other descriptions, or else its file, or else all the code.
    fn spelling(&self, program: &Program) -> Option<Spelling> {
        let shown = |text: &str| match () {
            _ if text.contains("jsonschema_description:\"") => {
                Some(Spelling::Whole("jsonschema_description"))
            }
            _ if text.contains("\"description=") || text.contains(",description=") => Some(Spelling::Item),
            _ if text.contains("modelcontextprotocol/go-sdk") => Some(Spelling::Whole("jsonschema")),
            _ => None,
        };
        let elsewhere = || {
            let mut all = program
                .files_with(Language::Go, "jsonschema")
                .into_iter()
                .filter_map(|file| shown(program.text(file)));
            all.next().filter(|first| {
                all.all(|other| {
                    (other == Spelling::Whole("jsonschema")) == (*first == Spelling::Whole("jsonschema"))
                })
            })
        };
        shown(program.source(&self.class)).or_else(|| shown(program.text(self.class.file))).or_else(elsewhere)
    }
}

impl Layer for Tag {
    fn place(&self) -> Place {
        Place { node: (self.class.file, self.field.range.start, self.field.range.end), part: String::new() }
    }

    fn stated(&self, _: &Program, keyword: &Keyword) -> Option<Stated> {
        let (_, own) = self.description().filter(|_| keyword.is_description())?;
        Some(Stated::Prose(Box::new(move |text| own == text)))
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let new = Some(edit.texts().1).filter(|_| edit.keyword.is_description()).ok_or(None)?;
        let spelling = self.description().map(|(spelling, _)| spelling).or_else(|| self.spelling(program));
        let (key, value) =
            match spelling.ok_or(Some("The code does not show which library reads this struct's tags"))? {
                Spelling::Item => {
                    let mut items = self.items();
                    let index = items.iter().rposition(|item| item.starts_with("description="));
                    let own = (!new.is_empty()).then(|| format!("description={}", new.replace(',', "\\,")));
                    items.splice(index.map_or(items.len()..items.len(), |index| index..index + 1), own);
                    ("jsonschema", items.join(","))
                }
                Spelling::Whole("jsonschema")
                    if new.split_whitespace().next().is_some_and(|word| word.contains('=')) =>
                {
                    return Err(Some("The SDK refuses a tag whose first word has `=`"));
                }
                Spelling::Whole(key) if edit.old.is_none() && self.value(key).is_some() => return Err(None),
                Spelling::Whole(key) => (key, new.to_owned()),
            };
        let pair = if value.is_empty() {
            String::new()
        } else {
            format!("{key}:{}", quoted(&value).replace('`', "\\x60"))
        };
        let Some(literal) = self.literal() else {
            return Ok(Splices::one(self.field.range.end..self.field.range.end, format!(" `{pair}`")));
        };
        let (part, text) = match self.value(key) {
            Some((part, _)) if pair.is_empty() => {
                (literal.value[..part.start].trim_end().len()..part.end, pair)
            }
            Some((part, _)) => (part, pair),
            None => (literal.value.len()..literal.value.len(), format!(" {pair}")),
        };
        literal.replace_part(program.text(self.class.file), part, &text).ok_or(None)
    }
}
