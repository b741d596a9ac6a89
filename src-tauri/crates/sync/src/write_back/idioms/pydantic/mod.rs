//! Python's annotations, from which pydantic makes the schema of a function or a model.

mod layers;

use serde_json::Value;

use self::layers::{Annotation, Part, Side};
use super::arguments::{Argument, Arguments};
use super::docstring::Docstring;
use super::{At, Walk};
use crate::write_back::code::syntax::{Field, Kind};
use crate::write_back::code::{Found, Program};
use crate::write_back::tools::Framework;

/// How a function or a model is read, and how it has its descriptions.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub(crate) framework: Framework,
    /// The framework is one of those that read `Field`, though it may not be known which.
    pub(crate) reads_fields: bool,
    /// It describes parameters as `Annotated[T, "text"]`.
    has_notes: bool,
    /// Before 3.11, Python makes an annotation optional once more if its parameter defaults to `None`.
    wraps_annotations: bool,
}

impl Owner {
    const MODEL: Self = Self::of(Framework::Pydantic, true);

    pub(crate) const fn of(framework: Framework, reads_fields: bool) -> Self {
        Self { framework, reads_fields, has_notes: false, wraps_annotations: false }
    }

    /// In these, a docstring wins over a note, and a note over `Field`. In the others it is the reverse.
    fn prefers_prose(self) -> bool {
        matches!(self.framework, Framework::Agents | Framework::LangChain { .. })
    }
}

/// `docstring` is absent if the framework is told to ignore it.
pub(crate) fn function(walk: &mut Walk, function: &Found, docstring: Option<Docstring>, owner: Owner) {
    let (program, root) = (walk.program, walk.root());
    let parameters = function.function().map_or(&[][..], |function| &function.parameters);
    let arguments = docstring.and_then(|docstring| Arguments::of(docstring, walk.tool));
    let all: Vec<_> = parameters.iter().map(|field| Declared::of(program, function, field)).collect();
    let is_noted = |one: &Declared| {
        one.parts.iter().any(Part::is_note)
            && root.property(&one.name).is_some_and(|at| at.description().is_some())
    };
    let owner = Owner { has_notes: all.iter().any(is_noted), ..owner };
    let has_only_types = all.iter().all(Declared::has_only_types);
    // pydantic-ai takes the fields of a lone model for the parameters.
    if all.iter().all(|one| root.property(&one.name).is_none()) {
        all.iter().filter_map(|one| one.core.as_ref()).for_each(|core| members(walk, core, &root));
    }
    for (field, declared) in parameters.iter().zip(all) {
        let Some(at) = root.property(&declared.name) else { continue };
        let argument = arguments
            .as_ref()
            .map(|all| all.argument(&field.name, has_only_types, declared.has_only_types()));
        let defaults_to_none =
            field.value.as_ref().is_some_and(|value| matches!(value.kind, Kind::Data(Value::Null)));
        // The MCP SDK reads a signature as it is written.
        let is_old = owner.framework != Framework::McpSdk
            && program.code.python_version.is_some_and(|minor| minor < 11);
        declared.walk(walk, &at, Owner { wraps_annotations: defaults_to_none && is_old, ..owner }, argument);
    }
}

pub(super) fn model<'w>(walk: &mut Walk<'w>, class: &Found, at: &At<'w>) {
    let Some(at) = &walk.inside(at) else { return };
    walk.add(at, Docstring::of(class, Framework::Pydantic));
    for (class, field) in fields(walk.program, class) {
        let declared = Declared::of(walk.program, &class, &field);
        at.property(&declared.name)
            .into_iter()
            .for_each(|inner| declared.clone().walk(walk, &inner, Owner::MODEL, None));
    }
}

