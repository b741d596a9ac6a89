//! An operation of an OpenAPI document, read as importing reads it.

use serde_json::{Map, Value, json};
use toolroom_json::pointer;
use toolroom_json::splice::Splices;
use toolroom_schema::{refs, rename_key, walk};

use super::{At, Layer, Place, Refusal, Stated, Walk, literal};
use crate::write_back::code::syntax::{Key, Kind};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};

const EXCLUSIVE: [[&str; 2]; 2] = [["minimum", "exclusiveMinimum"], ["maximum", "exclusiveMaximum"]];
/// Before 3.1, a schema has none of these.
const NEWER: [&str; 12] = [
    "const",
    "examples",
    "prefixItems",
    "if",
    "then",
    "else",
    "contains",
    "patternProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Version {
    Swagger,
    /// 3.0, which has `nullable` and ignores what stands beside a reference.
    Nullable,
    Current,
}

/// The version of a document, if it is OpenAPI.
pub(crate) fn version(program: &Program, root: &Found) -> Option<Version> {
    let number = root
        .own("openapi")
        .map(|number| program.source(&number).trim_matches(['"', '\'']).starts_with("3.0"));
    number
        .map(|is_old| if is_old { Version::Nullable } else { Version::Current })
        .or(root.own("swagger").map(|_| Version::Swagger))
}

/// What the `$ref` of a mapping points at, in its file or another.
pub(super) fn target(program: &Program, holder: &Found) -> Option<Found> {
    let reference = program.string(&holder.own("$ref")?)?;
    let (path, fragment) = reference.split_once('#').unwrap_or((&reference, ""));
    let file = if path.is_empty() { holder.file } else { *program.imported(holder.file, path).first()? };
    let root = Found::of(program.module(file).root.as_ref()?);
    pointer::tokens(&refs::to_pointer(&format!("#{fragment}"))?).try_fold(root, |outer, token| {
        program.only(
            &program
                .get(&outer, &token)
                .or_else(|| outer.positional().into_iter().nth(token.parse().ok()?))?,
        )
    })
}

/// The mapping at the end of its aliases and references.
pub(crate) fn followed(program: &Program, found: &Found) -> Option<Found> {
    std::iter::successors(program.only(found), |holder| target(program, holder)).take(100).last()
}

pub(crate) fn operation(walk: &mut Walk, operation: &Found, item: &Found, version: Version) {
    let (program, root) = (walk.program, walk.root());
    walk.openapi = Some(version);
    walk.describe(Summary(operation.clone()));
    let listed = |owner: &Found| {
        program.get(owner, "parameters").and_then(|all| program.only(&all)).map(|all| all.positional())
    };
    let identity = |one: &Found| {
        ["name", "in"]
            .map(|key| program.get(one, key).and_then(|text| program.string(&text)).unwrap_or_default())
    };
    let own = listed(operation).unwrap_or_default();
    let shared = listed(item).unwrap_or_default().into_iter().map(|one| (None, one));
    let all = shared.chain(own.into_iter().enumerate().map(|(index, one)| (Some(index), one)));
    let all: Vec<_> = all.filter_map(|(index, one)| Some((index, followed(program, &one)?))).collect();
    let mut body = program.get(operation, "requestBody").and_then(|body| followed(program, &body));
    let mut names = Vec::<(String, Option<usize>)>::new();
    for (position, (index, parameter)) in all.iter().enumerate() {
        let [mut name, place] = identity(parameter);
        if place == "body" {
            body = Some(parameter.clone());
        } else if all[position + 1..].iter().all(|(_, later)| identity(later) != identity(parameter)) {
            if names.iter().any(|(taken, _)| *taken == name) {
                name = format!("{name}_{place}");
            }
            input(walk, parameter, &name, &root, place == "path");
            names.push((name, index.filter(|_| place != "path")));
        }
    }
    let schema =
        body.as_ref().and_then(|body| schema_of(program, body)).and_then(|schema| program.only(&schema));
    let has_field = |schema: &Found| {
        followed(program, schema).and_then(|schema| schema.own("properties")?.own("body")).is_some()
    };
    let whole = if names.iter().any(|(name, _)| name == "body") { "body_content" } else { "body" };
    let is_whole =
        walk.tool.is_some() && root.property(whole).is_some() && !schema.as_ref().is_some_and(has_field);
    match (&body, &schema) {
        (Some(body), _) if is_whole => input(walk, body, whole, &root, false),
        (Some(body), Some(schema)) => {
            let only =
                if is_required(program, body) { &["properties", "required"][..] } else { &["properties"] };
            let parts =
                followed(program, schema).and_then(|schema| schema.own("allOf")).map(|all| all.positional());
            for part in [schema.clone()].into_iter().chain(parts.unwrap_or_default().into_iter().rev()) {
                literal::walk_for(walk, &part, &root, Some(only));
            }
        }
        _ => {}
    }
    walk.add(&root, Parameters { operation: operation.clone(), names, takes_more: body.is_none(), version });
}

