use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "destructive-in-parallel",
    group: Group::Advice(Consequence::Style),
    title: "A destructive tool with parallel calls on",
    reason: "The model may delete something in the same reply in which it looks that thing up, before it has \
        seen the result.",
    source: None,
    examples: [
        r#"{messages: [], tools: [{name: "delete_account", input_schema: {type: "object", properties: {}}}]}"#,
        r#"{messages: [], tool_choice: {type: "auto", disable_parallel_tool_use: true}, tools: [{name: "delete_account", input_schema: {type: "object", properties: {}}}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let destructive: Vec<_> = set
        .heeding(&RULE)
        .filter(|(_, summary)| summary.is_destructive)
        .map(|(tool, _)| &tool.name)
        .collect();
    // The author of a bare list of tools, such as a server's, has no say in a request's settings.
    let makes_requests = set.project.dialect.is_some() || !set.project.system.is_empty();
    if makes_requests && !destructive.is_empty() && !set.project.settings.one_call {
        let fix = Fix::project("Allow one call at a time", |project| project.settings.one_call = true);
        report
            .advice(None, format!("{} can be called together with other tools", names::listed(&destructive)))
            .fix(fix);
    }
}
