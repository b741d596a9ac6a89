use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-format",
    group: Group::Provider,
    title: "A format outside the strict subset",
    reason: "Strict takes `date-time`, `time`, `date`, `duration`, `email`, `hostname`, `ipv4`, `ipv6` and \
        `uuid`. Anthropic also takes `uri`.",
    source: Some("Anthropic's and OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string", format: "uri"}}, required: ["a"], additionalProperties: false}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string", description: "A URL."}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (at, schema) in subject.schemas.iter().filter(|(_, schema)| kind::types(schema).contains(&"string")) {
        let Some(format) = schema["format"].as_str().filter(|format| {
            !is_word_in(format, "date-time time date duration email hostname ipv4 ipv6 uuid")
        }) else {
            continue;
        };
        let dialects =
            subject.strict_on(&if format == "uri" { OPENAI.to_vec() } else { [CLAUDE, OPENAI].concat() });
        report
            .error(&dialects, &*format!("{at}/format"), format!("Strict does not take the format `{format}`"))
            .fix(Fix::describe(at, "format"));
    }
}
