use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "unicode-pattern",
    group: Group::Provider,
    title: "A Unicode class in a pattern",
    reason: "OpenAI checks patterns with an engine that has no `\\p{…}` or `\\P{…}`, and refuses the request \
        whether or not the tool is strict.",
    source: Some("OpenAI's error messages, 2026-09"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", pattern: "^\\p{L}+$"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", pattern: "^[A-Za-z]+$"}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let has_class = |pattern: &str| {
        let syntax = pattern.replace(r"\\", "");
        syntax.contains(r"\p{") || syntax.contains(r"\P{")
    };
    let message = "OpenAI does not take a Unicode class in a pattern";
    for (at, keyword, value) in subject.keywords() {
        match (keyword, value) {
            ("pattern", Value::String(pattern)) if has_class(pattern) => {
                report.error(OPENAI, &*pointer::join(at, keyword), message).fix(Fix::describe(at, keyword));
            }
            ("patternProperties", Value::Object(patterns)) if patterns.keys().any(|key| has_class(key)) => {
                report.error(OPENAI, &*pointer::join(at, keyword), message);
            }
            _ => {}
        }
    }
}
