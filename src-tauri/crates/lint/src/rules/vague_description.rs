use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "vague-description",
    group: Group::Advice(Consequence::Meaning),
    title: "A missing or vague description",
    reason: "The description is all that the model knows of what a tool does and gives back. One that repeats \
        the name adds nothing.",
    source: None,
    examples: [
        r#"{name: "search_orders", description: "Searches orders.", input_schema: {type: "object", properties: {}}}"#,
        r#"{name: "search_orders", description: "Find a customer's orders by email, newest first.", input_schema: {type: "object", properties: {}}}"#,
    ],
    check: Check::Tool(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let tool = subject.tool;
    if tool.description.trim().is_empty() {
        report.advice(None, "It has no description").wanting_description();
    } else if is_placeholder(&tool.description, &tool.name) {
        report.advice(None, "Its description is only a placeholder").wanting_description();
    } else if is_vague(tool) {
        report.advice(
            None,
            "The description says no more than the name. Say what it gives back, and when to use it",
        );
    }
}
