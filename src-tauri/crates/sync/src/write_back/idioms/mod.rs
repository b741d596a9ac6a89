//! The ways in which code says what a schema is. Walking a definition gives the layers of each subschema.

mod arguments;
pub(crate) mod docstring;
pub(crate) mod go;
mod imports;
mod indentation;
mod literal;
pub(crate) mod openapi;
pub(crate) mod pydantic;
mod shape;
pub(crate) mod text;
pub(crate) mod unparsed;
pub(crate) mod zod;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;
use toolroom_json::pointer;
use toolroom_json::splice::Splices;
use toolroom_model::tool::Tool;
use toolroom_schema::refs;

use super::code::syntax::{Kind, Language, Node, NodeId};
use super::code::{Found, Program, json_within};
use super::edits::{Edit, Keyword};

/// References can multiply, so one tool's walk ends after so many schemas, and at this depth.
const MOST_VISITS: usize = 100_000;
const DEEPEST_VISIT: usize = 120;

/// Why a layer cannot take an edit. There is no reason if it has nothing to do with that keyword.
pub(crate) type Refusal = Option<&'static str>;
/// For one subschema, the layer that wins comes first.
pub(crate) type Layers = Vec<Rc<dyn Layer>>;
/// The layers of each subschema, by its pointer. Those of the tool's own description have none.
pub(crate) type Spots = HashMap<Option<String>, Layers>;

/// A piece of code that says something about one subschema, or could.
pub(crate) trait Layer {
    fn place(&self) -> Place;

    fn role(&self) -> Role {
        Role::Own
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated>;

    /// Makes the edit, or the next step towards it. The code is then read again.
    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal>;
}

/// Subschemas that have a layer at the same place share what is written there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) node: NodeId,
    /// It tells apart several layers of one node.
    pub(crate) part: String,
}

/// A keyword that no layer states yet is offered to the layers in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Preferred,
    Own,
    /// It changes no schema, and gives a shared one a layer at the place of use.
    Detour,
}

pub(crate) enum Stated {
    /// The expression that gives a description.
    Text(Found),
    /// A description that is part of something else, and whether it reads as a given text.
    Prose(Box<dyn Fn(&str) -> bool>),
    Value(Value),
    Unreadable,
}

impl Place {
    pub(crate) fn of(node: &Node) -> Self {
        Self::within(node, "")
    }

    pub(crate) fn within(node: &Node, part: &str) -> Self {
        Self { node: node.id(), part: part.to_owned() }
    }
}

impl Stated {
    pub(crate) fn of(program: &Program, keyword: &Keyword, value: Found) -> Option<Self> {
        match keyword.is_description() {
            true => (!matches!(value.kind, Kind::Data(Value::Null))).then_some(Self::Text(value)),
            false => Some(program.data(&value).map_or(Self::Unreadable, Self::Value)),
        }
    }
}

/// Where a walk is in a tool's schema.
#[derive(Clone)]
pub(crate) struct At<'w> {
    pointer: String,
    /// The subschema as a run gave it. Without one, all that the code has is visited.
    guide: Option<&'w Value>,
    /// Those of the schemas around it.
    detours: Layers,
}

impl<'w> At<'w> {
    /// There is none if the tool has no such subschema.
    fn below(&self, tokens: &[&str]) -> Option<Self> {
        let relative = tokens.iter().fold(String::new(), |so_far, token| pointer::join(&so_far, token));
        let guide = match self.guide {
            Some(guide) => Some(guide.pointer(&relative).filter(|inner| inner.is_object())?),
            None => None,
        };
        Some(Self { pointer: format!("{}{relative}", self.pointer), guide, detours: self.detours.clone() })
    }

    fn property(&self, name: &str) -> Option<Self> {
        self.below(&["properties", name])
    }

    /// One of the `count` options of a union.
    fn option(&self, index: usize, count: usize) -> Option<Self> {
        let fits = |keyword: &&str| {
            self.guide.is_none_or(|guide| guide[*keyword].as_array().map(Vec::len) == Some(count))
        };
        self.below(&[["anyOf", "oneOf"].into_iter().find(fits)?, &index.to_string()])
    }

