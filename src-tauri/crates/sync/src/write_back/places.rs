//! Every place from which a tool's definition takes a description.

use std::rc::Rc;

use super::docstring::{Docstring, Entry};
use super::framework::Framework;
use super::index::{InFile, Index};
use super::literal::{self, Literal, Splice};
use super::scalar::Scalar;
use super::syntax::{Group, Key, Kind, Node};

const DESCRIPTION_KEYS: [&str; 3] = ["description", "description_override", "modelDescription"];
/// Under these keys a tool has its parameters.
const SCHEMA_KEYS: [&str; 7] = [
    "inputSchema",
    "input_schema",
    "parameters",
    "parametersJsonSchema",
    "schema",
    "args_schema",
    "requestBody",
];
/// Under these keys a schema has another that describes the same value, or its items.
const INNER_KEYS: [&str; 9] =
    ["this", "$ref", "items", "anyOf", "oneOf", "allOf", "additionalProperties", "schema", "content"];
/// References can multiply, so one tool's search ends after so many nodes.
const MOST_VISITS: usize = 200_000;

#[derive(Clone)]
pub(super) struct Place {
    pub(super) file: usize,
    pub(super) at: usize,
    /// The parameter that it describes, and those that this is nested in.
    pub(super) fields: Vec<String>,
    pub(super) is_in_schema: bool,
    /// The innermost class, variable or reference that leads to it.
    pub(super) definition: Option<String>,
    pub(super) precedence: Precedence,
    pub(super) slot: Slot,
}

/// Of several places that describe one thing, the last kind here wins. Where the framework is not known, a
/// parameter's places all rank as keywords, so that only the imported text decides among them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Class,
    Docstring,
    Annotation,
    Keyword,
    PreferredAnnotation,
    PreferredDocstring,
}

#[derive(Clone)]
pub(super) enum Slot {
    Literals(Rc<[Literal]>),
    Scalar(Rc<Scalar>),
    /// An OpenAPI operation's summary and description, which importing joins.
    Operation([Rc<Scalar>; 2]),
    Docstring(Rc<Docstring>),
    Entry(Rc<Docstring>, Entry),
    SharedConstant(String),
    Computed,
}

impl Slot {
    pub(super) fn says(&self, text: &str) -> bool {
        match self {
            Self::Literals(literals) => literal::joined(literals).trim() == text.trim(),
            Self::Scalar(scalar) => scalar.value.trim() == text.trim(),
            Self::Operation([summary, description]) => {
                let (summary, description) = (summary.value.trim(), description.value.trim());
                let repeats = summary.trim_end_matches('.') == description.trim_end_matches('.');
                text.trim()
                    == if repeats { summary.to_owned() } else { format!("{summary}\n\n{description}") }.trim()
            }
            Self::Docstring(docstring) => docstring.gives(text),
            Self::Entry(docstring, entry) => docstring.entry_says(entry, text),
            Self::SharedConstant(_) | Self::Computed => false,
        }
    }

    /// Why a text would not read back from here.
    pub(super) fn limitation(&self) -> &'static str {
        match self {
            Self::Docstring(docstring) | Self::Entry(docstring, _)
                if docstring.framework == Framework::Unknown =>
            {
                "The code does not show which framework reads this docstring, and some would not read this text back"
            }
            _ => "The framework would not read this text back from a docstring",
        }
    }

    /// There are none if the text would not read back from this place.
    pub(super) fn rewrite(&self, file: &str, old: &str, new: &str) -> Option<Vec<Splice>> {
        Some(match self {
            Self::Literals(literals) => literal::rewrite(file, literals, new),
            Self::Scalar(scalar) => vec![scalar.rewrite(file, new)],
            Self::Operation(both) => {
                let texts: [_; 2] = new.split_once("\n\n").unwrap_or((new, new)).into();
                let changed = both.iter().zip(texts).filter(|(scalar, text)| scalar.value.trim() != *text);
                changed.map(|(scalar, text)| scalar.rewrite(file, text)).collect()
            }
            Self::Docstring(docstring) => vec![docstring.describe(file, old, new)?],
            Self::Entry(docstring, entry) => vec![docstring.describe_entry(file, entry, new)?],
            Self::SharedConstant(_) | Self::Computed => return None,
        })
    }
}