/// With those that it inherits, each beside its class.
fn fields(program: &Program, class: &Found) -> Vec<(Found, Field)> {
    let Kind::Class(own) = &class.kind else { return Vec::new() };
    let mut all: Vec<_> = own
        .fields
        .iter()
        .filter(|field| field.annotation.is_some())
        .map(|field| (class.clone(), field.clone()))
        .collect();
    for base in own.bases.iter().filter_map(|base| program.only(&class.at(base))) {
        let mut inherited = program.bounded(|| fields(program, &base));
        inherited.retain(|(_, field)| all.iter().all(|(_, known)| known.name != field.name));
        all.extend(inherited);
    }
    all
}

/// What a parameter, a field or a type inside one is declared as.
#[derive(Clone, Default)]
struct Declared {
    /// In the schema.
    name: String,
    /// The outermost comes first.
    parts: Vec<Part>,
    /// The type inside all aliases and annotations.
    core: Option<Found>,
}

impl Declared {
    fn of(program: &Program, owner: &Found, field: &Field) -> Self {
        let default = field.value.as_ref().and_then(|value| field_call(program, &owner.at(value)));
        let mut declared =
            Self { parts: Vec::from_iter(default.map(|call| Part::Field(call, None))), ..Self::default() };
        let takes_default = declared.parts.is_empty() && is_model(program, owner);
        field.annotation.iter().for_each(|annotation| declared.unwrap(program, owner.at(annotation)));
        if let Some(Part::Type(_, default @ None)) = declared.parts.first_mut().filter(|_| takes_default) {
            *default = Some(field.clone());
        }
        let alias = declared.parts.iter().find_map(|part| match part {
            Part::Field(call, _) => program.string(&program.get_any(call, &["validation_alias", "alias"])?),
            _ => None,
        });
        Self { name: alias.unwrap_or_else(|| field.name.clone()), ..declared }
    }

    fn inner(program: &Program, annotation: &Found) -> Self {
        let mut declared = Self::default();
        declared.unwrap(program, annotation.clone());
        declared
    }

    fn unwrap(&mut self, program: &Program, annotation: Found) {
        let arguments =
            if matches!(annotation.kind, Kind::Index(..)) { annotation.positional() } else { Vec::new() };
        let name = program.name_of(&annotation);
        for (index, one) in arguments.iter().enumerate().skip(1).rev().filter(|_| name == "Annotated") {
            let is_text = program
                .only(one)
                .is_some_and(|one| one.string().is_some() || matches!(one.kind, Kind::Joined(_)));
            let call = field_call(program, one).map(|call| Part::Field(call, Some(annotation.clone())));
            self.parts.extend(call.or(is_text.then(|| Part::Note(annotation.clone(), index))));
        }
        let is_marker = ["Required", "NotRequired", "ReadOnly"].contains(&&*name);
        self.parts.extend((!is_marker).then(|| Part::Type(annotation.clone(), None)));
        let next = if name == "Annotated" || is_marker {
            arguments.into_iter().take(1).collect()
        } else {
            program.step(&annotation)
        };
        match &next[..] {
            [next] if !matches!(next.kind, Kind::Class(_) | Kind::Import(..)) => {
                program.bounded(|| self.unwrap(program, next.clone()))
            }
            [next] => self.core = Some(next.clone()),
            _ => self.core = Some(annotation),
        }
    }

    fn has_only_types(&self) -> bool {
        self.parts.iter().all(|part| matches!(part, Part::Type(..)))
    }

