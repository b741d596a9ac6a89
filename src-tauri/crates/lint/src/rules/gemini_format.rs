use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "gemini-format",
    group: Group::Provider,
    title: "A format that Gemini has refused",
    reason: "Gemini once took only the string formats `enum` and `date-time`. Its rules drift, so try it.",
    source: Some("Gemini's error messages, 2025-06"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", format: "uri"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", format: "date-time"}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let mut said = std::collections::HashSet::new();
    for (at, schema) in subject.schemas.iter().filter(|(_, schema)| kind::types(schema).contains(&"string")) {
        if let Some(format) = schema["format"]
            .as_str()
            .filter(|format| !is_word_in(format, "enum date-time") && said.insert(*format))
        {
            report
                .warning(
                    GOOGLE,
                    &*format!("{at}/format"),
                    format!("Gemini has refused the format `{format}`"),
                )
                .fix(Fix::describe(at, "format"));
        }
    }
}
