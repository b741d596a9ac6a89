use toolroom_schema::check;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "invalid-schema",
    group: Group::Schema,
    title: "An invalid schema",
    reason: "No arguments can be checked against a schema that breaks the rules of JSON Schema, or whose \
        reference leads nowhere. Anthropic and OpenAI refuse it.",
    source: None,
    examples: [
        r##"{name: "get_tide", input_schema: {type: "object", properties: {a: {$ref: "#/$defs/Gone"}}}}"##,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string"}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for finding in check::findings(&subject.tool.schema) {
        report.add(finding.severity, ALL, &*finding.pointer, finding.message);
    }
}
