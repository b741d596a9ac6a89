use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "gemini-empty-enum",
    group: Group::Provider,
    title: "An empty string in an `enum`",
    reason: "The `parameters` field of generateContent refuses an empty string among the values of an `enum`. \
        Many clients send every schema in that field.",
    source: Some("Google's error messages, 2026-03"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["", "red"]}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["none", "red"]}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let refusing: &[_] = if subject.tool.options.openapi { &[Dialect::GoogleGenerate] } else { &[] };
    let wary: Vec<_> = GOOGLE.iter().copied().filter(|dialect| !refusing.contains(dialect)).collect();
    for (at, schema) in &subject.schemas {
        let Some(index) =
            schema["enum"].as_array().and_then(|values| values.iter().position(|value| value == ""))
        else {
            continue;
        };
        let fix =
            Fix::schema(FixKind::ReplaceKeyword, Effect::Manual, "Remove the empty value", at, |schema| {
                let values = schema.get_mut("enum").and_then(Value::as_array_mut);
                values.into_iter().for_each(|values| values.retain(|value| value != ""));
            });
        let place = format!("{at}/enum/{index}");
        report
            .error(refusing, &*place, "The `parameters` field does not take an empty string in an `enum`")
            .fix(fix.clone());
        report.warning(&wary, &*place, "Gemini has refused an empty string in an `enum`").fix(fix);
    }
}
