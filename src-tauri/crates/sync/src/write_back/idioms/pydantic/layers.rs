//! Writes `Field`, `Annotated` and `Literal`. A type is never changed into one that gives the handler another value.

use serde_json::{Value, json};
use toolroom_json::splice::Splices;

use super::Owner;
use crate::write_back::code::syntax::{Field, Kind};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};
use crate::write_back::idioms::imports::Imports;
use crate::write_back::idioms::{Layer, Place, Refusal, Stated};
use crate::write_back::tools::Framework;

/// Each keyword with the type that it is for, and its name in `Field`.
const ARGUMENTS: [(&str, &str, &str); 10] = [
    ("minimum", "number", "ge"),
    ("maximum", "number", "le"),
    ("exclusiveMinimum", "number", "gt"),
    ("exclusiveMaximum", "number", "lt"),
    ("multipleOf", "number", "multiple_of"),
    ("minLength", "string", "min_length"),
    ("maxLength", "string", "max_length"),
    ("pattern", "string", "pattern"),
    ("minItems", "array", "min_length"),
    ("maxItems", "array", "max_length"),
];
/// What `Field` has under this name goes into the schema as it is.
const EXTRA: &str = "json_schema_extra";

#[derive(Clone)]
pub(super) enum Part {
    /// A call of `Field`, and the `Annotated` that it is in.
    Field(Found, Option<Found>),
    /// An `Annotated`, and the position of a text in it.
    Note(Found, usize),
    /// A type, and the field of a model whose default could be a `Field`.
    Type(Found, Option<Field>),
}

impl Part {
    pub(super) fn text(&self, program: &Program) -> Option<String> {
        match self {
            Self::Field(call, _) => program.string(&program.get(call, "description")?),
            Self::Note(annotated, index) => program.string(&annotated.at(&annotated.entries()[*index].value)),
            Self::Type(..) => None,
        }
    }

    pub(super) fn is_note(&self) -> bool {
        matches!(self, Self::Note(..))
    }
}

/// Of a value that may be null, pydantic puts the bounds on the option that is not, and the rest around the options.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Whole,
    Outer,
    Inner,
}

pub(super) struct Annotation {
    pub(super) part: Part,
    pub(super) side: Side,
    pub(super) owner: Owner,
    /// The docstring has the same description, and wins in some frameworks.
    pub(super) is_unclear: bool,
}