    /// The other option, if the schema is one of two and the first fits `is_extra`.
    fn beside(&self, is_extra: impl Fn(&Value) -> bool) -> Option<Self> {
        self.option(1 - self.guide?["anyOf"].as_array()?.iter().position(is_extra)?.min(1), 2)
    }

    fn with(&self, detours: impl IntoIterator<Item = Rc<dyn Layer>>) -> Self {
        Self { detours: self.detours.iter().cloned().chain(detours).collect(), ..self.clone() }
    }

    fn is_root(&self) -> bool {
        !self.pointer.contains('/')
    }

    fn description(&self) -> Option<&'w str> {
        self.guide?["description"].as_str()
    }
}

/// Walks one definition beside the tool that it is taken to give.
pub(crate) struct Walk<'w> {
    pub(crate) program: &'w Program<'w>,
    pub(crate) tool: Option<&'w Tool>,
    pub(crate) spots: Spots,
    openapi: Option<openapi::Version>,
    /// The nodes that were visited without a guide, and the definitions under `$defs` that were entered.
    seen: HashSet<NodeId>,
    entered: HashSet<String>,
    depth: usize,
    visits: usize,
}

impl<'w> Walk<'w> {
    pub(crate) fn of(program: &'w Program<'w>, tool: Option<&'w Tool>) -> Self {
        let (spots, seen, entered) = Default::default();
        Self { program, tool, spots, openapi: None, seen, entered, depth: 0, visits: 0 }
    }

