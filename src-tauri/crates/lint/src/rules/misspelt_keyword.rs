use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "misspelt-keyword",
    group: Group::Schema,
    title: "A misspelt keyword",
    reason: "A keyword that JSON Schema does not know is ignored, so what it was meant to say is not checked.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {}}, requierd: ["a"]}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {}}, required: ["a"]}}"#,
    ],
    check: Check::Tool(check),
};

const KEYWORDS: &str = "type properties required items description enum default const format pattern title examples minimum \
    maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems minProperties \
    maxProperties additionalProperties patternProperties propertyNames prefixItems additionalItems unevaluatedItems \
    unevaluatedProperties contains minContains maxContains anyOf oneOf allOf not if then else dependentRequired \
    dependentSchemas dependencies definitions deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema \
    $ref $defs $schema $id $anchor $comment $dynamicRef $dynamicAnchor";
/// These are not in JSON Schema, but people write them on purpose.
const OTHERS: &str = "example nullable id ref defs optional";

fn check(subject: &Subject, report: &mut Report) {
    for (at, keyword, _) in subject.keywords().filter(|(_, keyword, _)| {
        !is_word_in(keyword, KEYWORDS) && !is_word_in(keyword, OTHERS) && !keyword.starts_with("x-")
    }) {
        let plain = keyword.replace(['_', '-'], "").to_lowercase();
        let is_near = |known: &&str| {
            strsim::osa_distance(&plain, &known.to_lowercase())
                <= usize::from(known.len() > 3) + usize::from(known.len() > 10)
        };
        let Some(meant) = KEYWORDS.split_whitespace().find(is_near) else { continue };
        let is_free = subject.tool.schema.pointer(&pointer::join(at, meant)).is_none();
        let fix = is_free
            .then(|| Fix::rename_keyword(Effect::Manual, format!("Write `{meant}`"), at, keyword, meant));
        report
            .warning(
                ALL,
                &*pointer::join(at, keyword),
                format!("`{keyword}` is no keyword, and is ignored. Is it `{meant}`?"),
            )
            .fix(fix);
    }
}
