use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-reference",
    group: Group::Provider,
    title: "A reference that strict refuses",
    reason: "OpenAI's strict takes no keyword beside `$ref`. Anthropic's takes no recursion.",
    source: Some("Anthropic's and OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r##"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {$ref: "#/$defs/A", description: "A port."}}, required: ["a"], additionalProperties: false, $defs: {A: {type: "string"}}}}"##,
        r##"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {$ref: "#/$defs/A"}}, required: ["a"], additionalProperties: false, $defs: {A: {type: "string", description: "A port."}}}}"##,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let (claude, openai) = (subject.strict_on(CLAUDE), subject.strict_on(OPENAI));
    for (at, schema) in subject.schemas.iter().filter(|(_, schema)| schema["$ref"].is_string()) {
        let place = format!("{at}/$ref");
        if let Some(beside) = schema
            .as_object()
            .and_then(|keywords| keywords.keys().find(|keyword| *keyword != "$ref"))
            .filter(|_| !at.is_empty())
        {
            let fix = Fix::wrap_reference(Effect::Safe, at, schema);
            report.error(&openai, &*place, format!("Strict does not take `{beside}` beside `$ref`")).fix(fix);
        }
        if !claude.is_empty() && subject.is_recursive(at) {
            report.error(&claude, &*place, "Strict does not take recursion").fix(Fix::strict_off());
        }
    }
}
