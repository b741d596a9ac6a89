use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "gemini-reference",
    group: Group::Provider,
    title: "A keyword beside `$ref` that Gemini refuses",
    reason: "Beside `$ref`, Gemini takes only `description`, `default` and keywords that start with `$`.",
    source: Some("The types of Google's SDK and Google's error messages, 2026-12"),
    examples: [
        r##"{name: "get_tide", input_schema: {type: "object", properties: {a: {$ref: "#/$defs/A", title: "Port"}}, $defs: {A: {type: "string"}}}}"##,
        r##"{name: "get_tide", input_schema: {type: "object", properties: {a: {$ref: "#/$defs/A"}}, $defs: {A: {type: "string", title: "Port"}}}}"##,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    // The `parameters` field takes no `$ref` at all, which another rule says.
    let dialects = if subject.tool.options.openapi { &[Dialect::GoogleInteractions] } else { GOOGLE };
    for (at, schema) in subject.schemas.iter().skip(1).filter(|(_, schema)| schema["$ref"].is_string()) {
        let mut keywords = schema.as_object().into_iter().flat_map(Map::keys);
        if let Some(beside) =
            keywords.find(|key| !key.starts_with('$') && !is_word_in(key, "description default"))
        {
            report
                .error(
                    dialects,
                    &*format!("{at}/$ref"),
                    format!("Gemini does not take `{beside}` beside `$ref`"),
                )
                .fix(
                    inlined(subject, at, schema)
                        .or_else(|| Fix::wrap_reference(Effect::Converts, at, schema)),
                );
        }
    }
}

/// Merging keeps the meaning if the keywords beside the reference only describe it or repeat its target.
fn inlined(subject: &Subject, at: &str, schema: &Value) -> Option<Fix> {
    let target = refs::target(schema, &subject.tool.schema)?.as_object()?.clone();
    let adds_nothing = |(key, value): (&String, &Value)| {
        is_word_in(key, "$ref title description default examples") || target.get(key) == Some(value)
    };
    let has_identity = target.keys().any(|key| is_word_in(key, "$id $anchor $defs"));
    if !schema.as_object()?.iter().all(adds_nothing) || has_identity || subject.is_recursive(at) {
        return None;
    }
    Some(Fix::schema(
        FixKind::InlineReference,
        Effect::Converts,
        "Put the reference's target in its place",
        at,
        move |schema| {
            schema.shift_remove("$ref");
            target.iter().for_each(|(key, value)| _ = schema.entry(key).or_insert_with(|| value.clone()));
        },
    ))
}
