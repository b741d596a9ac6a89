//! Holds a pasted request to the types in its provider's SDK. `tests/real/sdk_types.py` generates the data.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;
use toolroom_json::{Json, names};
use toolroom_model::catalog::{Dialect, built_in};

/// One thing that a value may be.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Any,
    Null,
    Boolean,
    Number,
    String,
    Object,
    Word(String),
    List(Vec<Shape>),
    Record(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    fields: HashMap<String, Vec<Shape>>,
    required: Vec<String>,
    /// It must have exactly one of its fields.
    #[serde(default)]
    is_union: bool,
}

static RECORDS: LazyLock<HashMap<String, Record>> =
    LazyLock::new(|| include_str!("../data/sdk_types.jsonl").lines().map(built_in).collect());

/// Every fixed word of every dialect.
static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    RECORDS.values().flat_map(|record| record.fields.values()).flat_map(|shapes| words(shapes)).collect()
});

/// The fields that say which record of several a value is.
const TAGS: [&str; 2] = ["type", "role"];

/// One place where a request differs from the types.
pub(crate) struct Mismatch {
    pub(crate) path: String,
    pub(crate) message: String,
    /// It is refused. Otherwise the service may be newer or more lenient than its SDK.
    pub(crate) is_certain: bool,
}

/// Only the history and the tools are checked, and only where the body has them.
pub(crate) fn mismatches(body: &Json, dialect: Dialect) -> Vec<Mismatch> {
    let (checker, request) = (Checker(dialect), &RECORDS[dialect.name()]);
    let given = body.members().iter().filter(|(_, value)| !value.is_null());
    given
        .filter_map(|(name, value)| Some(checker.value(value, checker.field(request, name)?, name, name)))
        .flatten()
        .collect()
}

fn words(shapes: &[Shape]) -> impl Iterator<Item = &str> {
    shapes.iter().filter_map(|shape| if let Shape::Word(word) = shape { Some(word.as_str()) } else { None })
}

fn records(shapes: &[Shape]) -> impl Iterator<Item = &'static Record> {
    shapes.iter().filter_map(|shape| if let Shape::Record(name) = shape { RECORDS.get(name) } else { None })
}

impl Shape {
    fn in_words(&self) -> Option<&'static str> {
        Some(match self {
            Self::Any | Self::Null => return None,
            Self::Boolean => "true or false",
            Self::Number => "a number",
            Self::String | Self::Word(_) => "a string",
            Self::Object | Self::Record(_) => "an object",
            Self::List(_) => "a list",
        })
    }

    fn takes_whole(&self, value: &Json) -> bool {
        match (self, value) {
            (Self::Word(word), Json::String(text)) => word == text,
            (Self::Any, _)
            | (Self::Null, Json::Null)
            | (Self::Boolean, Json::Bool(_))
            | (Self::Number, Json::Number(_))
            | (Self::String, Json::String(_))
            | (Self::Object, Json::Object(_)) => true,
            _ => false,
        }
    }
}

struct Checker(Dialect);

impl Checker {
    /// generateContent reads JSON as Protocol Buffers do: names in either case, null for any field, one item for a
    /// list, and a number in quotes.
    fn is_protobuf(&self) -> bool {
        self.0 == Dialect::GoogleGenerate
    }

