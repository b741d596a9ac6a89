//! The keywords that the visual editor offers, and how their values are typed without JSON.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};
use toolroom_json::{Error, Json, JsonText, bail};

use crate::kind::{self, Kind};
use crate::refs;

/// What a keyword's value is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Input {
    Text,
    Number,
    Count,
    Flag,
    /// A value of the schema's own type.
    Value,
    /// A list of such values.
    Values,
}

/// A keyword on offer.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Keyword {
    name: &'static str,
    hint: &'static str,
    input: Input,
    /// The kinds that it is for. Empty means all.
    kinds: &'static [Kind],
    suggestions: &'static [&'static str],
}

const TEXT: &[Kind] = &[Kind::String];
const NUMERIC: &[Kind] = &[Kind::Integer, Kind::Number];
const LIST: &[Kind] = &[Kind::List];
const KEYED: &[Kind] = &[Kind::Object, Kind::Map];
const FORMATS: &[&str] =
    &["date-time", "date", "time", "duration", "email", "hostname", "uri", "uuid", "ipv4", "ipv6"];

const fn offer(name: &'static str, hint: &'static str, input: Input, kinds: &'static [Kind]) -> Keyword {
    Keyword { name, hint, input, kinds, suggestions: &[] }
}

/// Every keyword on offer, in menu order.
pub const KEYWORDS: &[Keyword] = &[
    offer("enum", "Only these values", Input::Values, &[]),
    offer("default", "Assumed when left out", Input::Value, &[]),
    offer("examples", "Values to show the model", Input::Values, &[]),
    offer("const", "Exactly this value", Input::Value, &[]),
    Keyword { suggestions: FORMATS, ..offer("format", "A date, an email address…", Input::Text, TEXT) },
    offer("pattern", "A regular expression", Input::Text, TEXT),
    offer("minLength", "Fewest characters", Input::Count, TEXT),
    offer("maxLength", "Most characters", Input::Count, TEXT),
    offer("minimum", "At least", Input::Number, NUMERIC),
    offer("maximum", "At most", Input::Number, NUMERIC),
    offer("exclusiveMinimum", "More than", Input::Number, NUMERIC),
    offer("exclusiveMaximum", "Less than", Input::Number, NUMERIC),
    offer("multipleOf", "In steps of", Input::Number, NUMERIC),
    offer("minItems", "Fewest items", Input::Count, LIST),
    offer("maxItems", "Most items", Input::Count, LIST),
    offer("uniqueItems", "No item twice", Input::Flag, LIST),
    Keyword {
        suggestions: &["false", "true"],
        ..offer("additionalProperties", "Allow or forbid other keys", Input::Flag, &[Kind::Object])
    },
    offer("minProperties", "Fewest keys", Input::Count, KEYED),
    offer("maxProperties", "Most keys", Input::Count, KEYED),
    offer("title", "A short label", Input::Text, &[]),
    offer("deprecated", "No longer to be used", Input::Flag, &[]),
];

pub(crate) fn input(keyword: &str) -> Option<Input> {
    KEYWORDS.iter().find(|offered| offered.name == keyword).map(|offered| offered.input)
}

/// Whether `keyword` applies only to other kinds, as `minLength` does for an integer.
pub(crate) fn is_for_other_kinds(keyword: &str, kind: Kind) -> bool {
    let kind = if kind == Kind::Choice { Kind::String } else { kind };
    KEYWORDS
        .iter()
        .any(|offered| offered.name == keyword && !offered.kinds.is_empty() && !offered.kinds.contains(&kind))
}

/// A schema for the value of `keyword` in `owner`. If the keyword holds a list, the schema is for one item.
pub(crate) fn value_schema(keyword: &str, owner: &Value, root: &Value) -> Value {
    match input(keyword) {
        Some(Input::Text) => json!({"type": "string"}),
        Some(Input::Number) => json!({"type": "number"}),
        Some(Input::Count) => json!({"type": "integer"}),
        Some(Input::Flag) => json!({"type": "boolean"}),
        // The values that are listed do not limit what may be listed beside them.
        Some(_) if matches!(keyword, "enum" | "const") => {
            json!({"type": types_of(owner, root, false, DEEPEST)})
        }
        Some(Input::Value | Input::Values) => json!({"type": types_of(owner, root, true, DEEPEST)}),
        None => json!({}),
    }
}

/// How many references and variants deep a type is looked for.
const DEEPEST: usize = 6;

/// The types that a value of `schema` can have, unless nothing limits them. With `by_values`, those that it lists do.
fn types_of<'a>(schema: &'a Value, root: &'a Value, by_values: bool, depth: usize) -> Option<Vec<&'a str>> {
    let own = kind::types(schema);
    if !own.is_empty() {
        return Some(own);
    }
    let depth = depth.checked_sub(1)?;
    let of = |other: &'a Value| types_of(other, root, by_values, depth);
    let listed =
        schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref));
    let mut types = match (listed.filter(|_| by_values), kind::variants(schema)) {
        (Some(values), _) => values.iter().map(kind::type_of).collect(),
        (None, []) => refs::target(schema, root)
            .into_iter()
            .chain(schema["allOf"].as_array().into_iter().flatten())
            .find_map(of)?,
        (None, variants) => variants.iter().map(of).collect::<Option<Vec<_>>>()?.concat(),
    };
    let mut seen = HashSet::new();
    types.retain(|name| seen.insert(*name));
    Some(types)
}

/// Reads a typed value: as JSON if `schema` allows what that gives, and otherwise as a string.
pub(crate) fn read(text: &str, schema: &Value) -> Result<Value, Error> {
    let parsed = JsonText::strict(text);
    if let Ok(source) = &parsed
        && let value = source.json().to_value()
        && kind::admits(schema, &value)
    {
        return match source.losses().pop() {
            Some((_, loss)) => Err(Error::new(loss)),
            None => Ok(value),
        };
    }
    match parsed {
        Err(error) if text.starts_with(['{', '[']) && !kind::types(schema).contains(&"string") => {
            bail!("{error}. To mean the text itself, put it in quotes")
        }
        _ if kind::admits(schema, &Value::from("")) => Ok(text.into()),
        _ => {
            let wanted: Vec<_> = kind::types(schema).into_iter().map(kind::in_words).collect();
            bail!("`{text}` is not {}", wanted.join(" or "))
        }
    }
}

/// The text that [`read`] turns back into `value`: a string goes without quotes where it can.
pub(crate) fn show(value: &Value, schema: &Value) -> String {
    match value.as_str() {
        Some(text)
            if !text.is_empty()
                && text.trim() == text
                && !text.contains(char::is_control)
                && read(text, schema).is_ok_and(|back| back == *value) =>
        {
            text.to_owned()
        }
        _ => Json::from(value).spaced(),
    }
}
