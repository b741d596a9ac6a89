use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "undescribed-parameter",
    group: Group::Advice,
    title: "A parameter without a description",
    reason: "The model sees only its name and type, and guesses the rest: the unit, the format, where the \
        value comes from.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {q: {type: "string"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {q: {type: "string", description: "Words to find."}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let explains = |schema: &Value| {
        ["description", "enum", "const", "format", "properties", "examples"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some_and(|value| value != ""))
    };
    let is_explained = |schema| {
        explains(schema)
            || explains(subject.resolved(schema))
            || explains(&schema["items"])
            || kind::variants(schema).iter().any(explains)
    };
    let mentioned = words(&subject.tool.description);
    // Only the first two levels are checked, because a deeper field is usually explained by its parent.
    let own = subject
        .properties()
        .filter(|(at, ..)| at.starts_with("/properties/") && at.matches("/properties/").count() <= 2);
    for (at, name, _) in own.filter(|(_, name, schema)| {
        !is_explained(schema) && !words(name).iter().all(|word| mentioned.contains(word))
    }) {
        report.advice(&*at, format!("`{name}` has no description"));
    }
}