/// A parameter or a whole body, whose own description wins over that of its schema.
fn input<'w>(walk: &mut Walk<'w>, holder: &Found, name: &str, root: &At<'w>, is_in_path: bool) {
    walk.add(root, Requirement { holder: holder.clone(), name: name.to_owned(), is_in_path });
    let Some(at) = root.property(name) else { return };
    match schema_of(walk.program, holder) {
        Some(schema) => {
            literal::walk_for(walk, holder, &at, Some(&["description"]));
            walk.schema(&schema, &at);
        }
        None => literal::walk(walk, holder, &at),
    }
}

fn schema_of(program: &Program, holder: &Found) -> Option<Found> {
    program.get(holder, "schema").or_else(|| {
        let content = program.only(&program.get(holder, "content")?)?;
        let json = content
            .entries()
            .iter()
            .find(|form| matches!(&form.key, Key::Word(media) if media.contains("json")));
        program.get(&program.only(&content.at(&json.or(content.entries().first())?.value))?, "schema")
    })
}

fn is_required(program: &Program, holder: &Found) -> bool {
    program.get(holder, "required").is_some_and(|flag| matches!(flag.kind, Kind::Data(Value::Bool(true))))
}

/// The keywords with which this version spells one of JSON Schema's. There are none if it spells it the same.
pub(super) fn spelling(version: Option<Version>, keyword: &str) -> &'static [&'static str] {
    match keyword {
        _ if version.is_none_or(|version| version == Version::Current) => &[],
        "type" | "enum" => &["type", "enum", "nullable", "x-nullable"],
        _ => EXCLUSIVE.iter().find(|pair| pair.contains(&keyword)).map_or(&[], |pair| &pair[..]),
    }
}

/// Those keywords as JSON Schema.
pub(super) fn as_imported(mut keywords: Map<String, Value>) -> Map<String, Value> {
    let flags = ["nullable", "x-nullable"].map(|flag| keywords.shift_remove(flag));
    if let Some(name) = keywords.get_mut("type").filter(|_| flags.contains(&Some(true.into()))) {
        *name = json!([name, "null"]);
        if let Some(Value::Array(values)) = keywords.get_mut("enum") {
            values.extend((!values.contains(&Value::Null)).then_some(Value::Null));
        }
    }
    for [bound, flag] in EXCLUSIVE {
        if keywords.get(flag).is_some_and(Value::is_boolean)
            && keywords.shift_remove(flag) == Some(true.into())
        {
            rename_key(&mut keywords, bound, flag);
        }
    }
    keywords
}

/// A schema as this version must have it.
pub(super) fn spelt(version: Option<Version>, schema: &Value) -> Result<Value, Refusal> {
    let (mut schema, mut fits) = (schema.clone(), true);
    let Some(version) = version else { return Ok(schema) };
    walk::each_mut(&mut schema, &mut |schema| {
        let Some(keywords) = schema.as_object_mut() else { return };
        fits &= !keywords.contains_key("$ref") && !keywords.contains_key("$defs");
        if version == Version::Current {
            return;
        }
        fits &= !NEWER.iter().any(|keyword| keywords.contains_key(*keyword));
        match keywords.get("type").and_then(Value::as_array).cloned().as_deref() {
            Some([name, null]) if null == "null" => {
                keywords["type"] = name.clone();
                keywords.insert(
                    if version == Version::Swagger { "x-nullable" } else { "nullable" }.to_owned(),
                    true.into(),
                );
            }
            other => fits &= other.is_none(),
        }
        for [bound, flag] in EXCLUSIVE {
            if let Some(number) = keywords.insert(flag.to_owned(), true.into()) {
                fits &= keywords.insert(bound.to_owned(), number).is_none();
            } else {
                keywords.shift_remove(flag);
            }
        }
    });
    if fits { Ok(schema) } else { Err(Some("This version of OpenAPI cannot say that")) }
}

/// An operation's summary and description, which importing joins.
struct Summary(Found);

impl Summary {
    fn texts(&self, program: &Program) -> [Option<String>; 2] {
        let text =
            |key| Some(program.string(&self.0.own(key)?)?.trim().to_owned()).filter(|text| !text.is_empty());
        ["summary", "description"].map(text)
    }
}

