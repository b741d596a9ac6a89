use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "destructive-in-parallel",
    group: Group::Advice,
    title: "A destructive tool with parallel calls on",
    reason: "The model may delete something in the same reply in which it looks that thing up, before it has \
        seen the result.",
    source: None,
    examples: [
        r#"{name: "delete_account", input_schema: {type: "object", properties: {}}}"#,
        r#"{messages: [], tool_choice: {type: "auto", disable_parallel_tool_use: true}, tools: [{name: "delete_account", input_schema: {type: "object", properties: {}}}]}"#,
    ],
    check: Check::Set(check),
};

fn check(set: &Set, report: &mut Report) {
    let is_enabled = |tool: &Tool| !tool.silenced.iter().any(|rule| rule == RULE.name);
    let destructive: Vec<_> = set
        .tools
        .iter()
        .filter(|(tool, summary)| summary.is_destructive && is_enabled(tool))
        .map(|(tool, _)| &tool.name)
        .collect();
    if !destructive.is_empty() && !set.project.settings.one_call {
        let fix = Fix::project("Allow one call at a time", |project| project.settings.one_call = true);
        report
            .advice(None, format!("{} can be called together with other tools", names::listed(&destructive)))
            .fix(fix);
    }
}