    pub(crate) fn root(&self) -> At<'w> {
        At { pointer: String::new(), guide: self.tool.map(|tool| &tool.schema.0), detours: Vec::new() }
    }

    /// For a schema that is not the tool's input, and must stay as it is.
    pub(crate) fn elsewhere(&mut self) -> At<'w> {
        self.visits += 1;
        At { pointer: format!("?{}", self.visits), guide: None, detours: Vec::new() }
    }

    /// Adds a layer of the tool's own description.
    pub(crate) fn describe(&mut self, layer: impl Layer + 'static) {
        self.spots.entry(None).or_default().push(Rc::new(layer));
    }

    fn add(&mut self, at: &At, layer: impl Layer + 'static) {
        let layers = self.spots.entry(Some(at.pointer.clone())).or_default();
        let is_new = |detour: &&Rc<dyn Layer>| !layers.iter().any(|known| Rc::ptr_eq(known, detour));
        let detours: Vec<_> = at.detours.iter().filter(is_new).cloned().collect();
        layers.extend(detours);
        layers.push(Rc::new(layer));
    }

    /// Where a type's own schema is: here, or under `$defs` if a reference leads there for the first time.
    fn inside(&mut self, at: &At<'w>) -> Option<At<'w>> {
        let reference =
            at.guide.and_then(|guide| guide["$ref"].as_str().or(guide["allOf"][0]["$ref"].as_str()));
        let Some(reference) = reference else { return Some(at.clone()) };
        let pointer = refs::to_pointer(reference).filter(|pointer| is_definition(pointer))?;
        let guide = Some(self.tool?.schema.pointer(&pointer)?);
        self.entered.insert(pointer.clone()).then_some(At { pointer, guide, detours: Vec::new() })
    }

    fn visit(&mut self, found: &Found, at: &At, visit: impl FnOnce(&mut Self)) {
        self.visits += 1;
        if self.visits < MOST_VISITS
            && self.depth < DEEPEST_VISIT
            && (at.guide.is_some() || self.seen.insert(found.id()))
        {
            self.depth += 1;
            visit(self);
            self.depth -= 1;
        }
    }

    /// Walks an expression that gives a schema in any idiom.
    pub(crate) fn schema(&mut self, found: &Found, at: &At<'w>) {
        self.spread(found, &at.with(shape::spreading(self.program, found)));
    }

    /// As [`Self::schema`], for an expression that has a layer of its own around it already.
    fn spread(&mut self, found: &Found, at: &At<'w>) {
        let program = self.program;
        if let Some(taken) = self.branch_taken(found, at) {
            return self.visit(&taken, at, |walk| walk.schema(&taken, at));
        }
        if zod::is_zod(program, found) {
            return zod::walk(self, found, at);
        }
        self.visit(found, at, |walk| match &found.kind {
            _ if at.is_root() && shape::is_shape(program, found) => shape::walk(walk, found, at, false),
            Kind::Mapping(_) => literal::walk(walk, found, at),
            Kind::Class(_) if found.language == Language::Go => go::structure(walk, found, at),
            Kind::Class(_) => pydantic::model(walk, found, at),
            Kind::Literal(literal) if found.language == Language::Go => {
                let json = literal
                    .raw_bytes()
                    .and_then(|bytes| json_within(program.text(found.file), bytes, found.file));
                json.and_then(|json| json.root)
                    .iter()
                    .for_each(|root| literal::walk(walk, &Found::of(root), at));
            }
            Kind::Call(..) => walk.call(found, at),
            _ => walk.behind(found, at),
        });
    }

    /// Of the objects that a condition chooses among, the only one that has just the tool's parameters.
    fn branch_taken(&self, found: &Found, at: &At) -> Option<Found> {
        let wanted: BTreeSet<_> = at.guide?["properties"].as_object()?.keys().cloned().collect();
        let next = |one: &Vec<Found>| match &one[..] {
            [one] if one.callee().is_none() => Some(self.program.step(one)),
            _ => None,
        };
        let branches = std::iter::successors(Some(vec![found.clone()]), next)
            .take(DEEPEST_VISIT)
            .last()
            .filter(|all| all.len() > 1)?;
        let fits = |branch: &&Found| {
            let mut trial = Walk::of(self.program, None);
            trial.schema(branch, &trial.root());
            let own = trial
                .spots
                .keys()
                .flatten()
                .filter_map(|own| pointer::split(own).filter(|(parent, _)| *parent == "/properties"));
            own.map(|(_, name)| name).collect::<BTreeSet<_>>() == wanted
        };
        let mut fitting = branches.iter().filter(fits);
        fitting.next().filter(|_| fitting.next().is_none()).cloned()
    }

    /// Of several things that a condition chooses among, none is known to be the tool's.
    fn behind(&mut self, found: &Found, at: &At<'w>) {
        match &shape::behind(self.program, found)[..] {
            [one] => self.spread(one, at),
            several => several.iter().for_each(|one| {
                let elsewhere = self.elsewhere();
                self.spread(one, &elsewhere)
            }),
        }
    }

    /// At the root, a call that is given a model converts it, as `zodToJsonSchema` and `model_json_schema` do.
    fn call(&mut self, call: &Found, at: &At<'w>) {
        let (program, Some(callee)) = (self.program, call.callee()) else { return };
        let receiver = callee.member().map(|(receiver, _)| receiver);
        if receiver.as_ref().is_some_and(|receiver| program.name_of(receiver) == "Type") {
            return literal::type_box(self, call, at);
        }
        let types = if matches!(callee.kind, Kind::Index(..)) { callee.positional() } else { Vec::new() };
        let given: Vec<_> = [call.positional(), types, receiver.into_iter().collect()].concat();
        let is_model = |one: &&Found| {
            zod::is_zod(program, one)
                || program.only(one).is_some_and(|one| matches!(one.kind, Kind::Class(_)))
        };
        match given.iter().find(is_model).filter(|_| at.is_root()) {
            Some(model) => self.spread(model, at),
            None if at.is_root() && program.step(call).is_empty() => {
                given.iter().take(1).for_each(|schema| self.schema(schema, at))
            }
            None => self.behind(call, at),
        }
    }
}

pub(crate) fn is_definition(pointer: &str) -> bool {
    pointer.starts_with("/$defs/") || pointer.starts_with("/definitions/")
}
