use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "gemini-parameters",
    group: Group::Provider,
    title: "More than generateContent's `parameters` holds",
    reason: "That field is a subset of OpenAPI: one type, `nullable`, enums of strings, and no `$ref`, \
        `const` or `additionalProperties`. `parametersJsonSchema` takes JSON Schema as it is.",
    source: Some("The Schema type of Google's SDK, 2026-12"),
    examples: [
        r#"{functionDeclarations: [{name: "f", parameters: {type: "object", properties: {a: {const: "append"}}}}]}"#,
        r#"{functionDeclarations: [{name: "f", parameters: {type: "object", properties: {a: {type: "string", enum: ["append"]}}}}]}"#,
    ],
    check: Check::Tool(check),
};

const TAKEN: &str = "type nullable enum format title description default example items properties required anyOf pattern \
    propertyOrdering minimum maximum minLength maxLength minItems maxItems minProperties maxProperties ref defs";

fn check(subject: &Subject, report: &mut Report) {
    if !subject.tool.options.openapi {
        return;
    }
    let root = &subject.tool.schema;
    let other_field =
        Fix::tool(FixKind::ChangeSetting, Effect::Manual, "Send it as `parametersJsonSchema`", |tool| {
            tool.options.openapi = false
        });
    let is_resolved = |schema: &Value| schema.get("$ref").is_none() || refs::target(schema, root).is_some();
    let can_inline =
        subject.schemas.iter().all(|(at, schema)| is_resolved(schema) && !subject.is_recursive(at));
    for (at, keyword, value) in subject.keywords() {
        let (what, fix) = match (keyword, value) {
            ("type", Value::Array(types)) => match types.iter().filter(|name| *name != "null").count() {
                1 if subject.tool.options.nullable => continue,
                1 => (
                    "a list of types".to_owned(),
                    Some(Fix::schema(
                        FixKind::ReplaceKeyword,
                        Effect::Converts,
                        "Write one type and `nullable`",
                        at,
                        kind::write_nullable,
                    )),
                ),
                _ => ("a list of types".to_owned(), None),
            },
            ("enum", Value::Array(values))
                if !values.iter().all(|value| value.is_string() || value.is_null()) =>
            {
                ("an `enum` that is not of strings".to_owned(), None)
            }
            ("const", Value::String(_)) if root.pointer(&format!("{at}/enum")).is_none() => {
                ("`const`".to_owned(), Some(as_enum(at, value)))
            }
            ("$ref" | "$defs" | "definitions", _) => {
                let inline = Fix::tool(
                    FixKind::InlineReference,
                    Effect::Converts,
                    "Put each reference's target in its place",
                    |tool| tool.schema.0 = refs::inline(&tool.schema),
                );
                (format!("`{keyword}`"), can_inline.then_some(inline))
            }
            _ if is_word_in(keyword, TAKEN) => continue,
            _ => (format!("`{keyword}`"), None),
        };
        let message = format!("The `parameters` field does not take {what}");
        report
            .error(&[Dialect::GoogleGenerate], &*pointer::join(at, keyword), message)
            .fix(fix)
            .fix(other_field.clone());
    }
}

fn as_enum(at: &str, value: &Value) -> Fix {
    let values = json!([value]);
    Fix::schema(FixKind::ReplaceKeyword, Effect::Safe, "Write an `enum` of one string", at, move |schema| {
        rename_key(schema, "const", "enum");
        schema.insert("enum".to_owned(), values.clone());
        schema.entry("type").or_insert(json!("string"));
    })
}
