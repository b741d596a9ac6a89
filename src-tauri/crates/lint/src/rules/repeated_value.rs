use std::collections::HashSet;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "repeated-value",
    group: Group::Schema,
    title: "A value that is in an `enum` twice",
    reason: "Draft 2020-12 only discourages it. The validator in VS Code refuses the schema, and the \
        tool is left out.",
    source: Some("microsoft/vscode#292474, 2026-02"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["high", "low", "high"]}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", enum: ["high", "low"]}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for (at, schema) in &subject.schemas {
        let mut seen = HashSet::new();
        let Some(repeated) =
            schema["enum"].as_array().into_iter().flatten().find(|value| !seen.insert(*value))
        else {
            continue;
        };
        let fix = Fix::schema(FixKind::ReplaceKeyword, Effect::Safe, "List each value once", at, |schema| {
            let (values, mut seen) = (schema.get_mut("enum").and_then(Value::as_array_mut), HashSet::new());
            values.into_iter().for_each(|values| values.retain(|value| seen.insert(value.clone())));
        });
        report
            .warning(ALL, &*pointer::join(at, "enum"), format!("`{repeated}` is in the `enum` twice"))
            .leading_to(Consequence::Refused)
            .fix(fix);
    }
}