pub(super) fn of_tool(index: &Index, tool: &InFile<Rc<Group>>) -> Vec<Place> {
    let mut search = Search {
        index,
        places: Vec::new(),
        fields: Vec::new(),
        following: Vec::new(),
        is_in_schema: false,
        visits: 0,
    };
    search.tool(tool.file, &tool.item);
    search.places
}

struct Search<'a> {
    index: &'a Index<'a>,
    places: Vec<Place>,
    fields: Vec<String>,
    /// The names that led here.
    following: Vec<String>,
    is_in_schema: bool,
    visits: usize,
}

impl Search<'_> {
    fn tool(&mut self, file: usize, group: &Group) {
        let is_operation = group.kind == Kind::Mapping && group.get(&["__name__"]).is_some();
        match (group.get(&["summary"]).filter(|_| is_operation), group.get(&DESCRIPTION_KEYS)) {
            (Some(Node::Scalar(summary)), Some(Node::Scalar(description))) => {
                self.add(
                    file,
                    summary.range.start,
                    Precedence::Keyword,
                    Slot::Operation([summary.clone(), description.clone()]),
                );
            }
            (Some(text), None) | (_, Some(text)) => self.description(file, text, Precedence::Keyword),
            (None, None) => {}
        }
        for (position, (key, node)) in group.entries.iter().enumerate() {
            match (key.as_word(), node) {
                (Some(word), _) if SCHEMA_KEYS.contains(&word) => self.parameters(file, node),
                (_, Node::Docstring(docstring)) => self.docstring(file, docstring),
                (None | Some("func" | "function"), _) => {
                    self.follow(file, node, |search, file, found| match found {
                        // The MCP SDK's older `tool(name, description, shape)` takes them in order.
                        Node::Text(_) | Node::Template { .. } if position == 1 => {
                            search.description(file, node, Precedence::Keyword)
                        }
                        Node::Group(inner) if is_shape(inner) && inner.get(&["inputSchema"]).is_none() => {
                            search.parameters(file, found)
                        }
                        Node::Group(inner) => search.tool(file, inner),
                        _ => {}
                    })
                }
                _ => {}
            }
        }
    }

    fn docstring(&mut self, file: usize, docstring: &Rc<Docstring>) {
        self.add(file, docstring.at, Precedence::Docstring, Slot::Docstring(docstring.clone()));
        let precedence = match docstring.framework {
            Framework::Agents | Framework::LangChain { .. } => Precedence::PreferredDocstring,
            Framework::Unknown => Precedence::Keyword,
            _ => Precedence::Docstring,
        };
        for name in &docstring.parameters {
            let (Some(entry), Some(literal)) = (docstring.entry(name), &docstring.literal) else { continue };
            let (at, slot) = (literal.range.start + entry.text.start, Slot::Entry(docstring.clone(), entry));
            self.places.push(Place {
                file,
                at,
                fields: vec![name.clone()],
                is_in_schema: true,
                definition: None,
                precedence,
                slot,
            });
        }
    }

    fn parameters(&mut self, file: usize, node: &Node) {
        self.is_in_schema = true;
        self.schema(file, node);
        self.is_in_schema = false;
    }

    fn schema(&mut self, file: usize, node: &Node) {
        self.follow(file, node, |search, file, node| {
            let Node::Group(group) = node else { return };
            match group.get(&["in"]).and(group.get(&["name"])).and_then(Node::text) {
                Some(parameter) => search.field(parameter, |search| search.keywords(file, group)),
                None if is_shape(group) => search.properties(file, node),
                None if matches!(group.kind, Kind::Function { .. }) => {}
                None => search.keywords(file, group),
            }
        });
    }

    fn keywords(&mut self, file: usize, group: &Group) {
        for (key, node) in &group.entries {
            match (key, key.as_word().unwrap_or_default(), node) {
                (Key::Annotation(framework), ..) => {
                    let precedence = match framework {
                        Framework::Agents => Precedence::PreferredAnnotation,
                        Framework::Unknown => Precedence::Keyword,
                        _ => Precedence::Annotation,
                    };
                    self.description(file, node, precedence)
                }
                (.., Node::Docstring(docstring)) if docstring.literal.is_some() => {
                    self.add(file, docstring.at, Precedence::Class, Slot::Docstring(docstring.clone()));
                }
                (_, "description", _) => self.description(file, node, Precedence::Keyword),
                (_, "properties", _) => self.properties(file, node),
                (_, "$defs" | "definitions", Node::Group(all)) => {
                    for (name, schema) in &all.entries {
                        self.following.push(name.as_word().unwrap_or_default().to_owned());
                        self.field("$defs".to_owned(), |search| search.schema(file, schema));
                        self.following.pop();
                    }
                }
                // In OpenAPI a body's schema is under its media type.
                (_, word, _) if *key == Key::Position || INNER_KEYS.contains(&word) || word.contains('/') => {
                    self.schema(file, node)
                }
                _ => {}
            }
        }
    }

    fn properties(&mut self, file: usize, node: &Node) {
        self.follow(file, node, |search, file, node| {
            for (key, schema) in node.as_group().into_iter().flat_map(|group| &group.entries) {
                match key.as_word() {
                    Some(name) => search.field(name.to_owned(), |search| search.schema(file, schema)),
                    None => search.schema(file, schema),
                }
            }
        });
    }

    fn field(&mut self, name: String, visit: impl FnOnce(&mut Self)) {
        self.fields.push(name);
        visit(self);
        self.fields.pop();
    }

    /// Visits the node, or what it is a name for.
    fn follow(&mut self, file: usize, node: &Node, visit: impl FnOnce(&mut Self, usize, &Node)) {
        self.visits += 1;
        let (outer, mut found) = (self.following.len(), Some(InFile { file, item: node.clone() }));
        while let Some(InFile { file, item: name @ Node::Name { parts, .. } }) = &found {
            let is_cycle = self.following.contains(&parts[0]);
            self.following.push(parts[0].clone());
            found = self.index.resolve(*file, name).filter(|_| !is_cycle && self.visits < MOST_VISITS);
        }
        if let Some(InFile { file, item }) = found {
            visit(self, file, &item);
        }
        self.following.truncate(outer);
    }

    fn description(&mut self, file: usize, node: &Node, precedence: Precedence) {
        let slot = match (node, self.index.resolve(file, node)) {
            (Node::Text(literals), _) => Slot::Literals(literals.clone()),
            (Node::Scalar(scalar), _) => Slot::Scalar(scalar.clone()),
            (Node::Name { parts, .. }, Some(constant)) if constant.item.text().is_some() => {
                let name = &parts[parts.len() - 1];
                if name.starts_with('*') || !self.index.is_shared(name) {
                    return self.description(constant.file, &constant.item, precedence);
                }
                Slot::SharedConstant(name.clone())
            }
            _ => Slot::Computed,
        };
        self.add(file, node.at(), precedence, slot);
    }

    fn add(&mut self, file: usize, at: usize, precedence: Precedence, slot: Slot) {
        let (fields, definition) = (self.fields.clone(), self.following.last().cloned());
        self.places.push(Place {
            file,
            at,
            fields,
            is_in_schema: self.is_in_schema,
            definition,
            precedence,
            slot,
        });
    }
}

/// Whether the keys are the names of parameters, as in zod's `{ port: z.string() }`, and not JSON Schema's keywords.
fn is_shape(group: &Group) -> bool {
    let is_schema = |(key, node): &(Key, Node)| match node {
        Node::Group(inner) => matches!(inner.kind, Kind::Call(_)),
        Node::Name { .. } => key.as_word() != Some("$ref"),
        _ => false,
    };
    group.kind == Kind::Mapping && group.entries.iter().all(is_schema)
}
