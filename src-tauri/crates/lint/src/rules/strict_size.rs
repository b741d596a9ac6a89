use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-size",
    group: Group::Provider,
    title: "A strict schema that is too large",
    reason: "In one schema, OpenAI's strict takes 5,000 properties, 10 levels of objects, 1,000 enum values and \
        120,000 characters of names and values. An `enum` of more than 250 strings may have 15,000 characters.",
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
    let characters = |values: &[Value]| -> usize {
        values.iter().filter_map(Value::as_str).map(|text| text.chars().count()).sum()
    };
    let written = subject.keywords().map(|(_, keyword, value)| match (keyword, value) {
        ("properties" | "$defs" | "definitions", Value::Object(named)) => {
            named.keys().map(|name| name.chars().count()).sum()
        }
        ("enum", Value::Array(values)) => characters(values),
        ("const", only) => characters(std::slice::from_ref(only)),
        _ => 0,
    });
    for (at, schema) in &subject.schemas {
        let size = schema["enum"]
            .as_array()
            .filter(|values| values.len() > 250)
            .map_or(0, |values| characters(values));
        if size > 15_000 {
            let message = format!(
                "The values have {size} characters, and strict takes 15000 in an `enum` of more than 250"
            );
            report.error(&dialects, &*format!("{at}/enum"), message).fix(Fix::strict_off());
        }
    }
    let sizes = [
        (written.sum(), 120_000, "characters of names and values"),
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
