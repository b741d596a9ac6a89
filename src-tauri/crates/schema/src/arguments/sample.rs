//! Makes up arguments that fit a schema, with values from a question where they seem to belong.

use std::collections::HashSet;
use std::sync::LazyLock;

use jsonschema::Draft;
use regex::Regex;
use serde_json::{Map, Value, json};
use toolroom_json::names::words;
use toolroom_json::{Error, JsonText};

use super::validate::check;
use crate::formats::{example_of, format_of};
use crate::{kind, refs};

const DEEPEST: usize = 4;
const MOST_FIELDS: usize = 30;
/// Where nothing is required, this many fields are filled in.
const OPTIONAL_FIELDS: usize = 2;
/// Only the start of a long question is searched for values.
const MOST_BYTES: usize = 600;
/// A string whose name ends in one of these takes the whole question.
const FREE_TEXT: [&str; 10] =
    ["q", "query", "question", "text", "message", "prompt", "summary", "description", "title", "body"];

/// A value that usually fits `schema`. It may not, for example under a `pattern` that nothing at hand matches.
pub fn sample(schema: &Value, question: &str) -> Value {
    let question = question[..question.floor_char_boundary(MOST_BYTES)].trim();
    let schema = refs::inline(schema);
    Sampler { question, used: HashSet::new() }.object(&schema, 0)
}

/// The first set of arguments in a user's sample, which is one set or a list of them.
pub fn first_in(sample: &str) -> Result<String, Error> {
    Ok(JsonText::lenient(sample)?.json().first().spaced())
}

struct Sampler<'a> {
    question: &'a str,
    /// The values that other fields have, so that two fields do not take one word.
    used: HashSet<Value>,
}

