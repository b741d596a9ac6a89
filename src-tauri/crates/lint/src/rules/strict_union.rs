use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-union",
    group: Group::Provider,
    title: "`anyOf` beside a type in a strict schema",
    reason: "Anthropic's strict takes no `type` or `properties` beside `anyOf`. Each variant must state its \
        own.",
    source: Some("Anthropic's rules for structured outputs and its SDK, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string", anyOf: [{format: "date"}, {format: "time"}]}}, required: ["a"], additionalProperties: false}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {anyOf: [{type: "string", format: "date"}, {type: "string", format: "time"}]}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let dialects = subject.strict_on(CLAUDE);
    // A tool's own root may have no `anyOf` at all, which another rule says.
    for (at, schema) in subject.schemas.iter().skip(usize::from(!subject.is_output)) {
        let Some(variants) = schema["anyOf"].as_array() else { continue };
        let Some(beside) = ["properties", "type"].into_iter().find(|keyword| schema.get(keyword).is_some())
        else {
            continue;
        };
        let agrees = |variant: &Value| {
            variant.is_object()
                && variant.get("$ref").is_none()
                && variant.get("type").is_none_or(|own| *own == schema["type"])
        };
        let fix = (beside == "type" && variants.iter().all(agrees)).then(|| move_type_into_variants(at));
        report
            .error(
                &dialects,
                &*format!("{at}/anyOf"),
                format!("Strict does not take `anyOf` beside `{beside}`"),
            )
            .fix(fix)
            .fix(Fix::strict_off());
    }
}

fn move_type_into_variants(at: &str) -> Fix {
    Fix::schema(FixKind::ReplaceKeyword, Effect::Safe, "Move `type` into each variant", at, |schema| {
        let Some(named) = schema.shift_remove("type") else { return };
        let variants = schema.get_mut("anyOf").and_then(Value::as_array_mut).into_iter().flatten();
        for variant in variants.filter_map(Value::as_object_mut) {
            variant.shift_insert(0, "type".to_owned(), named.clone());
        }
    })
}
