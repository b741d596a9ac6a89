use toolroom_schema::contradictions;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "unsatisfiable",
    group: Group::Schema,
    title: "A schema that nothing can satisfy",
    reason: "No call can give a valid value here, so the model retries or gives up, and a strict tool is \
        refused. An `enum` with only some impossible values offers the model choices that then fail.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", minimum: 10, maximum: 1}}}}"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {a: {type: "integer", minimum: 1, maximum: 10}}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for finding in contradictions::findings(&subject.tool.schema) {
        let refusing = if finding.is_error() { ALL.to_vec() } else { subject.strict_on(OPENAI) };
        let others: Vec<_> = ALL.iter().copied().filter(|dialect| !refusing.contains(dialect)).collect();
        report.error(&refusing, &*finding.pointer, &finding.message);
        report.warning(&others, &*finding.pointer, finding.message);
    }
}
