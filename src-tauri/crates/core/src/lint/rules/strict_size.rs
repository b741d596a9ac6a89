use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-size",
    group: Group::Provider,
    title: "A strict schema that is too large",
    reason: "OpenAI's strict takes 5,000 properties, 10 levels of objects and 1,000 enum values in one \
        schema.",
    source: Some("OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r##"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "array", items: {$ref: "#/$defs/A"}}}, required: ["a"], additionalProperties: false, $defs: {A: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {type: "object", properties: {a: {}}}}}}}}}}}}}}}}}}}}}}}}"##,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string"}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let dialects = subject.strict_on(OPENAI);
    if dialects.is_empty() {
        return;
    }
    fn levels(schema: &Value) -> usize {
        usize::from(schema.get("properties").is_some())
            + walk::children(schema).iter().map(|child| levels(child.schema)).max().unwrap_or(0)
    }
    let values =
        subject.schemas.iter().filter_map(|(_, schema)| schema["enum"].as_array()).map(Vec::len).sum();
    let sizes = [
        (subject.properties().count(), 5000, "properties"),
        (levels(&refs::inline(&subject.tool.schema)), 10, "levels of objects"),
        (values, 1000, "enum values"),
    ];
    for (size, most, what) in sizes.into_iter().filter(|(size, most, _)| size > most) {
        report
            .error(&dialects, "", format!("It has {size} {what}, and strict takes {most}"))
            .fix(Fix::strict_off());
    }
}