impl Layer for Summary {
    fn place(&self) -> Place {
        Place::of(&self.0.own("summary").or(self.0.own("description")).unwrap_or(self.0.clone()))
    }

    fn stated(&self, program: &Program, _: &Keyword) -> Option<Stated> {
        let mut texts: Vec<_> = self.texts(program).into_iter().flatten().collect();
        texts.dedup_by(|later, earlier| later.trim_end_matches('.') == earlier.trim_end_matches('.'));
        (!texts.is_empty()).then(|| Stated::Prose(Box::new(move |text| texts.join("\n\n") == text)))
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (now, new) = (self.texts(program), Some(edit.texts().1).filter(|new| !new.is_empty()));
        let wanted = match (&now, new.and_then(|new| new.split_once("\n\n"))) {
            ([None, Some(_)], _) => [None, new],
            (_, Some((summary, rest))) if summary == summary.trim() && rest == rest.trim() => {
                [Some(summary), Some(rest)]
            }
            _ => [new, None],
        };
        let mut both = ["summary", "description"].into_iter().zip(now.iter().zip(wanted));
        let (key, (_, text)) = both.find(|(_, (now, wanted))| now.as_deref() != *wanted).ok_or(None)?;
        let printer = program.printer(&self.0);
        match text.map(Value::from) {
            Some(text) if text.as_str().is_some_and(|text| text != text.trim()) => {
                Err(Some("Importing trims this text"))
            }
            Some(text) if self.0.position(key).is_none() => {
                let after = self.0.position("summary").or(self.0.position("operationId"));
                Ok(printer.insert_value(after.map_or(0, |index| index + 1), Some(key), &text))
            }
            text => Ok(printer.set(key, text.as_ref())),
        }
    }
}

/// Whether one parameter or the body is required.
struct Requirement {
    holder: Found,
    name: String,
    is_in_path: bool,
}

impl Requirement {
    fn is_meant(&self, keyword: &Keyword) -> bool {
        keyword.name == "required" && keyword.member.as_ref() == Some(&self.name)
    }
}

impl Layer for Requirement {
    fn place(&self) -> Place {
        Place::within(&self.holder, "required")
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated> {
        (self.is_meant(keyword) && (self.is_in_path || is_required(program, &self.holder)))
            .then_some(Stated::Unreadable)
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        match self.is_meant(&edit.keyword) {
            false => Err(None),
            true if self.is_in_path => Err(Some("A parameter in the path is always required")),
            true => Ok(program.printer(&self.holder).set("required", Some(&edit.new.is_some().into()))),
        }
    }
}

/// An operation's list of parameters.
struct Parameters {
    operation: Found,
    /// Each has its position in the operation's own list, if it can be taken from there.
    names: Vec<(String, Option<usize>)>,
    /// Without a body, a new parameter goes into the query.
    takes_more: bool,
    version: Version,
}

impl Layer for Parameters {
    fn place(&self) -> Place {
        Place::within(&self.operation, "parameters")
    }

    fn stated(&self, _: &Program, keyword: &Keyword) -> Option<Stated> {
        let name = keyword.member.as_ref().filter(|_| keyword.name == "properties")?;
        self.names.iter().any(|(own, _)| own == name).then_some(Stated::Unreadable)
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let name = edit.keyword.member.as_ref().filter(|_| edit.keyword.name == "properties").ok_or(None)?;
        let (printer, list) = (program.printer(&self.operation), self.operation.own("parameters"));
        let Some(new) = edit.new.as_ref() else {
            let index = self.names.iter().find(|(own, _)| own == name).and_then(|(_, index)| *index);
            return match (list.filter(|list| list.list().is_some()), index) {
                (Some(list), Some(_)) if list.entries().len() == 1 => Ok(printer.set("parameters", None)),
                (Some(list), Some(index)) => Ok(program.printer(&list).remove(index)),
                _ => Err(Some("The parameter belongs to the operation's path")),
            };
        };
        let Value::Object(mut schema) = spelt(Some(self.version), new)? else { return Err(None) };
        let mut parameter =
            Map::from_iter([("name".to_owned(), name.as_str().into()), ("in".to_owned(), "query".into())]);
        parameter.extend(schema.shift_remove_entry("description"));
        match self.version {
            Version::Swagger => parameter.extend(schema),
            _ => parameter.extend([("schema".to_owned(), schema.into())]),
        }
        match list {
            _ if !self.takes_more => Err(None),
            Some(list) if list.list().is_none() => Err(Some("The list of parameters is shared")),
            Some(list) => {
                Ok(program.printer(&list).insert_value(list.entries().len(), None, &parameter.into()))
            }
            None => Ok(printer.set("parameters", Some(&json!([parameter])))),
        }
    }
}
