use std::collections::HashSet;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "undescribed-parameter",
    group: Group::Advice(Consequence::Meaning),
    title: "A parameter without a description",
    reason: "The model sees only its name and type, and guesses the rest: the unit, the format, where the \
        value comes from.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {q: {type: "string"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {q: {type: "string", description: "Words to find."}}}}"#,
    ],
    check: Check::Tool(check),
};

/// A model knows these from countless other APIs.
const CONVENTIONAL: &str = "limit offset cursor page page_size per_page start_cursor max_results max_count title description message";

fn check(subject: &Subject, report: &mut Report) {
    let explains = |schema: &Value| {
        ["description", "enum", "const", "format", "properties", "examples"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some_and(|value| value != ""))
    };
    let is_explained = |schema| {
        explains(schema)
            || explains(subject.resolved(schema))
            || explains(&schema["items"])
            || kind::variants(schema).iter().any(explains)
    };
    let (mentioned, owner): (HashSet<_>, _) =
        (words(&subject.tool.description).into_iter().collect(), owner(subject));
    for (at, name, schema) in subject.properties() {
        if schema["description"].as_str().is_some_and(|text| is_placeholder(text, name)) {
            report
                .advice(&*at, format!("`{name}` has only a placeholder for a description"))
                .wanting_description();
        } else if pointer::split(&at).is_some_and(|(holder, _)| holder == owner) && !is_explained(schema) {
            let name_words = words(name);
            let speaks_for_itself = schema["type"] == "boolean" && name_words.len() > 1
                || is_word_in(&name_words.join("_"), CONVENTIONAL);
            if !speaks_for_itself && !name_words.iter().all(|word| mentioned.contains(word)) {
                report.advice(&*at, format!("`{name}` has no description")).wanting_description();
            }
        }
    }
}

/// The pointer of the `properties` that are the tool's parameters. A deeper field is usually explained by its
/// parent, unless that parent is the one object that holds them all.
fn owner(subject: &Subject) -> String {
    let properties = subject.tool.schema["properties"].as_object().filter(|properties| properties.len() == 1);
    let only = properties.and_then(|properties| properties.iter().next());
    let wrapper = only.filter(|(_, schema)| subject.resolved(schema).get("properties").is_some()).map(
        |(name, schema)| {
            schema["$ref"]
                .as_str()
                .and_then(refs::to_pointer)
                .unwrap_or_else(|| pointer::join("/properties", name))
        },
    );
    wrapper.unwrap_or_default() + "/properties"
}
