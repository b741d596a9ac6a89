use toolroom_schema::ANNOTATIONS;
use toolroom_schema::check::{self, Draft};

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "schema-draft",
    group: Group::Provider,
    title: "A schema in a draft that the provider does not read",
    reason: "Anthropic and OpenAI read every schema as draft 2020-12, whatever its `$schema` says. There a \
        tuple is `prefixItems`, and an exclusive bound is a number.",
    source: Some("Anthropic's and OpenAI's error messages, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "array", items: [{type: "number"}, {type: "number"}]}}, $schema: "http://json-schema.org/draft-07/schema#"}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "array", prefixItems: [{type: "number"}, {type: "number"}], items: {}}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let mut dialects = [CLAUDE, OPENAI].concat();
    dialects.extend(subject.tool.options.openapi.then_some(Dialect::GoogleGenerate));
    let mistakes = check::mistakes_in(Draft::Draft202012, &subject.tool.schema);
    let fix = mistakes.first().and_then(|_| upgrade(subject));
    for mistake in mistakes {
        report
            .error(&dialects, &*mistake.pointer, format!("In draft 2020-12, {}", mistake.message))
            .fix(fix.clone());
    }
}

/// There is no fix where another keyword would change its meaning with the draft.
fn upgrade(subject: &Subject) -> Option<Fix> {
    let is_ignored_beside_reference = |schema: &Value| {
        let mut keywords = schema.as_object().into_iter().flat_map(Map::keys);
        schema.get("$ref").is_some()
            && keywords.any(|keyword| keyword != "$ref" && !ANNOTATIONS.contains(&keyword.as_str()))
    };
    if subject
        .schemas
        .iter()
        .any(|(_, schema)| schema.get("dependencies").is_some() || is_ignored_beside_reference(schema))
    {
        return None;
    }
    Some(Fix::moving(
        FixKind::ReplaceKeyword,
        Effect::Converts,
        "Write the schema in draft 2020-12",
        "",
        |root, _, moves| {
            let places: Vec<_> = walk::all(root).into_iter().map(|(at, _)| at).collect();
            for at in places.iter().rev() {
                let Some(schema) = root.pointer_mut(at).and_then(Value::as_object_mut) else { continue };
                if schema.get("items").is_some_and(Value::is_array) {
                    for (old, new) in [("items", "prefixItems"), ("additionalItems", "items")] {
                        rename_key(schema, old, new);
                        moves.record([(pointer::join(at, old), pointer::join(at, new))]);
                    }
                }
                kind::write_exclusive_bounds(schema);
                schema.shift_remove("$schema");
            }
            Ok(())
        },
    ))
}
