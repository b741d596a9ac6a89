use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "root-not-object",
    group: Group::Provider,
    title: "The schema is not an object",
    reason: "Arguments are named, so the whole schema must say `type: object`. Google also takes a schema that \
        says nothing, and so has OpenAI at times.",
    source: Some("The providers' SDK types and error messages, 2026-12"),
    examples: [
        r#"{name: "f", input_schema: {properties: {}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let schema = &*subject.tool.schema;
    if schema["type"] == "object" {
        return;
    }
    let untyped = schema.get("type").is_none();
    let strict = subject.strict_on(OPENAI);
    let dialects = match () {
        () if subject.is_output => strict,
        () if untyped
            && !["anyOf", "oneOf", "allOf", "enum", "$ref"]
                .iter()
                .any(|keyword| schema.get(keyword).is_some()) =>
        {
            [CLAUDE, BEDROCK, &strict].concat()
        }
        () => ALL.to_vec(),
    };
    let fix = untyped.then(|| {
        Fix::set(
            if subject.is_output { Effect::Manual } else { Effect::Safe },
            "Add `type: object`",
            "",
            "type",
            json!("object"),
        )
    });
    report.error(&dialects, "/type", "The schema's `type` must be `object`").fix(fix.clone());
    let is_written = !subject.is_output && *schema != json!({});
    let wary: Vec<_> =
        OPENAI.iter().copied().filter(|dialect| is_written && !dialects.contains(dialect)).collect();
    report.warning(&wary, "/type", "OpenAI has refused a schema without `type: object` at the top").fix(fix);
}
