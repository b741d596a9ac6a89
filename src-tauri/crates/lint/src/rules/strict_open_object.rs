use toolroom_schema::{ANNOTATIONS, nullable};

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-open-object",
    group: Group::Provider,
    title: "A strict object that is not closed",
    reason: "Strict needs `additionalProperties: false` on every object. An object with keys of the caller's \
        choosing cannot be closed, since it could then hold nothing.",
    source: Some("Anthropic's and OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string"}}, required: ["a"]}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string"}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let dialects = subject.strict_on(&[CLAUDE, OPENAI].concat());
    for (at, object) in subject.objects().filter(|(_, object)| object["additionalProperties"] != false) {
        let others = &object["additionalProperties"];
        let declares = at.is_empty()
            || object["properties"].as_object().is_some_and(|properties| !properties.is_empty());
        let has_typed_values = others.as_object().is_some_and(|keywords| !keywords.is_empty());
        if !declares || has_typed_values || object.get("patternProperties").is_some() {
            let fix = (!declares && has_typed_values).then(|| as_pairs(at));
            report
                .error(&dialects, at, "Strict cannot have an object with free keys")
                .fix(Fix::strict_off())
                .fix(fix);
            continue;
        }
        // Closing one of several schemas of the same object would forbid the properties of the others.
        let holder = at.rsplitn(3, '/').collect::<Vec<_>>();
        let shares = matches!(holder[..], [_, "allOf", _])
            || matches!(holder[..], [_, "anyOf" | "oneOf", parent] if subject.tool.schema.pointer(&format!("{parent}/properties")).is_some())
            || ["allOf", "anyOf", "oneOf", "$ref"].iter().any(|keyword| object.get(keyword).is_some());
        let effect = if others.is_null() { Effect::Converts } else { Effect::Loosens };
        let close = (!shares)
            .then(|| Fix::set(effect, "Allow no other keys", at, "additionalProperties", json!(false)));
        report
            .error(&dialects, at, "Strict needs `additionalProperties: false`")
            .fix(close)
            .fix(Fix::strict_off());
    }
}

/// Turns a map into a list of pairs. It stays nullable if it was, and its default becomes pairs too.
fn as_pairs(at: &str) -> Fix {
    Fix::moving(
        FixKind::MapToList,
        Effect::Manual,
        "Make it a list of keys and values",
        at,
        |root, at, moves| {
            let was_nullable = root.pointer(at).is_some_and(nullable::is_nullable);
            let Some(Value::Object(schema)) = root.pointer_mut(at) else { return Ok(()) };
            let value = schema.shift_remove("additionalProperties").unwrap_or_default();
            schema.retain(|keyword, _| keyword == "default" || ANNOTATIONS.contains(&keyword.as_str()));
            if let Some(Value::Object(map)) = schema.get("default") {
                schema["default"] =
                    map.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
            }
            schema.insert(
                "type".to_owned(),
                if was_nullable { json!(["array", "null"]) } else { json!("array") },
            );
            let pair = json!({"key": {"type": "string"}, "value": value});
            schema.insert("items".to_owned(), json!({"type": "object", "properties": pair, "required": ["key", "value"], "additionalProperties": false}));
            moves.record([(format!("{at}/additionalProperties"), format!("{at}/items/properties/value"))]);
            Ok(())
        },
    )
}