impl Annotation {
    /// The name in `Field` of a keyword that this side has.
    fn argument_for(&self, keyword: &Keyword) -> Option<&'static str> {
        match keyword.is_description() {
            true => Some("description").filter(|_| self.side != Side::Inner),
            false => ARGUMENTS
                .iter()
                .find(|(own, ..)| *own == keyword.name && self.side != Side::Outer)
                .map(|(.., name)| *name),
        }
    }

    /// The argument of `Field` that gives a keyword its new value.
    fn argument(&self, edit: &Edit, new: &Value) -> Result<(&'static str, Value), Refusal> {
        let (keyword, kind) = (
            &*edit.keyword.name,
            edit.schema["type"].as_str().unwrap_or_default().replace("integer", "number"),
        );
        // With a format or a list of values, the type in Python may be no string or number.
        let is_checked = ARGUMENTS.iter().any(|(own, typed, _)| *own == keyword && *typed == kind)
            && ["format", "enum", "const"].iter().all(|other| edit.schema.get(other).is_none())
            && new.as_str().is_none_or(|pattern| regex::Regex::new(pattern).is_ok());
        match self.argument_for(&edit.keyword).filter(|_| is_checked || edit.keyword.is_description()) {
            _ if !self.owner.reads_fields => {
                Err(Some("The code does not show which framework reads this function"))
            }
            Some(name) => Ok((name, new.clone())),
            None if self.side == Side::Inner || !edit.keyword.is_constraint() || is_literal(edit) => {
                Err(None)
            }
            None if matches!(self.owner.framework, Framework::LangChain { .. } | Framework::Unknown) => {
                Err(Some("LangChain leaves out what `Field` does not check"))
            }
            None => Ok((EXTRA, json!({keyword: new}))),
        }
    }

    fn write_field(
        &self,
        program: &Program,
        call: &Found,
        around: Option<&Found>,
        edit: &Edit,
    ) -> Result<Splices, Refusal> {
        let (printer, keyword) = (program.printer(call), &*edit.keyword.name);
        let extra = call.own(EXTRA).filter(|_| self.side != Side::Inner);
        let own = self.argument_for(&edit.keyword).filter(|name| call.position(name).is_some());
        let (name, value) = match (own, &extra, &edit.new) {
            (Some(name), _, new) => (name, new.clone()),
            (_, Some(extra), None) if extra.entries().len() == 1 => (EXTRA, None),
            (_, Some(extra), new) if extra.position(keyword).is_some() => {
                return Ok(program.printer(extra).set(keyword, new.as_ref()));
            }
            (.., Some(new)) if !call.has_spread() => match (self.argument(edit, new)?, &extra) {
                ((EXTRA, _), Some(extra)) if extra.is_mapping() => {
                    return Ok(program.printer(extra).set(keyword, Some(new)));
                }
                ((EXTRA, _), Some(_)) => return Err(None),
                ((name, value), _) => (name, Some(value)),
            },
            _ => return Err(None),
        };
        let index =
            around.and_then(|around| around.entries().iter().position(|one| one.value.id() == call.id()));
        Ok(match around.zip(index).filter(|_| value.is_none() && call.entries().len() == 1) {
            Some((around, index)) => without(program, around, index),
            None => printer.set(name, value.as_ref()),
        })
    }

    fn write_type(
        &self,
        program: &Program,
        own: &Found,
        field: Option<&Field>,
        edit: &Edit,
    ) -> Result<Splices, Refusal> {
        let (printer, name, mut imports) =
            (program.printer(own), program.name_of(own), Imports::at(program, own));
        if edit.keyword.name == "enum" && self.side == Side::Whole && (name == "Literal" || is_literal(edit))
        {
            let values = edit.new.as_ref().map(|values| printer.value(values));
            let plain = if edit.schema["type"] == "string" { "str" } else { "int" };
            let code = match (&*name, values) {
                ("Literal", None) if edit.schema["type"].is_string() => plain.to_owned(),
                ("Literal" | "str" | "int", Some(values)) if is_literal(edit) => {
                    imports.name("typing", "Literal") + &values
                }
                _ => return Err(None),
            };
            return Ok(imports.and(printer.replace(&code)));
        }
        // In LangChain, the first description of an annotation counts.
        let is_outranked = edit.old.is_some() && matches!(self.owner.framework, Framework::LangChain { .. });
        let (argument, value) =
            self.argument(edit, edit.new.as_ref().filter(|_| !is_outranked).ok_or(None)?)?;
        let (value, is_annotated) = (printer.value(&value), name == "Annotated");
        if self.owner.wraps_annotations && !is_annotated {
            return Err(Some(
                "Before Python 3.11, `Annotated` would change the type of a parameter that defaults to `None`",
            ));
        }
        let is_plain_type =
            !is_annotated && program.step(own).iter().all(|next| matches!(next.kind, Kind::Class(_)));
        if self.owner.has_notes && argument == "description" && is_plain_type {
            let annotated = imports.name("typing", "Annotated");
            return Ok(imports.and(printer.wrap(&format!("{annotated}["), &format!(", {value}]"))));
        }
        let takes_default = |field: &&Field| {
            !is_annotated && field.value.as_ref().is_none_or(|value| !matches!(value.kind, Kind::Call(..)))
        };
        let field = field.filter(takes_default);
        let annotated = (field.is_none() && !is_annotated).then(|| imports.name("typing", "Annotated"));
        let (call, argument) = (imports.name("pydantic", "Field"), format!("{argument}={value}"));
        // FastMCP reads a text in `Annotated` only if nothing else is there.
        let note = own.positional().pop().filter(|last| {
            own.entries().len() == 2
                && last.string().is_some()
                && self.owner.has_notes
                && !self.owner.prefers_prose()
        });
        Ok(imports.and(match (field, annotated, note) {
            (Some(Field { value: Some(default), .. }), ..) => {
                program.printer(default).wrap(&format!("{call}(default="), &format!(", {argument})"))
            }
            (Some(Field { range, .. }), ..) => {
                Splices::one(range.end..range.end, format!(" = {call}({argument})"))
            }
            (_, Some(annotated), _) => {
                printer.wrap(&format!("{annotated}["), &format!(", {call}({argument})]"))
            }
            (.., Some(note)) => {
                program.printer(&note).wrap(&format!("{call}(description="), &format!(", {argument})"))
            }
            _ => printer.push(format!("{call}({argument})")),
        }))
    }
}

