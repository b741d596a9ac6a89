use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "array-without-items",
    group: Group::Provider,
    title: "A list that does not say what it holds",
    reason: "OpenAI refuses a list without `items`, strict or not. So does the `parameters` field of \
        generateContent.",
    source: Some("OpenAI's and Google's error messages, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "array"}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "array", items: {type: "string"}}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let openai = if subject.is_output { subject.strict_on(OPENAI) } else { OPENAI.to_vec() };
    let dialects =
        [&openai[..], if subject.tool.options.openapi { &[Dialect::GoogleGenerate] } else { &[] }].concat();
    for (at, _) in subject
        .schemas
        .iter()
        .filter(|(_, schema)| kind::types(schema).contains(&"array") && schema.get("items").is_none())
    {
        let anything =
            Fix::set(Effect::Safe, "Add `items: {}`, which allows anything", at, "items", json!({}));
        report.error(&dialects, &**at, "A list needs `items`").fix(anything);
    }
}
