use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "too-many-tools",
    group: Group::Advice(Consequence::Tokens),
    title: "Too many tools",
    reason: "Every tool is paid for in every request, and a model chooses worse among many. Switch some off, \
        or defer them behind a tool search.",
    source: None,
    examples: [
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}}} × 41"#,
        r#"{name: "get_tide", input_schema: {type: "object", properties: {}}} × 40"#,
    ],
    check: Check::Set(check),
};

const MANY: usize = 40;

fn check(set: &Set, report: &mut Report) {
    let count = set.custom().filter(|tool| !tool.options.defer).count();
    if count > MANY {
        report.advice(None, format!("The model sees {count} tools in every request"));
    }
}
