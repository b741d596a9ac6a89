use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-request-size",
    group: Group::Provider,
    title: "Too much strictness in one request",
    reason: "Over all the strict tools of a request, Anthropic takes 20 tools, 24 optional parameters and 16 \
        parameters of several types. Below that it can still find them too complex, which nothing \
        foresees offline.",
    source: Some("Anthropic's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string"}}, required: ["a"], additionalProperties: false}} × 21"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string"}}, required: ["a"], additionalProperties: false}} × 20"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let strict: Vec<_> = set
        .tools
        .iter()
        .filter(|(tool, _)| tool.provided.is_none() && (set.scope.strict || tool.options.strict))
        .collect();
    let sizes = [
        (strict.len(), 20, "strict tools"),
        (strict.iter().map(|(_, summary)| summary.optional).sum(), 24, "optional parameters in strict tools"),
        (
            strict.iter().map(|(_, summary)| summary.unions).sum(),
            16,
            "parameters of several types in strict tools",
        ),
    ];
    for (size, most, what) in sizes.into_iter().filter(|(size, most, _)| size > most) {
        report.error(
            CLAUDE,
            None,
            format!("There are {size} of {most} {what}. Turn strict off for some tools"),
        );
    }
}