impl Sampler<'_> {
    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let required = kind::required_names(schema);
        let fields = schema["properties"].as_object().into_iter().flatten().filter(|_| depth < DEEPEST);
        let is_wanted = |(position, (name, field)): &(usize, (&String, &Value))| {
            required.contains(name.as_str())
                || self.named_choice(field).is_some()
                || required.is_empty() && *position < OPTIONAL_FIELDS
        };
        let wanted: Vec<_> = fields.enumerate().filter(is_wanted).take(MOST_FIELDS).collect();
        let filled =
            wanted.into_iter().map(|(_, (name, field))| (name.clone(), self.value(name, field, depth + 1)));
        Map::from_iter(filled).into()
    }

    fn value(&mut self, name: &str, schema: &Value, depth: usize) -> Value {
        if let Some(fixed) = schema.get("const").or(self.named_choice(schema)) {
            return fixed.clone();
        }
        if let Some(variant) = kind::variants(schema).iter().find(|variant| variant["type"] != "null") {
            return self.value(name, variant, depth);
        }
        let own_type = kind::types(schema).into_iter().find(|name| *name != "null");
        let (mentioned, plain) = match own_type.or(schema.get("properties").map(|_| "object")) {
            Some("object") => return self.object(schema, depth),
            Some("array") if depth >= DEEPEST => return json!([]),
            Some("array") => return json!([self.value(name, &schema["items"], depth + 1)]),
            Some("boolean") => (Vec::new(), vec![json!(true)]),
            Some("integer" | "number") => {
                let numbers =
                    terms(self.question).filter_map(|term| term.parse().ok()).filter(Value::is_number);
                (numbers.collect(), vec![json!(1), schema["minimum"].clone(), schema["maximum"].clone()])
            }
            _ => (
                self.texts(name, schema),
                vec![json!(example_of(schema["format"].as_str().unwrap_or_default()).unwrap_or("example"))],
            ),
        };
        let stated = [&schema["examples"][0], &schema["default"], &schema["enum"][0]].into_iter().cloned();
        let candidates: Vec<_> =
            mentioned.into_iter().chain(stated).chain(plain).filter(|value| !value.is_null()).collect();
        let fitting = candidates.iter().find(|value| check(schema, value, Draft::Draft202012).is_empty());
        let chosen = fitting.or(candidates.last()).cloned().unwrap_or_default();
        self.used.insert(chosen.clone());
        chosen
    }

    /// The value of an `enum` that the question names.
    fn named_choice<'s>(&self, schema: &'s Value) -> Option<&'s Value> {
        let asked = words(self.question);
        let is_named = |choice: &&Value| {
            let own = words(choice.as_str().unwrap_or_default());
            !own.is_empty() && asked.windows(own.len()).any(|run| run == own)
        };
        schema["enum"].as_array()?.iter().find(is_named)
    }

    /// What the question offers for a string, the likeliest first, and then an example in the string's description.
    fn texts(&self, name: &str, schema: &Value) -> Vec<Value> {
        static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:such as|e\.g\.|for example),? ["'`“]?([^"'`”,;)]+?)(?:["'`”,;)]|\.?$|\. | or )"#)
                .expect("it is valid")
        });
        let last_word = words(name).pop().unwrap_or_default();
        let format = schema["format"].as_str().or((last_word == "email").then_some("email"));
        let is_code = schema.get("pattern").is_some() || matches!(&*last_word, "id" | "number" | "code");
        let belongs = |term: &&str| match format {
            Some(_) => format_of(term) == format,
            None => is_code == term.contains(|c: char| c.is_ascii_digit()) && format_of(term).is_none(),
        };
        let whole = Some(self.question).filter(|text| !text.is_empty() && FREE_TEXT.contains(&&*last_word));
        let example = EXAMPLE.captures(schema["description"].as_str().unwrap_or_default());
        let found = terms(self.question).filter(belongs).filter(|term| !self.used.contains(&json!(term)));
        let described = example.and_then(|found| Some(found.get(1)?.as_str()));
        whole.into_iter().chain(found).chain(described).map(Value::from).collect()
    }
}

/// The parts of a question that look like values: quoted text, words with a digit or an `@`, and capitalised names
/// that do not start a sentence.
fn terms(question: &str) -> impl Iterator<Item = &str> {
    static TERM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"["“`]([^"”`]+)["”`]|(https?://\S+|[\w.+-]*[0-9@][\w@.:+-]*)|[^.?!\s] (\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*)"#)
            .expect("it is valid")
    });
    let term = |found: regex::Captures<'_>| Some(found.iter().skip(1).flatten().next()?.range());
    TERM.captures_iter(question)
        .filter_map(term)
        .map(|range| question[range].trim_end_matches(['.', ',', '?', '!', ':']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_from_the_question_where_they_fit() {
        let schema = json!({"type": "object", "required": ["from", "to", "day", "seats", "booking_id", "email"], "properties": {
            "from": {"type": "string"},
            "to": {"type": "string"},
            "day": {"type": "string", "format": "date"},
            "seats": {"type": "integer", "maximum": 9},
            "booking_id": {"type": "string", "pattern": "^B-[0-9]+$"},
            "email": {"type": "string"},
            "class": {"enum": ["economy", "first_class"]},
            "meal": {"enum": ["fish", "none"]}}});
        let question = "Move B-771 to 2026-03-01: 2 seats, first class, from Oslo to New York. Tell a@b.org.";
        assert_eq!(
            sample(&schema, question),
            json!({"from": "Oslo", "to": "New York", "day": "2026-03-01", "seats": 2, "booking_id": "B-771",
                   "email": "a@b.org", "class": "first_class"})
        );
    }

    #[test]
    fn without_a_question_the_schema_supplies_the_values() {
        let schema = json!({"type": "object", "required": ["lines", "at", "size", "note"], "$defs": {
            "Line": {"type": "object", "required": ["sku"], "properties": {"sku": {"type": "string", "description": "Stock code, such as MUG-01."}}}},
            "properties": {
                "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
                "at": {"anyOf": [{"type": "null"}, {"type": "string", "format": "date-time"}]},
                "size": {"type": "integer", "minimum": 5},
                "note": {"type": "string", "examples": ["Fragile"]}}});
        assert_eq!(
            sample(&schema, ""),
            json!({"lines": [{"sku": "MUG-01"}], "at": "2026-01-31T09:30:00Z", "size": 5, "note": "Fragile"})
        );
    }
}
