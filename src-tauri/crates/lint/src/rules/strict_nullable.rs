use toolroom_model::catalog;
use toolroom_schema::{Severity, nullable};

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-nullable",
    group: Group::Provider,
    title: "`nullable` in a strict schema",
    reason: "`nullable` is OpenAPI's word, and JSON Schema ignores it. Claude 5.6 and later refuse it in a \
        strict schema, and earlier models accept it.",
    source: Some("Anthropic's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string", nullable: true}}, required: ["a"], additionalProperties: false}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: ["string", "null"]}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let severity = if catalog::claude_version(subject.model) >= Some((5, 6)) {
        Severity::Error
    } else {
        Severity::Warning
    };
    for (at, _, value) in subject.keywords().filter(|(_, keyword, _)| *keyword == "nullable") {
        let as_meant = Fix::moving(
            FixKind::ReplaceKeyword,
            Effect::Manual,
            "Allow null as JSON Schema does",
            at,
            |root, at, moves| {
                root.pointer_mut(at)
                    .and_then(Value::as_object_mut)
                    .map(|schema| schema.shift_remove("nullable"));
                nullable::allow_null(root, at, moves)
            },
        );
        report
            .add(
                severity,
                &subject.strict_on(CLAUDE),
                &*format!("{at}/nullable"),
                "From Claude 5.6 on, strict does not take `nullable`",
            )
            .fix((*value == true).then_some(as_meant))
            .fix(Fix::remove(if *value == true { Effect::Converts } else { Effect::Safe }, at, "nullable"));
    }
}
