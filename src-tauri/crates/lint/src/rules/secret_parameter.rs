use toolroom_model::secret::names_a_secret;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "secret-parameter",
    group: Group::Advice(Consequence::Meaning),
    title: "A secret as a parameter",
    reason: "To fill it in, the model must be told the secret, and it is then in every request and log. Let \
        your own code add it.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {api_key: {type: "string"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {page_token: {type: "string"}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (at, name, _) in subject.properties().filter(|(.., schema)| schema["type"] != "boolean") {
        if names_a_secret(name) {
            report.advice(&*at, format!("`{name}` looks like a secret"));
        }
    }
}
