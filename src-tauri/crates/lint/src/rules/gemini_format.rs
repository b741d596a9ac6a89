use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "gemini-format",
    group: Group::Provider,
    title: "A format that Gemini has refused",
    reason: "The `parameters` field of generateContent once took only the string formats `enum` and `date-time`. \
        `parametersJsonSchema` takes any.",
    source: Some("Gemini's error messages, 2025-06"),
    examples: [
        r#"{functionDeclarations: [{name: "f", parameters: {type: "object", properties: {a: {type: "string", format: "uri"}}}}]}"#,
        r#"{functionDeclarations: [{name: "f", parameters: {type: "object", properties: {a: {type: "string", format: "date-time"}}}}]}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let strings = subject
        .schemas
        .iter()
        .filter(|(_, schema)| subject.tool.options.openapi && kind::types(schema).contains(&"string"));
    for (at, schema) in strings {
        if let Some(format) = schema["format"].as_str().filter(|format| !is_word_in(format, "enum date-time"))
        {
            let message = format!("In `parameters`, Gemini has refused the format `{format}`");
            report
                .warning(&[Dialect::GoogleGenerate], &*format!("{at}/format"), message)
                .fix(Fix::describe(at, "format"));
        }
    }
}
