use toolroom_schema::{list_under, nullable};

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-optional",
    group: Group::Provider,
    title: "An optional parameter in a strict schema",
    reason: "OpenAI's strict needs every property in `required`. An optional one is made nullable instead, \
        and null then means that it is left out.",
    source: Some("OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string"}}, required: [], additionalProperties: false}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: ["string", "null"]}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let dialects = subject.strict_on(OPENAI);
    for (owner, object) in subject.objects().filter(|_| !dialects.is_empty()) {
        let required = kind::required_names(object);
        let names = object["properties"].as_object().into_iter().flat_map(Map::keys);
        for name in names.filter(|name| !required.contains(name.as_str())) {
            let at = pointer::join(&format!("{owner}/properties"), name);
            report
                .error(&dialects, &*at, "Strict needs each property in `required`")
                .fix(require_as_nullable(&at, owner.to_owned(), name.clone()))
                .fix(Fix::strict_off());
        }
    }
}

fn require_as_nullable(at: &str, owner: String, name: String) -> Fix {
    let title = "Make it required and nullable, where null means left out";
    Fix::moving(FixKind::Require, Effect::Converts, title, at, move |root, at, moves| {
        list_under(root, &owner, "required")?.push(name.as_str().into());
        nullable::allow_null(root, at, moves)
    })
}
