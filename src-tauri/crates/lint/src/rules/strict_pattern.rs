use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-pattern",
    group: Group::Provider,
    title: "A pattern outside the strict subset",
    reason: "Strict takes no lookaround in a pattern. Anthropic also takes no backreference or word boundary.",
    source: Some("Anthropic's and OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string", pattern: "^(?!x).*$"}}, required: ["a"], additionalProperties: false}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string", pattern: "^[^x].*$"}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (at, _, pattern) in subject.keywords().filter(|(_, keyword, _)| *keyword == "pattern") {
        // Without its escaped backslashes and brackets, what is left is syntax.
        let syntax = pattern.as_str().unwrap_or_default().replace(r"\\", "").replace(r"\(", "");
        let escapes =
            |letters: &str| syntax.split('\\').skip(1).any(|rest| rest.starts_with(|c| letters.contains(c)));
        let (dialects, what) = match () {
            () if ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|sign| syntax.contains(sign)) => {
                ([CLAUDE, OPENAI].concat(), "lookaround")
            }
            () if escapes("123456789k") => (CLAUDE.to_vec(), "a backreference"),
            () if escapes("bB") => (CLAUDE.to_vec(), "a word boundary"),
            () => continue,
        };
        let message = format!("Strict does not take {what} in a pattern");
        report
            .error(&subject.strict_on(&dialects), &*format!("{at}/pattern"), message)
            .fix(Fix::describe(at, "pattern"));
    }
}
