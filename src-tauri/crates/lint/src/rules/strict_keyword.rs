use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "strict-keyword",
    group: Group::Provider,
    title: "A keyword outside the strict subset",
    reason: "Each provider's strict mode takes a subset of JSON Schema. Anthropic's has no bounds on numbers, \
        lengths or lists; neither has conditions or `oneOf`.",
    source: Some("Anthropic's and OpenAI's rules for structured outputs, 2026-12"),
    examples: [
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "integer", minimum: 1}}, required: ["a"], additionalProperties: false}}"#,
        r#"{name: "get_tide", strict: true, input_schema: {type: "object", properties: {a: {type: "integer", description: "At least 1."}}, required: ["a"], additionalProperties: false}}"#,
    ],
    check: Check::Tool(check),
};

const NEITHER: &str = "not uniqueItems";
const NOT_CLAUDE: &str = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength maxItems \
    contains minContains maxContains prefixItems unevaluatedItems";
const NOT_OPENAI: &str = "if then else dependentRequired dependentSchemas";
/// OpenAI's docs list these neither as taken nor as refused.
const DOUBTFUL: &str =
    "contains propertyNames minProperties maxProperties unevaluatedProperties unevaluatedItems";

fn check(subject: &Subject, report: &mut Report) {
    let (claude, openai) = (subject.strict_on(CLAUDE), subject.strict_on(OPENAI));
    let both = [&claude[..], &openai].concat();
    for (at, keyword, value) in subject.keywords().filter(|_| !both.is_empty()) {
        let (place, message) = (pointer::join(at, keyword), format!("Strict does not take `{keyword}`"));
        let is_compound = |value: &Value| value.is_object() || value.is_array();
        let described = Some(Fix::describe(at, keyword));
        let (dialects, fix) = match keyword {
            "oneOf" => (
                &both,
                as_any_of(
                    subject,
                    Effect::Loosens,
                    "Use `anyOf`, which also allows a value that fits several",
                    at,
                    keyword,
                ),
            ),
            "allOf" if value.get(1).is_none() => (
                &openai,
                as_any_of(
                    subject,
                    Effect::Safe,
                    "Use `anyOf`, which is the same for one schema",
                    at,
                    keyword,
                ),
            ),
            "allOf" => (&openai, None),
            "minItems" if value.as_u64() > Some(1) => (&claude, described),
            "enum" if value.as_array().into_iter().flatten().any(is_compound) => (&claude, described),
            _ if is_word_in(keyword, NEITHER) => (&both, described),
            _ if is_word_in(keyword, NOT_CLAUDE) => (&claude, described),
            _ if is_word_in(keyword, NOT_OPENAI) => (&openai, described),
            _ => (&Vec::new(), None),
        };
        let lenient_host = is_word_in(keyword, "minLength maxLength").then_some(Dialect::BedrockConverse);
        report.error(dialects, &*place, message).sparing(lenient_host).fix(fix).fix(Fix::strict_off());
        if is_word_in(keyword, DOUBTFUL) {
            report
                .warning(&openai, &*place, format!("Strict may not take `{keyword}`"))
                .fix(Fix::describe(at, keyword));
        }
    }
}

fn as_any_of(subject: &Subject, effect: Effect, title: &str, at: &str, keyword: &str) -> Option<Fix> {
    let is_free = subject.tool.schema.pointer(&format!("{at}/anyOf")).is_none() && !at.is_empty();
    is_free.then(|| Fix::rename_keyword(effect, title, at, keyword, "anyOf"))
}
