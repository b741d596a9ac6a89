use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "schema-field",
    group: Group::Request,
    title: "A schema under another provider's field",
    reason: "Anthropic reads a tool's schema from `input_schema`, and OpenAI and Google from `parameters`. Under \
        another name it is refused, or the model sees a tool without parameters. Toolroom reads either, and sends \
        the right one.",
    source: Some("The types of the providers' SDKs, 2026-12"),
    examples: [
        r#"{type: "function", function: {name: "f", input_schema: {type: "object", properties: {}}}}"#,
        r#"{type: "function", function: {name: "f", parameters: {type: "object", properties: {}}}}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    for (tool, dialect, field) in set.scope.history.iter().flat_map(|history| &history.repairs.schema_fields)
    {
        let wanted = match (dialect.home(), *field) {
            ("anthropic", "parameters") => "input_schema",
            ("openai" | "google", "input_schema" | "inputSchema") => "parameters",
            _ => continue,
        };
        let alike: Vec<_> = ALL.iter().copied().filter(|other| other.home() == dialect.home()).collect();
        report.error(
            &alike,
            None,
            format!("The schema of `{tool}` is under `{field}`, and belongs under `{wanted}`"),
        );
    }
}
