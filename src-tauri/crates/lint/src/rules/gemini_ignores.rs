use toolroom_schema::Severity;

use super::prelude::*;
use crate::summary::Constraints;

pub(super) static RULE: Rule = Rule {
    name: "gemini-ignores",
    group: Group::Provider,
    title: "A constraint that Gemini ignores",
    reason: "Gemini takes these keywords and does not hold the model to them, so your code must check.",
    source: Some("The types of Google's SDK, 2026-12"),
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", maxLength: 5}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "string", description: "At most 5 characters."}}}}"#,
    ],
    check: Check::Set(check),
};

const IGNORED: &str = "minLength maxLength minProperties maxProperties uniqueItems contains minContains maxContains pattern \
    const multipleOf exclusiveMinimum exclusiveMaximum not if propertyNames patternProperties dependentRequired";

fn check(set: &Set, report: &mut Report) {
    // The `parameters` field takes some of these and refuses the others, which another rule says.
    let tools = set.heeding(&RULE).filter(|(tool, _)| !tool.options.openapi);
    if let Some(used) = Constraints::among(IGNORED.split_whitespace()).used_in(tools) {
        report.add(Severity::Advice, GOOGLE, None, format!("Gemini does not enforce {used}"));
    }
}
