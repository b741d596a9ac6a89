use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "object-without-properties",
    group: Group::Provider,
    title: "A schema without `properties`",
    reason: "OpenAI refuses a tool whose schema is an object without `properties`, even if the tool takes no \
        arguments.",
    source: Some("OpenAI's error messages, 2026-03"),
    examples: [
        r#"{name: "who_am_i", input_schema: {type: "object"}}"#,
        r#"{name: "who_am_i", input_schema: {type: "object", properties: {}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let schema = &*subject.tool.schema;
    // A schema that describes its keys in another way has not been seen to fail.
    let has_keys =
        ["properties", "additionalProperties", "patternProperties", "anyOf", "oneOf", "allOf", "$ref"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some_and(|value| *value != false));
    if schema["type"] == "object" && !has_keys && !subject.is_output {
        let fix = Fix::set(Effect::Safe, "Add empty `properties`", "", "properties", json!({}));
        report.error(OPENAI, "", "The schema needs `properties`, even if they are empty").fix(fix);
    }
}
