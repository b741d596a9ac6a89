use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "gemini-list-bounds",
    group: Group::Provider,
    title: "Bounds on lists that are too large for Gemini",
    reason: "The Gemini API has answered 400, with no explanation, when the `maxItems` of a schema add up to \
        more than about 960.",
    source: Some("Reports on Google's SDK, as collected in 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "array", items: {type: "string"}, maxItems: 1000}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "array", items: {type: "string"}, maxItems: 100}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let bounds = subject.schemas.iter().filter_map(|(at, schema)| Some((schema["maxItems"].as_u64()?, at)));
    let sum = bounds.clone().fold(0, |sum, (most, _)| most.saturating_add(sum));
    if let Some((_, at)) = bounds.max().filter(|_| sum > 960) {
        let message = format!("The `maxItems` add up to {sum}, and Gemini has refused more than about 960");
        report.warning(GOOGLE, &*format!("{at}/maxItems"), message).fix(Fix::describe(at, "maxItems"));
    }
}
