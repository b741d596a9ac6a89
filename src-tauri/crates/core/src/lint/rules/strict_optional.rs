use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-optional",
    group: Group::Provider,
    title: "An optional parameter in a strict schema",
    reason: "OpenAI's strict needs every property in `required`. An optional one is made nullable instead, \
        and null then means that it is left out.",
    source: Some("OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "string"}}, required: [], additionalProperties: false}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: ["string", "null"]}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let dialects = subject.strict_on(OPENAI);
    for (owner, object) in subject.objects().filter(|_| !dialects.is_empty()) {
        for name in object["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .filter(|name| !kind::is_required(object, name))
        {
            let at = pointer::join(&format!("{owner}/properties"), name);
            let edits = vec![
                SchemaEdit::SetRequired { at: at.clone(), required: true },
                SchemaEdit::SetNullable { at: at.clone(), nullable: true },
            ];
            let fix = Fix::edits(
                Effect::Converts,
                "Make it required and nullable, where null means left out",
                edits,
            );
            report
                .error(&dialects, &*at, format!("Strict needs `{name}` in `required`"))
                .fix(fix)
                .fix(Fix::strict_off());
        }
    }
}