    fn walk<'w>(mut self, walk: &mut Walk<'w>, at: &At<'w>, owner: Owner, argument: Option<Argument>) {
        let program = walk.program;
        let options = self.core.as_ref().map(|core| options(program, core)).unwrap_or_default();
        let not_null = at.beside(|option| option["type"] == "null");
        // Some frameworks leave out that a value may be null.
        if let ([only], None) = (&options[..], &not_null) {
            self.unwrap(program, only.clone());
        }
        let reads_notes = owner.prefers_prose()
            || matches!(owner.framework, Framework::FastMcp | Framework::Unknown)
                && at.description().is_some();
        self.parts.retain(|part| reads_notes || !part.is_note());
        self.parts.sort_by_key(|part| !(owner.prefers_prose() && part.is_note()));
        // Where the framework is not known, only the imported text shows which of two places counts.
        let is_from_docstring = owner.framework == Framework::Unknown
            && argument.as_ref().zip(at.description()).is_some_and(|(argument, text)| argument.says(text));
        let is_unclear = is_from_docstring
            && self.parts.iter().any(|part| part.text(program).as_deref() == at.description());
        let is_docstring_first = owner.prefers_prose() || is_from_docstring && !is_unclear;
        let add = |walk: &mut Walk<'w>, at: &At<'w>, side| {
            self.parts
                .iter()
                .for_each(|part| walk.add(at, Annotation { part: part.clone(), side, owner, is_unclear }));
        };
        let (first, last) = if is_docstring_first { (argument, None) } else { (None, argument) };
        first.into_iter().for_each(|argument| walk.add(at, argument));
        add(walk, at, if not_null.is_some() || options.len() > 1 { Side::Outer } else { Side::Whole });
        last.into_iter().for_each(|argument| walk.add(at, argument));
        match (&options[..], not_null) {
            ([only], Some(inner)) => {
                add(walk, &inner, Side::Inner);
                below(walk, only, Some(inner));
            }
            ([] | [_], _) => self.core.iter().for_each(|core| members(walk, core, at)),
            (several, _) => {
                let has_null = at
                    .guide
                    .and_then(|guide| guide["anyOf"].as_array()?.last())
                    .is_some_and(|last| last["type"] == "null");
                let count = several.len() + usize::from(has_null);
                several.iter().enumerate().for_each(|(index, one)| below(walk, one, at.option(index, count)));
            }
        }
    }
}

fn below<'w>(walk: &mut Walk<'w>, annotation: &Found, at: Option<At<'w>>) {
    let Some(at) = &at else { return };
    walk.visit(annotation, at, |walk| {
        Declared::inner(walk.program, annotation).walk(walk, at, Owner::MODEL, None)
    });
}

/// Walks a model's fields, a list's items or a dictionary's values.
fn members<'w>(walk: &mut Walk<'w>, core: &Found, at: &At<'w>) {
    let name = walk.program.name_of(core).to_lowercase();
    match (&core.kind, &*name, &core.positional()[..]) {
        (Kind::Class(_), ..) => walk.visit(core, at, |walk| model(walk, core, at)),
        (_, "list" | "set" | "frozenset" | "sequence", [items]) => below(walk, items, at.below(&["items"])),
        (_, "dict" | "mapping", [_, values]) => below(walk, values, at.below(&["additionalProperties"])),
        _ => {}
    }
}

/// For a type that is the annotation of a result.
pub(crate) fn result(walk: &mut Walk, annotation: &Found) {
    let elsewhere = walk.elsewhere();
    below(walk, annotation, Some(elsewhere));
}

/// The types of a union, without `None`.
fn options(program: &Program, union: &Found) -> Vec<Found> {
    let all = match &union.kind {
        Kind::Union(both) => both.iter().map(|one| union.at(one)).collect(),
        Kind::Index(..) if ["Optional", "Union"].contains(&&*program.name_of(union)) => union.positional(),
        _ => Vec::new(),
    };
    let flat =
        |one: Found| Some(options(program, &one)).filter(|inner| !inner.is_empty()).unwrap_or(vec![one]);
    all.into_iter().filter(|one| !matches!(one.kind, Kind::Data(Value::Null))).flat_map(flat).collect()
}

fn field_call(program: &Program, found: &Found) -> Option<Found> {
    program.only(found).filter(|call| call.callee().is_some() && program.name_of(call) == "Field")
}

/// Whether its fields take `Field` as their default, which those of a dataclass or a function must not.
fn is_model(program: &Program, class: &Found) -> bool {
    let Kind::Class(own) = &class.kind else { return false };
    let mut bases = own.bases.iter().map(|base| class.at(base));
    bases.any(|base| {
        program.name_of(&base) == "BaseModel"
            || program.only(&base).is_some_and(|base| program.bounded(|| is_model(program, &base)))
    })
}
