//! What the rules about all the tools need to know of one. Those rules run after every keystroke, so this is
//! worked out only when the tool changes.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Map, Value, json};
use toolroom_json::names::{self, words};
use toolroom_model::tool::Tool;
use toolroom_schema::{kind, walk};

use crate::words::{is_word_in, key_words};

pub(crate) struct ToolSummary {
    /// Hashes of the key words of the name and of the description, where there are any.
    pub(crate) name: Option<u64>,
    pub(crate) description: Option<u64>,
    pub(crate) is_destructive: bool,
    /// The number of optional parameters, as Anthropic counts them.
    pub(crate) optional: usize,
    /// The number of parameters that can have several types.
    pub(crate) unions: usize,
    pub(crate) schema_bytes: usize,
    pub(crate) constraints: Constraints,
}

impl ToolSummary {
    pub(crate) fn of(tool: &Tool) -> Self {
        let all = walk::all(&tool.schema);
        let properties = all
            .iter()
            .flat_map(|(_, owner)| owner["properties"].as_object().into_iter().flat_map(Map::values));
        let hash = |words: BTreeSet<String>| {
            (!words.is_empty()).then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(words))
        };
        let keywords = all.iter().flat_map(|(_, schema)| schema.as_object().into_iter().flatten());
        Self {
            name: hash(key_words(&tool.name)),
            description: hash(key_words(&tool.description)),
            is_destructive: words(&tool.name)
                .iter()
                .any(|word| is_word_in(word, "delete destroy erase purge wipe terminate truncate")),
            optional: all.iter().map(|(_, owner)| optional_count(owner)).sum(),
            schema_bytes: tool.schema.to_string().len(),
            unions: properties
                .filter(|schema| kind::types(schema).len() > 1 || schema.get("anyOf").is_some())
                .count(),
            constraints: Constraints::among(
                keywords
                    .filter(|(keyword, value)| says_something(keyword, value))
                    .map(|(keyword, _)| keyword.as_str()),
            ),
        }
    }
}

fn optional_count(object: &Value) -> usize {
    let required = kind::required_names(object);
    let names = object["properties"].as_object().into_iter().flat_map(Map::keys);
    names.filter(|name| !required.contains(name.as_str())).count()
}

/// Pydantic writes `default: null` for no default, and Zod gives each integer JavaScript's range and each map's
/// keys a type.
fn says_something(keyword: &str, value: &Value) -> bool {
    const SAFE_INTEGER: u64 = (1 << 53) - 1;
    match keyword {
        "default" => !value.is_null(),
        "minimum" | "maximum" => value.as_i64().map(i64::unsigned_abs) != Some(SAFE_INTEGER),
        "propertyNames" => *value != json!({"type": "string"}),
        _ => true,
    }
}

const CONSTRAINTS: [&str; 26] = [
    "default",
    "minimum",
    "maximum",
    "format",
    "pattern",
    "const",
    "examples",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "prefixItems",
    "contains",
    "minContains",
    "maxContains",
    "minProperties",
    "maxProperties",
    "propertyNames",
    "patternProperties",
    "dependentRequired",
    "not",
    "if",
];

/// A set of the keywords that narrow or suggest a value without giving its shape.
#[derive(Clone, Copy, Default)]
pub(crate) struct Constraints(u32);

impl Constraints {
    pub(crate) fn among<'a>(keywords: impl IntoIterator<Item = &'a str>) -> Self {
        let positions =
            keywords.into_iter().filter_map(|keyword| CONSTRAINTS.iter().position(|known| *known == keyword));
        Self(positions.fold(0, |bits, position| bits | (1 << position)))
    }

    pub(crate) fn others(self) -> Self {
        Self(!self.0)
    }

    /// Those of them that `tools` use, and where, in words.
    pub(crate) fn used_in<'a>(
        self,
        tools: impl Iterator<Item = &'a (&'a Tool, &'a ToolSummary)>,
    ) -> Option<String> {
        let (mut used, mut users) = (0, Vec::new());
        for (tool, summary) in tools.filter(|(_, summary)| summary.constraints.0 & self.0 != 0) {
            used |= summary.constraints.0 & self.0;
            users.push(&tool.name);
        }
        let keywords: Vec<_> = CONSTRAINTS
            .iter()
            .enumerate()
            .filter(|(position, _)| (used >> position) & 1 == 1)
            .map(|(_, name)| name)
            .collect();
        (used != 0).then(|| format!("{}, in {}", names::listed(&keywords), names::listed(&users)))
    }
}
