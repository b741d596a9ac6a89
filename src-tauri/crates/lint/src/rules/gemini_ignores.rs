use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "gemini-ignores",
    group: Group::Provider,
    title: "A constraint that Gemini ignores",
    reason: "Gemini takes these keywords and does not hold the model to them, so your code must check.",
    source: Some("The types of Google's SDK, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", maxLength: 5}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "At most 5 characters."}}}}"#,
    ],
    check: Check::Tool(check),
};

const IGNORED: &str = "minLength maxLength minProperties maxProperties uniqueItems contains minContains maxContains pattern \
    const multipleOf exclusiveMinimum exclusiveMaximum allOf not if propertyNames patternProperties dependentRequired";

fn check(subject: &Subject, report: &mut Report) {
    let dialects = if subject.tool.options.openapi { &[Dialect::GoogleInteractions] } else { GOOGLE };
    // Each keyword is reported once, since further places would tell the user nothing new.
    let mut said = std::collections::HashSet::new();
    for (at, keyword, _) in
        subject.keywords().filter(|(_, keyword, _)| is_word_in(keyword, IGNORED) && said.insert(*keyword))
    {
        report.warning(
            dialects,
            &*pointer::join(at, keyword),
            format!("Gemini does not enforce `{keyword}`"),
        );
    }
}
