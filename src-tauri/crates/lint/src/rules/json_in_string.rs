use std::sync::LazyLock;

use regex::Regex;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "json-in-string",
    group: Group::Advice(Consequence::Meaning),
    title: "JSON inside a string",
    reason: "The model must escape every quote, nothing can check the value against a schema, and some clients \
        parse such a string before your code gets it. Declare the object or the list itself.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "A JSON object of the fields to set."}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "object", description: "The fields to set."}}}}"#,
    ],
    check: Check::Tool(check),
};

/// Words for a value that is JSON. Those for a file or a path in JSON do not match.
static SAYS_JSON: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\bjson[ -](?:string|object|array|list|dict|map|encoded|formatted|serialized|stringified|payload)\b|\b(?:stringified|serialized|encoded as|as an?|as valid|as|valid) json(?:[.,;:)]|$)|\b(?:stringified|serialized) json\b";
    Regex::new(pattern).expect("the pattern is valid")
});

fn check(subject: &Subject, report: &mut Report) {
    for (at, name, schema) in subject.properties() {
        let mut types = kind::types(schema);
        types.extend(kind::variants(schema).iter().flat_map(kind::types));
        types.retain(|name| *name != "null");
        if types != ["string"] || schema.get("enum").is_some() {
            continue;
        }
        // Later sentences are as likely to be about the result, or about one of several forms.
        let description = schema["description"].as_str().unwrap_or_default();
        let opening =
            description.split(". ").next().and_then(|first| first.split(", or ").next()).unwrap_or_default();
        let name_words = words(name);
        let is_elsewhere = name_words.iter().any(|word| is_word_in(word, "path file filename url format"));
        let is_named_so = name_words.len() > 1 && name_words.last().is_some_and(|last| last == "json");
        if schema["contentMediaType"] == "application/json"
            || !is_elsewhere && (is_named_so || SAYS_JSON.is_match(opening))
        {
            report.advice(&*at, format!("`{name}` takes JSON inside a string"));
        }
    }
}