impl Layer for Annotation {
    fn place(&self) -> Place {
        let (node, kind) = match &self.part {
            Part::Field(call, _) => (call, "field"),
            Part::Note(annotated, _) => (annotated, "note"),
            Part::Type(own, _) => (own, "type"),
        };
        Place::within(node, &format!("{kind}{}", if self.side == Side::Inner { " inside" } else { "" }))
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated> {
        match &self.part {
            Part::Field(call, _) => {
                let extra = || {
                    program
                        .get(&program.only(&program.get(call, EXTRA)?)?, &keyword.name)
                        .filter(|_| self.side != Side::Inner)
                };
                let own = self.argument_for(keyword).and_then(|name| program.get(call, name));
                Stated::of(program, keyword, extra().or(own)?)
            }
            Part::Note(annotated, index) if self.argument_for(keyword) == Some("description") => {
                Some(Stated::Text(annotated.at(&annotated.entries()[*index].value)))
            }
            Part::Type(own, _)
                if keyword.name == "enum"
                    && self.side == Side::Whole
                    && program.name_of(own) == "Literal" =>
            {
                let values: Option<Vec<_>> =
                    own.positional().iter().map(|value| program.data(value)).collect();
                Some(values.map_or(Stated::Unreadable, |values| Stated::Value(values.into())))
            }
            _ => None,
        }
        .map(|stated| {
            if self.is_unclear && keyword.is_description() {
                Stated::Prose(Box::new(|_| true))
            } else {
                stated
            }
        })
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        match &self.part {
            _ if self.is_unclear && edit.keyword.is_description() => {
                Err(Some("The docstring has the same text, and the code does not show which one counts"))
            }
            Part::Field(call, around) => self.write_field(program, call, around.as_ref(), edit),
            Part::Note(annotated, index) if self.stated(program, &edit.keyword).is_some() => {
                Ok(match &edit.new {
                    Some(new) => {
                        let printer = program.printer(&annotated.entries()[*index].value);
                        printer.replace(&printer.value(new))
                    }
                    None => without(program, annotated, *index),
                })
            }
            Part::Note(..) => Err(None),
            Part::Type(own, field) => self.write_type(program, own, field.as_ref(), edit),
        }
    }
}

/// Whether `Literal` gives exactly this `enum`. For one value it gives `const`.
fn is_literal(edit: &Edit) -> bool {
    let fits = |value: &Value| {
        edit.schema["type"] == if value.is_string() { "string" } else { "integer" }
            && (value.is_string() || value.is_i64())
    };
    let is_alone = edit.schema.get("format").is_none()
        && ARGUMENTS.iter().all(|(other, ..)| edit.schema.get(other).is_none());
    let values =
        edit.new.as_ref().and_then(Value::as_array).filter(|_| edit.keyword.name == "enum" && is_alone);
    values.is_some_and(|values| values.len() > 1 && values.iter().all(fits))
}

/// `Annotated` goes with the last thing that it adds to its type.
fn without(program: &Program, annotated: &Found, index: usize) -> Splices {
    match annotated.entries() {
        [own, _] => Splices(vec![
            (annotated.range.start..own.range.start, String::new()),
            (own.range.end..annotated.range.end, String::new()),
        ]),
        _ => program.printer(annotated).remove(index),
    }
}