    fn known_as<'r>(&self, record: &'r Record, name: &str) -> Option<(&'r String, &'r Vec<Shape>)> {
        let is_respelt =
            |(known, _): &(&String, _)| self.is_protobuf() && names::words(known) == names::words(name);
        record.fields.get_key_value(name).or_else(|| record.fields.iter().find(is_respelt))
    }

    fn field<'r>(&self, record: &'r Record, name: &str) -> Option<&'r [Shape]> {
        self.known_as(record, name).map(|(_, shapes)| shapes.as_slice())
    }

    /// `name` is the field that `value` is, or is in.
    fn value(&self, value: &Json, shapes: &[Shape], path: &str, name: &str) -> Vec<Mismatch> {
        if shapes.iter().any(|shape| shape.takes_whole(value)) {
            return Vec::new();
        }
        let lists = || {
            shapes.iter().filter_map(|shape| if let Shape::List(item) = shape { Some(item) } else { None })
        };
        let as_list = |item: &Vec<Shape>| -> Vec<_> {
            let items = value.items().iter().enumerate();
            items.flat_map(|(index, value)| self.value(value, item, &format!("{path}.{index}"), "")).collect()
        };
        let found = match value {
            Json::Object(_) if records(shapes).next().is_some() => {
                Some(self.one_of_records(value, shapes, path))
            }
            Json::Array(_) => lists().map(as_list).min_by_key(|found| gravity(found)),
            Json::String(word) if words(shapes).next().is_some() => {
                Some(vec![self.unknown_word(word, words(shapes), path, name)])
            }
            Json::Object(_) if self.is_protobuf() => lists().map(as_list).next(),
            Json::String(text) if self.is_protobuf() && text.parse::<f64>().is_ok() => {
                shapes.iter().any(|shape| matches!(shape, Shape::Number)).then(Vec::new)
            }
            _ => None,
        };
        found.unwrap_or_else(|| {
            let mut wanted: Vec<_> = shapes.iter().filter_map(Shape::in_words).collect();
            wanted.sort_unstable();
            wanted.dedup();
            vec![Mismatch {
                path: path.to_owned(),
                message: format!("{} must be {}", subject(name), wanted.join(" or ")),
                is_certain: true,
            }]
        })
    }

    /// A word that stands elsewhere in the types is in the wrong place or dialect. Any other may be new, and so
    /// may any word in Interactions, whose earlier forms are still accepted.
    fn unknown_word<'w>(
        &self,
        word: &str,
        taken: impl Iterator<Item = &'w str>,
        path: &str,
        name: &str,
    ) -> Mismatch {
        let mut seen = HashSet::new();
        let taken: Vec<_> = taken.filter(|word| seen.insert(*word)).collect();
        Mismatch {
            path: path.to_owned(),
            message: format!(
                "{} is `{word}`, and here {} takes {}",
                subject(name),
                self.0,
                names::listed(&taken)
            ),
            is_certain: WORDS.contains(word) && self.0 != Dialect::GoogleInteractions,
        }
    }

    /// The mismatches with the record that the author most likely meant.
    fn one_of_records(&self, value: &Json, shapes: &[Shape], path: &str) -> Vec<Mismatch> {
        let mut candidates: Vec<_> = records(shapes).collect();
        for (tag, word) in TAGS.into_iter().filter_map(|tag| Some((tag, value[tag].as_str()?))) {
            let taken =
                |record: &&'static Record| words(record.fields.get(tag).map_or(&[][..], Vec::as_slice));
            let tagged: Vec<_> =
                candidates.iter().copied().filter(|record| taken(record).any(|own| own == word)).collect();
            if !tagged.is_empty() {
                candidates = tagged;
            } else if candidates.len() > 1 && candidates.iter().flat_map(taken).next().is_some() {
                return vec![self.unknown_word(
                    word,
                    candidates.iter().flat_map(taken),
                    &format!("{path}.{tag}"),
                    tag,
                )];
            }
        }
        let tried = candidates.into_iter().map(|record| {
            let strangers =
                value.members().iter().filter(|(name, _)| self.field(record, name).is_none()).count();
            (strangers, self.record(value, record, path))
        });
        tried
            .min_by_key(|(strangers, found)| (*strangers, gravity(found)))
            .map(|(_, found)| found)
            .unwrap_or_default()
    }

    fn record(&self, value: &Json, record: &Record, path: &str) -> Vec<Mismatch> {
        let (mut found, mut present) = (Vec::new(), Vec::new());
        let doubtful =
            |name, message| Mismatch { path: format!("{path}.{name}"), message, is_certain: false };
        for (name, member) in value.members() {
            match self.known_as(record, name) {
                // Chat Completions ignores the fields that it does not know.
                None if self.0 == Dialect::OpenaiChat || member.is_null() && self.is_protobuf() => {}
                None => found.push(doubtful(name, format!("{} has no field `{name}` here", self.0))),
                Some((known, shapes))
                    if member.is_null() && !shapes.iter().any(|shape| shape.takes_whole(member)) =>
                {
                    let is_fine = self.is_protobuf() || record.required.contains(known);
                    found.extend(
                        (!is_fine).then(|| doubtful(name, format!("`{name}` cannot be null. Leave it out"))),
                    );
                }
                Some((known, _)) if known == "name" && member.as_str() == Some("") => {}
                Some((known, shapes)) => {
                    present.push(known);
                    found.extend(self.value(member, shapes, &format!("{path}.{name}"), name));
                }
            }
        }
        let missing = record.required.iter().filter(|name| !present.contains(name));
        let mut lacks: Vec<_> = missing.map(|name| format!("It needs a value for `{name}`")).collect();
        lacks.extend((record.is_union && present.len() != 1).then(|| {
            format!(
                "It must have exactly one field, which says what it is, and has {} that {} knows",
                present.len(),
                self.0
            )
        }));
        found.extend(lacks.into_iter().map(|message| Mismatch {
            path: path.to_owned(),
            message,
            is_certain: true,
        }));
        found
    }
}

fn gravity(found: &[Mismatch]) -> (usize, usize) {
    (found.iter().filter(|mismatch| mismatch.is_certain).count(), found.len())
}

fn subject(name: &str) -> String {
    if name.is_empty() { "This item".to_owned() } else { format!("`{name}`") }
}
